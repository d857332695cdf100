#include "engine/tokenizer/split.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "absl/strings/ascii.h"
#include "engine/tokenizer/characters.h"
#include "hwy/highway.h"

namespace tercet::tokenizer {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using enum Category;

// Characters of one kind stay together, but for these two.
constexpr int kDropped = -1;
constexpr int kAlone = -2;

int KindOf(SplitRule rule, char32_t code) {
  switch (rule) {
    case SplitRule::kBert: return IsPunctuation(code) ? kAlone : KindOf(SplitRule::kSpaces, code);
    case SplitRule::kSpaces: return IsSpace(code) ? kDropped : 0;
    case SplitRule::kWordsOrSigns:
      return IsWordCharacter(code) ? 1 : KindOf(SplitRule::kSpaces, code);
    case SplitRule::kPunctuation: return IsPunctuation(code) ? kAlone : 0;
    case SplitRule::kEachDigit: return CategoryOf(code) == kNumber ? kAlone : 0;
    default: return CategoryOf(code) == kNumber ? 1 : 0;
  }
}

// Moves past up to `most` characters of a category.
size_t Skip(std::string_view text, size_t at, Category category, size_t most = SIZE_MAX) {
  for (size_t next = at;
       at < text.size() && most-- > 0 && CategoryOf(Next(text, next)) == category;)
    at = next;
  return at;
}

// The end of the text counts as a space.
Category CategoryAt(std::string_view text, size_t at) {
  return at < text.size() ? CategoryOf(Next(text, at)) : kSpace;
}

// The length of an ending such as 's or 'll at the start of `text`, or 0.
size_t Contraction(std::string_view text, bool any_case) {
  if (text[0] != '\'') return 0;
  if (any_case && text.substr(1).starts_with("\u017F")) return 3;  // The long s.
  const auto letter = [&](size_t i) {
    if (i >= text.size()) return '\0';
    return any_case ? absl::ascii_tolower(text[i]) : text[i];
  };
  switch (letter(1)) {
    case 's':
    case 't':
    case 'm':
    case 'd': return 2;
    case 'r':
    case 'v': return letter(2) == 'e' ? 3 : 0;
    case 'l': return letter(2) == 'l' ? 3 : 0;
    default: return 0;
  }
}

// Whitespace leaves its last character to what follows.
size_t SpacesEnd(std::string_view text, size_t begin, size_t end) {
  return end < text.size() && StartBefore(text, end) > begin ? StartBefore(text, end) : end;
}

size_t Gpt2WordEnd(std::string_view text, size_t at) {
  if (const size_t length = Contraction(text.substr(at), false); length > 0) return at + length;
  const size_t body = text[at] == ' ' ? at + 1 : at;
  const Category category = CategoryAt(text, body);
  return category == kSpace ? SpacesEnd(text, at, SkipSpaces(text, at))
                            : Skip(text, body, category);
}

size_t QwenWordEnd(std::string_view text, size_t at, size_t digits) {
  if (const size_t length = Contraction(text.substr(at), true); length > 0) return at + length;
  size_t second = at;
  const char32_t code = Next(text, second);
  if (CategoryOf(code) == kNumber) return Skip(text, at, kNumber, digits);
  if (CategoryOf(code) == kLetter ||
      (code != '\r' && code != '\n' && CategoryAt(text, second) == kLetter))
    return Skip(text, second, kLetter);
  if (const size_t body = code == ' ' ? second : at; CategoryAt(text, body) == kOther)
    return std::min(text.find_first_not_of("\r\n", Skip(text, body, kOther)), text.size());
  const size_t end = SkipSpaces(text, at);
  const size_t line_end = text.substr(at, end - at).find_last_of("\r\n");
  return line_end != std::string_view::npos ? at + line_end + 1 : SpacesEnd(text, at, end);
}

// A bit for each of 64 bytes.
struct Masks {
  uint64_t letters = 0;
  uint64_t digits = 0;
  uint64_t spaces = 0;  // Any whitespace.
  uint64_t blanks = 0;  // Just ' '.
  uint64_t quotes = 0;
  uint64_t odd = 0;  // Other control characters, and what is not ASCII.
};

Masks Classify(const char* bytes) {
  const hn::CappedTag<int8_t, 16> d;
  Masks masks;
  for (size_t at = 0; at < 64; at += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, reinterpret_cast<const int8_t*>(bytes) + at);
    const auto add = [&](uint64_t& to, auto mask) {
      uint8_t bits[8] = {};
      hn::StoreMaskBits(d, mask, bits);
      to |= static_cast<uint64_t>(bits[0] | bits[1] << 8) << at;
    };
    const auto between = [&](auto value, int8_t before, int8_t after) {
      return hn::And(hn::Gt(value, hn::Set(d, before)), hn::Lt(value, hn::Set(d, after)));
    };
    add(masks.letters, between(hn::Or(x, hn::Set(d, 32)), 'a' - 1, 'z' + 1));
    add(masks.digits, between(x, '0' - 1, '9' + 1));
    add(masks.spaces, between(x, '\t' - 1, '\r' + 1));
    add(masks.blanks, hn::Eq(x, hn::Set(d, ' ')));
    add(masks.quotes, hn::Eq(x, hn::Set(d, '\'')));
    add(masks.odd, hn::Not(between(x, ' ' - 1, 0x7F)));
  }
  masks.odd &= ~masks.spaces;
  masks.spaces |= masks.blanks;
  return masks;
}

}  // namespace

