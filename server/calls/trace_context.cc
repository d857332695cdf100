#include "server/calls/trace_context.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/status.h"

namespace tercet {
namespace {

bool IsLowerHex(absl::string_view text, size_t size) {
  return text.size() == size &&
         text.find_first_not_of("0123456789abcdef") == absl::string_view::npos;
}
// Abseil has no form of HexStringToBytes that Debian 12 has and Debian 13 does not deprecate.
std::string FromHex(absl::string_view digits) {
  std::string bytes;
  for (size_t i = 0; i + 1 < digits.size(); i += 2) {
    uint8_t byte = 0;
    std::from_chars(&digits[i], &digits[i] + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}
bool IsId(absl::string_view text, size_t size) {
  return IsLowerHex(text, size) && text.find_first_not_of('0') != absl::string_view::npos;
}

std::mt19937_64& Generator() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seeds = {device(), device(), device(), device()};
    return std::mt19937_64(seeds);
  }();
  return generator;
}

}  // namespace

std::optional<TraceParent> TraceParent::Parse(std::string_view header) {
  if (header.empty()) return std::nullopt;
  const std::vector<absl::string_view> parts =
      absl::StrSplit(ToAbsl(header), absl::MaxSplits('-', 4));
  // A later version may have more fields.
  if (parts.size() < 4 || !IsLowerHex(parts[0], 2) || parts[0] == "ff" ||
      (parts[0] == "00" && parts.size() > 4) || !IsId(parts[1], 32) || !IsId(parts[2], 16) ||
      !IsLowerHex(parts[3], 2))
    return std::nullopt;
  return TraceParent{FromHex(parts[1]), FromHex(parts[2]), (FromHex(parts[3])[0] & 1) != 0};
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  for (size_t at = 0; at < count; at += sizeof(uint64_t)) {
    const uint64_t bits = Generator()();
    std::memcpy(&bytes[at], &bits, std::min(sizeof(bits), count - at));
  }
  return bytes;
}

double RandomShare() { return std::uniform_real_distribution()(Generator()); }

}  // namespace tercet
