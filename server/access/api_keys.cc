#include "server/access/api_keys.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/key_text.h"
#include "base/status.h"
#include "base/text.h"

namespace tercet {

ApiKeys::Digest ApiKeys::DigestOf(std::string_view key) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(key.data()), key.size(), digest.data());
  return digest;
}

absl::Status ApiKeys::AddFile(std::string_view bytes) {
  ASSIGN_OR_RETURN(const std::string text, DecodeText(std::string(bytes), "--api-keys-file"));
  return Add(KeysInFile(text, "--api-keys-file"));
}

absl::Status ApiKeys::AddList(std::string_view with_commas) {
  return Add(KeysInList(with_commas, "TERCET_API_KEYS"));
}

absl::Status ApiKeys::Add(const absl::StatusOr<std::vector<std::string_view>>& keys) {
  RETURN_IF_ERROR(keys.status());
  for (const std::string_view key : *keys) digests_.push_back(DigestOf(key));
  return absl::OkStatus();
}

absl::Status ApiKeys::Check(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(ToAbsl(authorization), ToAbsl(kScheme))) {
    return absl::UnauthenticatedError(
        "the server needs an API key, as the header 'authorization: Bearer KEY'");
  }
  const Digest given =
      DigestOf(ToStd(absl::StripAsciiWhitespace(ToAbsl(authorization.substr(kScheme.size())))));
  int matches = 0;
  for (const Digest& digest : digests_)
    matches += static_cast<int>(CRYPTO_memcmp(digest.data(), given.data(), given.size()) == 0);
  return matches > 0 ? absl::OkStatus()
                     : absl::UnauthenticatedError("the API key is not one of the server's");
}

}  // namespace tercet