std::span<const Span> Splitter::More() {
  for (count_ = 0; at_ < view_.text.size() && count_ + kBlock < std::size(words_);) {
    const size_t before = at_;
    if (rule_ == SplitRule::kBert || rule_ == SplitRule::kGpt2) ScanAsciiBlock();
    if (at_ == before) ScanWord();
  }
  return {words_, count_};
}

// The two commonest rules, on masks, with no branch that depends on a word.
void Splitter::ScanAsciiBlock() {
  const size_t left = view_.text.size() - at_;
  const char* bytes = view_.text.data() + at_;
  char padded[kBlock];
  if (view_.limit - bytes < static_cast<ptrdiff_t>(kBlock)) {
    std::memset(padded, 0, kBlock);
    bytes = static_cast<char*>(std::memcpy(padded, bytes, left));
  }
  const Masks m = Classify(bytes);
  // Words must end by here. Unless it ends the text, the next byte could still change them.
  size_t size = std::min<size_t>({left, kBlock - 1, static_cast<size_t>(std::countr_zero(m.odd))});
  const uint64_t inside = (uint64_t{1} << size) - 1;
  const uint64_t signs = ~(m.letters | m.digits | m.spaces);
  uint64_t starts = 0;
  uint64_t ends = 0;
  if (rule_ == SplitRule::kBert) {
    const uint64_t words = (m.letters | m.digits) & inside;
    starts = (words & ~(words << 1)) | (signs & inside);
    ends = ((words << 1) & ~words) | (signs & inside) << 1;
    if (size < left) ends &= inside;
  } else {
    const auto edges = [](uint64_t mask) { return mask ^ (mask << 1); };
    starts = (edges(m.letters) | edges(m.digits) | edges(m.spaces)) & ~(m.blanks << 1 & ~m.spaces);
    starts = (starts | (m.spaces & (~m.spaces & inside) >> 1) | 1) & inside;
    ends = size < left ? starts & ~uint64_t{1} : (starts & ~uint64_t{1}) | (inside + 1);
    // What may be a contraction is left to ScanWord.
    for (uint64_t quotes = starts & m.quotes & m.letters >> 1; quotes != 0; quotes &= quotes - 1) {
      const int quote = std::countr_zero(quotes);
      if (Contraction(view_.text.substr(at_ + quote), false) > 0)
        ends &= (uint64_t{2} << quote) - 1;
    }
  }
  const auto base = static_cast<uint32_t>(at_);
  Span* out = words_ + count_;
  for (; ends != 0; starts &= starts - 1, ends &= ends - 1)
    *out++ = {base + std::countr_zero(starts), base + std::countr_zero(ends)};
  count_ = out - words_;
  at_ += starts != 0 ? std::countr_zero(starts) : size;
}

void Splitter::ScanWord() {
  const std::string_view text = view_.text;
  const size_t begin = at_;
  if (rule_ == SplitRule::kGpt2) {
    at_ = Gpt2WordEnd(text, begin);
  } else if (rule_ == SplitRule::kQwen || rule_ == SplitRule::kLlama) {
    at_ = QwenWordEnd(text, begin, rule_ == SplitRule::kQwen ? 1 : 3);
  } else {
    const int kind = KindOf(rule_, Next(text, at_));
    if (kind == kDropped) return;
    for (size_t next = at_;
         kind != kAlone && at_ < text.size() && KindOf(rule_, Next(text, next)) == kind;)
      at_ = next;
  }
  words_[count_++] = {static_cast<uint32_t>(begin), static_cast<uint32_t>(at_)};
}

}  // namespace tercet::tokenizer
