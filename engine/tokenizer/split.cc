#include "engine/tokenizer/split.h"

#include <algorithm>

#include "engine/tokenizer/characters.h"
#include "engine/tokenizer/split_ascii.h"

namespace tercet::tokenizer {
namespace {

using enum Category;

// Neighbouring characters of one kind form a word, except for these two kinds.
constexpr int kDropped = -1;
constexpr int kAlone = -2;

int KindOf(SplitRule rule, char32_t code) {
  switch (rule) {
    case SplitRule::kBert: return IsPunctuation(code) ? kAlone : KindOf(SplitRule::kSpaces, code);
    case SplitRule::kSpaces: return IsSpace(code) ? kDropped : 0;
    case SplitRule::kWordsOrSigns:
      return IsWordCharacter(code) ? 1 : KindOf(SplitRule::kSpaces, code);
    case SplitRule::kPunctuation: return IsPunctuation(code) ? kAlone : 0;
    case SplitRule::kEachDigit: return IsNumeric(code) ? kAlone : 0;
    default: return IsNumeric(code) ? 1 : 0;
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

// A run of whitespace leaves its last character to the word that follows.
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

}  // namespace

std::span<const Span> Splitter::NextWords() {
  for (count_ = 0; at_ < view_.text.size() && count_ + kAsciiBlock < std::size(words_);) {
    const size_t before = at_;
    if (rule_ == SplitRule::kBert || rule_ == SplitRule::kGpt2) ScanAscii();
    if (at_ == before) ScanWord();
  }
  return {words_, count_};
}

void Splitter::ScanAscii() {
  const AsciiWords found =
      SplitAscii(view_, at_, rule_ == SplitRule::kGpt2, std::span(words_).subspan(count_));
  count_ += found.count;
  at_ = found.end;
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
