// The HTTP requests that the hub needs.

#ifndef TERCET_ENGINE_MODELS_HUB_HTTP_H_
#define TERCET_ENGINE_MODELS_HUB_HTTP_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tercet {

struct HttpReply {
  int status = 0;
  // By lower-case name. After redirects, each has the value of the first reply that had it.
  std::map<std::string, std::string> headers;
};

// Gets each piece of a successful reply's body, and where in the file it belongs. `length` is the
// whole file's, or 0 if that is unknown.
using BodySink =
    std::function<absl::Status(std::string_view piece, uint64_t offset, uint64_t length)>;

// A GET, or with no `sink` a HEAD. It follows redirects, but `token` goes only to
// the URL's own host. An HTTP error is a reply, not a failure. One that may pass, such as 503, is
// tried again for a few seconds. A GET asks for the bytes from `offset`, but may get them all.
absl::StatusOr<HttpReply> HttpFetch(const std::string& url, const std::string& token,
                                    const BodySink& sink, uint64_t offset = 0);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_HUB_HTTP_H_
