#include "engine/inputs/patterns.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/inputs/special_characters.h"
#include "engine/inputs/value.h"
#include "re2/re2.h"

namespace tercet::inputs {
namespace {

constexpr size_t kLongestSample = 500;
constexpr size_t kLongestPattern = 4000;

class Sampler {
 public:
  Sampler(std::u32string_view pattern, Random& random) : pattern_(pattern), random_(random) {}

  // Reads to the end of the group, and samples one of its alternatives.
  std::u32string Group() {
    std::vector<std::u32string> alternatives(1);
    while (at_ < pattern_.size() && !Accept(U")")) {
      if (Accept(U"|")) {
        alternatives.emplace_back();
      } else {
        alternatives.back() += Repeated();
      }
    }
    return random_.Pick(alternatives).substr(0, kLongestSample);
  }

 private:
  bool Accept(std::u32string_view text) {
    const bool found = pattern_.substr(at_).starts_with(text);
    at_ += found ? text.size() : 0;
    return found;
  }
  char32_t Next() { return at_ < pattern_.size() ? pattern_[at_++] : U' '; }

  int Number(int otherwise) {
    int number = -1;
    for (; at_ < pattern_.size() && pattern_[at_] >= '0' && pattern_[at_] <= '9'; ++at_)
      number = std::min(std::max(number, 0) * 10 + static_cast<int>(pattern_[at_] - '0'), 300);
    return number < 0 ? otherwise : number;
  }

  int Count() {
    if (Accept(U"?")) return random_.Between(0, 1);
    if (Accept(U"*")) return random_.Between(0, 3);
    if (Accept(U"+")) return random_.Between(1, random_.Percent(85) ? 3 : 22);
    if (!Accept(U"{")) return 1;
    const int least = Number(0);
    const int most = Accept(U",") ? Number(least + 3) : least;
    Accept(U"}");
    return random_.Between(least, std::max(least, most));
  }

  std::u32string Repeated() {
    const size_t begin = at_;
    std::u32string text = Atom();
    const size_t end = at_;
    const int count = Count();
    if (at_ > end && !Accept(U"?")) Accept(U"+");
    const size_t after = at_;
    for (int i = 1; i < count && --budget_ > 0; ++i) {
      at_ = begin;
      text += Atom();
    }
    at_ = after;
    return count == 0 ? U"" : text;
  }

  std::u32string Atom() {
    if (Accept(U"^") || Accept(U"$")) return {};
    if (Accept(U"[")) return Member();
    if (Accept(U"\\")) return Escape();
    if (Accept(U".")) return {AnyCharacter()};
    if (!Accept(U"(")) return {Next()};
    if (Accept(U"?P<")) at_ = std::min(pattern_.find('>', at_), pattern_.size() - 1) + 1;
    const bool matches_text =
        Accept(U"?:") || Accept(U"?>") || Accept(U"?a:") || Accept(U"?i:") || !Accept(U"?");
    const std::u32string text = Group();
    return matches_text ? text : U"";
  }

  char32_t AnyCharacter() {
    return random_.Percent(60) ? random_.Between('a', 'z') : random_.Between(' ', '~');
  }

  // The character of an escape such as \x41. A surrogate becomes U+FFFD.
  char32_t Hexadecimal(int digits) {
    char32_t code = 0;
    for (; digits > 0; --digits) {
      const char32_t digit = Next();
      code = code * 16 + ((digit > '9' ? digit + 9 : digit) & 15);
    }
    return IsSurrogate(code) ? 0xFFFD : code;
  }

  std::u32string Escape() {
    // In Python, \d and \s go beyond ASCII.
    switch (const char32_t letter = Next()) {
      case 'd':
        return {random_.Percent(2) ? SpecialDigit(random_)
                                   : static_cast<char32_t>(random_.Between('0', '9'))};
      case 's': return {random_.Percent(25) ? SpecialSpace(random_) : U' '};
      case 'w': return {random_.Pick(std::u32string_view(U"aabcxyzAZ019_\u00e9"))};
      case 'D':
      case 'S': return {AnyCharacter()};
      case 'W': return U"-";
      case 'n': return U"\n";
      case 't': return U"\t";
      case 'r': return U"\r";
      case 'x': return {Hexadecimal(2)};
      case 'u': return {Hexadecimal(4)};
      default:
        return std::u32string_view(U"AbBZ").find(letter) == std::u32string_view::npos
                   ? std::u32string{letter}
                   : U"";
    }
  }

  // Samples a character class, starting after its `[`.
  std::u32string Member() {
    const bool negated = Accept(U"^");
    std::u32string members;
    for (const size_t first = at_; at_ < pattern_.size() && (at_ == first || !Accept(U"]"));) {
      if (Accept(U"\\")) {
        members += Escape();
        if (pattern_.substr(at_).starts_with(U"-\\")) ++at_;  // Of such a range, only the ends.
        continue;
      }
      const char32_t low = Next();
      const char32_t high =
          !pattern_.substr(at_).starts_with(U"-]") && Accept(U"-") ? std::max(low, Next()) : low;
      const auto inside = static_cast<char32_t>(low + random_.Below(high - low + 1));
      members += {low, high, inside >= 0xD800 && inside <= 0xDFFF ? low : inside};
    }
    return {negated || members.empty() ? AnyCharacter() : random_.Pick(members)};
  }

  const std::u32string_view pattern_;
  Random& random_;
  size_t at_ = 0;
  int budget_ = 1000;  // Bounds the work, since nested repeats multiply.
};

}  // namespace

std::u32string SampleOfPattern(std::u32string_view pattern, Random& random) {
  return Sampler(pattern, random).Group();
}

absl::StatusOr<std::shared_ptr<const Pattern>> Pattern::Compile(std::string_view pattern) {
  if (pattern.size() > kLongestPattern) return Invalid("it is over ", kLongestPattern, " bytes");
  auto made = std::make_shared<Pattern>();
  made->compiled_ = std::make_shared<RE2>(std::string(pattern), RE2::Quiet);
  if (!made->compiled_->ok()) return Invalid(made->compiled_->error());
  made->source_ = ToCodePoints(pattern);
  std::optional<std::u32string> shortest;
  Random random(0, 0, 0);
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::u32string sample = made->Sample(random);
    if (made->IsFoundIn(sample) && (!shortest || sample.size() < shortest->size()))
      shortest = std::move(sample);
  }
  if (!shortest) return Invalid("no sample matched it");
  made->example_ = *std::move(shortest);
  return made;
}

bool Pattern::IsFoundIn(std::u32string_view text) const {
  std::string utf8;
  for (const char32_t code : text) AppendUtf8(code, utf8);
  return RE2::PartialMatch(utf8, *compiled_);
}

}  // namespace tercet::inputs
