#include "engine/inputs/texts.h"

#include <algorithm>
#include <string_view>

#include "base/number_text.h"
#include "base/utf8.h"
#include "engine/inputs/odd_characters.h"
#include "engine/inputs/patterns.h"
#include "engine/inputs/value.h"

namespace tercet::inputs {
namespace {

enum TextWay : uint8_t {
  kFewCharacters,
  kAnyCharacters,
  kOneToken,
  kTokens,
  kFromConstant,
  kFromEarlier,
  kFields
};
constexpr int kTextWeights[3][7] = {
    {55, 0, 10, 10, 20, 15, 25}, {8, 10, 14, 30, 25, 13, 35}, {14, 16, 12, 32, 16, 12, 12}};

enum TokenWay : uint8_t { kWord, kNumber, kSourceConstant, kEarlier, kOddRun, kNothing };
constexpr int kTokenWeights[3][6] = {
    {40, 25, 20, 10, 0, 5}, {45, 25, 18, 8, 0, 4}, {36, 22, 12, 7, 18, 5}};

constexpr std::u32string_view kPunctuation = U"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
constexpr std::u32string_view kSeparators[] = {U" ",  U" ",  U" ",    U"  ", U"\t",
                                               U"\n", U"\n", U"\r\n", U"\r", U"\n\n"};

}  // namespace

// The same kind comes again, since a bug may need two of it.
char32_t Texts::Odd() {
  if (oddity_ < 0 || dice_.Percent(35)) oddity_ = PickOddity(dice_, hints_);
  return OddCharacter(dice_, oddity_);
}

char32_t Texts::Character() {
  switch (dice_.Weighted(
      {25, 10, 10, 12, 12, hints_.texts.empty() ? 0 : 25, mood_.level == Mood::kWild ? 40 : 0})) {
    case 0: return 'a' + dice_.Below(mood_.level == Mood::kTiny ? 3 : 26);
    case 1: return 'A' + dice_.Below(mood_.level == Mood::kTiny ? 3 : 26);
    case 2: return '0' + dice_.Below(10);
    case 3: return dice_.Pick(kSeparators)[0];
    case 4: return dice_.Pick(kPunctuation);
    case 5: return dice_.Pick(dice_.Pick(hints_.texts));
    default: return Odd();
  }
}

std::u32string Texts::Word() {
  std::u32string word(dice_.Between(1, mood_.level == Mood::kTiny ? 2 : 7), 0);
  const int capitals = dice_.Weighted({60, 20, 10, 10});  // None, the first, all, or any.
  for (char32_t& c : word) {
    const bool capital = capitals == 2 || (capitals == 1 && &c == word.data()) ||
                         (capitals == 3 && dice_.Percent(50));
    c = (capital ? 'A' : 'a') + dice_.Below(mood_.level == Mood::kTiny ? 3 : 26);
  }
  if (mood_.level == Mood::kWild && dice_.Percent(45)) {
    const size_t at = dice_.Percent(50) ? dice_.Below(2) * word.size() : dice_.Below(word.size());
    word.insert(at, 1, Odd());
  } else if (dice_.Percent(10)) {
    const size_t at = dice_.Below(word.size());
    word.insert(at, 1, dice_.Pick(kPunctuation));
  }
  return word;
}

// As programs and people spell them.
std::u32string Texts::Number() {
  constexpr std::u32string_view kPrefixes[] = {U"+", U"-", U"0", U"00", U"0x", U"."};
  constexpr std::u32string_view kSuffixes[] = {U".", U".0", U"e3", U"E-2", U"f", U"%"};
  const mpz_class wide = mpz_class(1) << 66;
  std::u32string text =
      ToCodePoints(dice_.Percent(70) ? numbers_.Int(-wide, wide).get_str()
                                     : FloatRepr(numbers_.Float(-HUGE_VAL, HUGE_VAL)));
  if (mood_.level == Mood::kTiny) return text;
  const size_t at = dice_.Below(text.size());
  switch (dice_.Weighted({60, 12, 8, 6, 4, mood_.level == Mood::kWild ? 10 : 0})) {
    case 1: return text.insert(0, dice_.Pick(kPrefixes));
    case 2: return text.append(dice_.Pick(kSuffixes));
    case 3: return text.insert(at, U"_");
    case 4: return text.insert(at, U",");
    case 5: return text.replace(at, 1, 1, OddDigit(dice_));
    default: return text;
  }
}

std::u32string Texts::Token() {
  const int way = mood_.Way(dice_, kTokenWeights, token_way_);
  if (way == kNumber || (hints_.reads_numbers && dice_.Percent(40))) return Number();
  if (way == kSourceConstant && !hints_.texts.empty()) return dice_.Pick(hints_.texts);
  if (way == kEarlier && !texts_.empty()) return dice_.Pick(texts_).substr(0, 50);
  if (way == kNothing) return {};
  if (way != kOddRun) return Word();
  std::u32string run(dice_.Between(1, 3), 0);
  for (char32_t& c : run) c = Odd();
  return run;
}

std::u32string Texts::Separator() {
  switch (dice_.Weighted({30, 12, 6, hints_.texts.empty() ? 0 : 60, texts_.empty() ? 0 : 10,
                          mood_.level == Mood::kWild ? 20 : 0})) {
    case 0: return std::u32string(dice_.Pick(kSeparators));
    case 1: return {dice_.Pick(kPunctuation)};
    case 2: return {};
    case 3: {
      // Of two constants, the shorter is more likely to be a separator.
      const std::u32string& first = dice_.Pick(hints_.texts);
      const std::u32string& second = dice_.Pick(hints_.texts);
      const std::u32string& shorter = second.size() < first.size() ? second : first;
      return shorter.size() <= 3 ? shorter : std::u32string{dice_.Pick(shorter)};
    }
    case 4: return dice_.Pick(texts_).substr(0, 4);
    default: return {OddSpace(dice_)};
  }
}

std::u32string Texts::Variant(std::u32string text) {
  const size_t at = dice_.Below(text.size() + 1);
  const size_t count = 1 + dice_.Below(3);
  switch (dice_.Weighted({30, 14, 7, 7, 10, 10, 8, 6, 4, 4})) {
    case 1: return text.substr(at, count);
    case 2: return text.substr(0, at);
    case 3: return text.substr(at);
    case 4: return text.replace(at, count % 2, 1, Character());
    case 5:
      for (char32_t& c : text) {
        if ((c | 0x20) >= 'a' && (c | 0x20) <= 'z' && (count == 1 || dice_.Percent(50))) c ^= 0x20;
      }
      return text;
    case 6: return text.append(Token());
    case 7: return text.insert(0, Token());
    case 8: return text + text;
    case 9: return {text.rbegin(), text.rend()};
    default: return text;
  }
}

// A count or a width that the source names, since formats are checked by them.
int Texts::SmallConstant(int most) {
  for (int attempt = 0; attempt < 3 && !hints_.ints.empty(); ++attempt) {
    const mpz_class& constant = dice_.Pick(hints_.ints);
    if (constant > 1 && constant <= most && dice_.Percent(85))
      return static_cast<int>(constant.get_si());
  }
  return dice_.Between(1, std::min(most, 5));
}

// Fields of one kind, as in dates, addresses, versions, codes and quantities with units.
std::u32string Texts::Fields() {
  constexpr std::u32string_view kDigits = U"0123456789abcdefABCDEF";
  const auto constant = [&] { return hints_.texts.empty() ? U"" : dice_.Pick(hints_.texts); };
  const int kind = dice_.Weighted({40, 25, 15, 15, hints_.texts.empty() ? 0 : 30});
  const std::u32string separator =
      kind == 1 || kind == 2 || (kind == 3 && dice_.Percent(70)) ? U"" : Separator();
  std::u32string text = dice_.Percent(kind == 2 ? 60 : 15) ? constant() : U"";
  const std::u32string prefix = text;
  const int width = kind == 0 && dice_.Percent(25) ? SmallConstant(4) : 0;
  int count = SmallConstant(kind == 1 || kind == 2 ? 40 : 8);
  if (!prefix.empty() && dice_.Percent(40)) count -= static_cast<int>(prefix.size());
  for (int i = 0; i < count; ++i) {
    std::u32string field = kind == 4 ? constant() : U"";
    if (kind == 1 || kind == 2) field = {kDigits[dice_.Below(kind == 1 ? 10 : kDigits.size())]};
    if (kind == 0 || kind == 3)
      field =
          ToCodePoints(dice_.Percent(70) ? std::to_string(dice_.Below(dice_.Percent(60) ? 13 : 300))
                                         : mpz_class(abs(numbers_.Int(0, UINT32_MAX))).get_str());
    while (std::ssize(field) < width) field.insert(field.begin(), '0');
    text += (i > 0 ? separator : U"") + field + (kind == 3 ? constant() : U"");
  }
  return dice_.Percent(35) ? Blemished(text, prefix.size()) : text;
}

// With a character that one parser of numbers takes and another refuses.
std::u32string Texts::Blemished(std::u32string text, size_t from) {
  if (from < text.size())
    text[from + dice_.Below(text.size() - from)] = dice_.Pick(std::u32string_view(U"++--0 _"));
  return text;
}

std::u32string Texts::Text(size_t length) {
  if (length == 0) return {};
  if (!hints_.patterns.empty() && dice_.Percent(45)) {
    std::u32string sample = SampleOfPattern(dice_.Pick(hints_.patterns), dice_);
    if (dice_.Percent(25))
      sample += (dice_.Percent(50) ? Separator() : U"") +
                SampleOfPattern(dice_.Pick(hints_.patterns), dice_);
    if (dice_.Percent(60)) return sample;
    return dice_.Percent(40) ? Blemished(sample, 0) : Variant(sample);
  }
  if (!hints_.texts.empty() && length <= 16 && dice_.Percent(12)) return dice_.Pick(hints_.texts);
  if (hints_.reads_numbers && dice_.Percent(15)) return Number();
  const int way = mood_.Way(dice_, kTextWeights, way_);
  std::u32string text;
  if (way == kAnyCharacters) {
    while (text.size() < length) text.push_back(Character());
  } else if (way == kFewCharacters) {
    for (int left = few_.empty() ? 1 + dice_.Weighted({2, 4, 3}) : 0; left > 0; --left)
      few_.push_back(Character());
    while (text.size() < length) text.push_back(dice_.Pick(few_));
  } else if (way == kFields && length <= 70) {
    return Fields();
  } else if (way == kFromConstant && !hints_.texts.empty()) {
    // One constant may also run into another, as an escape does that is escaped again.
    const std::u32string& other = dice_.Pick(hints_.texts);
    text = dice_.Pick(hints_.texts);
    text = dice_.Percent(25) ? text + other.substr(dice_.Below(2)) : Variant(text);
  } else if (way == kFromEarlier && !texts_.empty()) {
    text = Variant(dice_.Pick(texts_));
  } else if (way == kTokens || length > 16) {
    std::u32string separator = Separator();
    const int changes = dice_.Percent(50) ? 0 : 60;
    text = Token();
    for (int left = dice_.Between(1, 3); left > 0 || text.size() < length; --left) {
      text += separator;
      text += Token();
      if (dice_.Percent(changes)) separator = Separator();
    }
  } else {
    text = Token();
  }
  if (mood_.level != Mood::kTiny && dice_.Percent(10)) text.insert(0, Separator());
  if (mood_.level != Mood::kTiny && dice_.Percent(12)) text += Separator();
  return text;
}

std::u32string Texts::Bytes(size_t length) {
  // The ends of signed bytes, and what UTF-8 forbids.
  constexpr char32_t kEdges[] = {0, 0, 1, 0x7F, 0x80, 0xBF, 0xC0, 0xED, 0xF4, 0xFE, 0xFF, 0xFF};
  std::u32string bytes;
  const int way = dice_.Weighted({30, 15, length > 200 ? 60 : 10, length > 200 ? 10 : 35});
  if (way < 3) {
    const char32_t same = dice_.Pick(kEdges);
    while (bytes.size() < length)
      bytes.push_back(way == 0 ? dice_.Below(256) : (way == 1 ? dice_.Pick(kEdges) : same));
    return bytes;
  }
  // A constant's or an earlier value's bytes stay as they are.
  const bool encode = dice_.Percent(50);
  for (const char32_t code : Text(length)) {
    std::string encoded;
    code > 0xFF || encode ? AppendUtf8(code, encoded) : encoded.push_back(static_cast<char>(code));
    for (const char byte : encoded) bytes.push_back(static_cast<uint8_t>(byte));
  }
  if (!bytes.empty() && dice_.Percent(15)) bytes.pop_back();
  return bytes;
}

std::u32string Texts::FromAlphabet(const std::u32string& alphabet, size_t length) {
  std::u32string text = dice_.Percent(40) ? Text(length) : U"";
  std::erase_if(text, [&](char32_t c) { return alphabet.find(c) == std::u32string::npos; });
  if (!text.empty()) return text;
  const char32_t few[] = {dice_.Pick(alphabet), dice_.Pick(alphabet)};
  const bool narrow = dice_.Percent(30);
  while (text.size() < length) text.push_back(narrow ? dice_.Pick(few) : dice_.Pick(alphabet));
  return text;
}

}  // namespace tercet::inputs
