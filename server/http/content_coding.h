// Request bodies that come compressed.

#ifndef TERCET_SERVER_HTTP_CONTENT_CODING_H_
#define TERCET_SERVER_HTTP_CONTENT_CODING_H_

#include <functional>
#include <string_view>

#include "absl/status/status.h"

namespace tercet {

// Gives `take` the decompressed body, a piece at a time, until that fails. `coding` is the value of
// Content-Encoding: gzip, deflate or br.
absl::Status Decompress(std::string_view coding, std::string_view body,
                        const std::function<absl::Status(std::string_view)>& take);

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_CONTENT_CODING_H_
