#include "server/access/api_keys.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {

ApiKeys::Digest ApiKeys::DigestOf(std::string_view key) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(key.data()), key.size(), digest.data());
  return digest;
}

absl::Status ApiKeys::AddFile(std::string_view text) {
  return Add(ToStd(absl::StripPrefix(ToAbsl(text), ToAbsl(kUtf8Bom))), '\n', "--api-keys-file");
}

absl::Status ApiKeys::AddList(std::string_view with_commas) {
  return Add(with_commas, ',', "TERCET_API_KEYS");
}

absl::Status ApiKeys::Add(std::string_view text, char separator, std::string_view source) {
  const bool lines = separator == '\n';
  const size_t before = digests_.size();
  int number = 0;
  for (const absl::string_view part : absl::StrSplit(ToAbsl(text), separator)) {
    const std::string_view key = ToStd(absl::StripAsciiWhitespace(part));
    ++number;
    if (key.empty() || (lines && key.starts_with('#'))) continue;
    if (!std::ranges::all_of(key, absl::ascii_isgraph)) {
      return Invalid(source, lines ? ": line " : ": key ", number,
                     ": a key must be printable ASCII, with no space");
    }
    digests_.push_back(DigestOf(key));
  }
  return digests_.size() > before ? absl::OkStatus() : Invalid(source, " has no key");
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
