// SHA-256, which every language has. Its users link OpenSSL::Crypto.

#ifndef TERCET_BASE_SHA256_H_
#define TERCET_BASE_SHA256_H_

#include <openssl/sha.h>

#include <string>
#include <string_view>

#include "absl/strings/escaping.h"

namespace tercet {

// 64 lower-case hexadecimal digits.
inline std::string Sha256Hex(std::string_view bytes) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest);
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), sizeof(digest)});
}

}  // namespace tercet

#endif  // TERCET_BASE_SHA256_H_
