#include "engine/tokenizer/character_map.h"

#include <unicode/ubrk.h>
#include <unicode/utext.h>

#include <cstring>
#include <new>

#include "absl/strings/escaping.h"
#include "base/status.h"
#include "engine/tokenizer/characters.h"

namespace tercet::tokenizer {
namespace {

// Finds the ends of graphemes. It is costly to open, so each thread keeps one.
UBreakIterator* GraphemesOf(std::string_view text) {
  UErrorCode error = U_ZERO_ERROR;
  thread_local const icu::LocalUBreakIteratorPointer iterator(
      ubrk_open(UBRK_CHARACTER, "", nullptr, 0, &error));
  UText wrapped = UTEXT_INITIALIZER;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
  utext_openUTF8(&wrapped, text.data(), std::ssize(text), &error);
  if (iterator.isValid() != 0) ubrk_setUText(iterator.getAlias(), &wrapped, &error);
  utext_close(&wrapped);
  if (iterator.isNull() != 0 || U_FAILURE(error) != 0) throw std::bad_alloc();
  return iterator.getAlias();
}

}  // namespace

absl::StatusOr<CharacterMap> CharacterMap::FromBase64(const std::string& encoded) {
  std::string bytes;
  uint32_t size = 0;
  if (absl::Base64Unescape(encoded, &bytes) && bytes.size() >= sizeof(size))
    std::memcpy(&size, bytes.data(), sizeof(size));
  CharacterMap map;
  if (size >= 4 && size <= bytes.size() - sizeof(size)) {
    map.units_.resize(size / 4);
    std::memcpy(map.units_.data(), &bytes[sizeof(size)], size / 4 * sizeof(uint32_t));
    map.results_ = bytes.substr(sizeof(size) + size);
  }
  if (map.units_.empty() || FindInvalidUtf8(map.results_) != std::string::npos)
    return Invalid("the normalizer's precompiled_charsmap is damaged");
  for (char c = 0; c < 127; ++c)
    map.plain_[static_cast<uint8_t>(c)] = c != '\r' && !map.Find({&c, 1});
  return map;
}

std::optional<std::string_view> CharacterMap::Find(std::string_view key) const {
  const auto offset = [](uint32_t unit) { return (unit >> 10) << ((unit & 0x200) >> 6); };
  size_t at = offset(units_[0]);
  for (const uint8_t byte : key) {
    at ^= byte;
    if (byte == 0 || at >= units_.size() || (units_[at] & 0x800000FF) != byte) break;
    const bool ends_rule = (units_[at] & 0x100) != 0;
    at ^= offset(units_[at]);
    if (!ends_rule || at >= units_.size()) continue;
    const size_t start = units_[at] & 0x7FFFFFFF;
    if (start < results_.size() && !IsContinuationByte(results_[start])) return &results_[start];
  }
  return std::nullopt;
}

// A rule that matches the start of a short grapheme replaces all of it. That loses text, but the
// models were trained with it.
void CharacterMap::MapGrapheme(std::string_view text, size_t begin, size_t end,
                               Rewriter& out) const {
  if (const auto whole = end - begin < 6 ? Find(text.substr(begin, end - begin)) : std::nullopt)
    return out.Put(*whole, begin, end);
  for (size_t next = begin; begin < end; begin = next) {
    Next(text, next);
    const std::string_view character = text.substr(begin, next - begin);
    out.Put(Find(character).value_or(character), begin, next);
  }
}

void CharacterMap::Apply(std::string_view text, Rewriter& out) const {
  const auto ascii = [&](size_t at) {
    return at >= text.size() || static_cast<uint8_t>(text[at]) < 0x80;
  };
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    while (at < text.size() && ascii(at) && plain_[static_cast<uint8_t>(text[at])] && ascii(at + 1))
      ++at;
    out.Keep(start, at);
    if (at == text.size()) return;
    if (ascii(at) && ascii(at + 1)) {
      const size_t end = at + (text.substr(at, 2) == "\r\n" ? 2 : 1);
      MapGrapheme(text, at, end, out);
      at = end;
      continue;
    }
    const size_t base = at;
    UBreakIterator* graphemes = GraphemesOf(text.substr(base));
    do {
      const size_t end = base + ubrk_next(graphemes);
      MapGrapheme(text, at, end, out);
      at = end;
    } while (!ascii(at) || !ascii(at + 1));
  }
}

}  // namespace tercet::tokenizer
