// The bearer keys that a server accepts.

#ifndef TERCET_SERVER_ACCESS_API_KEYS_H_
#define TERCET_SERVER_ACCESS_API_KEYS_H_

#include <array>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

// It keeps only digests, and no error quotes a key.
class ApiKeys {
 public:
  // A file has a key on each line. Each of these adds at least one key, or fails.
  absl::Status AddFile(std::string_view bytes);
  absl::Status AddList(std::string_view with_commas);

  // UNAUTHENTICATED unless this value of an Authorization header has one of the keys. The time
  // that it takes does not depend on how near the key is.
  absl::Status Check(std::string_view authorization) const;

 private:
  using Digest = std::array<unsigned char, 32>;

  static Digest DigestOf(std::string_view key);
  absl::Status Add(const absl::StatusOr<std::vector<std::string_view>>& keys);

  std::vector<Digest> digests_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_ACCESS_API_KEYS_H_
