#include "engine/inputs/texts.h"

#include <algorithm>
#include <string_view>

#include "base/number_text.h"
#include "base/utf8.h"
#include "engine/inputs/patterns.h"
#include "engine/inputs/special_characters.h"
#include "engine/inputs/value.h"

namespace tercet::inputs {
namespace {

enum TextStrategy : uint8_t {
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

enum TokenStrategy : uint8_t { kWord, kNumber, kSourceConstant, kEarlier, kSpecialRun, kNothing };
constexpr int kTokenWeights[3][6] = {
    {40, 25, 20, 10, 0, 5}, {45, 25, 18, 8, 0, 4}, {36, 22, 12, 7, 18, 5}};

constexpr std::u32string_view kPunctuation = U"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
constexpr std::u32string_view kSeparators[] = {U" ",  U" ",  U" ",    U"  ", U"\t",
                                               U"\n", U"\n", U"\r\n", U"\r", U"\n\n"};

}  // namespace

// The same class is usually reused, since a bug may need two characters of it.
char32_t TextGenerator::Special() {
  if (special_class_ < 0 || random_.Percent(35)) special_class_ = PickSpecialClass(random_, hints_);
  return SpecialCharacter(random_, special_class_);
}

char32_t TextGenerator::Character() {
  switch (random_.Weighted({25, 10, 10, 12, 12, hints_.texts.empty() ? 0 : 25,
                            style_.level == CaseStyle::kExtreme ? 40 : 0})) {
    case 0: return 'a' + random_.Below(style_.level == CaseStyle::kTiny ? 3 : 26);
    case 1: return 'A' + random_.Below(style_.level == CaseStyle::kTiny ? 3 : 26);
    case 2: return '0' + random_.Below(10);
    case 3: return random_.Pick(kSeparators)[0];
    case 4: return random_.Pick(kPunctuation);
    case 5: return random_.Pick(random_.Pick(hints_.texts));
    default: return Special();
  }
}

std::u32string TextGenerator::Word() {
  std::u32string word(random_.Between(1, style_.level == CaseStyle::kTiny ? 2 : 7), 0);
  const int capitals = random_.Weighted({60, 20, 10, 10});  // None, the first, all, or any.
  for (char32_t& c : word) {
    const bool capital = capitals == 2 || (capitals == 1 && &c == word.data()) ||
                         (capitals == 3 && random_.Percent(50));
    c = (capital ? 'A' : 'a') + random_.Below(style_.level == CaseStyle::kTiny ? 3 : 26);
  }
  if (style_.level == CaseStyle::kExtreme && random_.Percent(45)) {
    const size_t at =
        random_.Percent(50) ? random_.Below(2) * word.size() : random_.Below(word.size());
    word.insert(at, 1, Special());
  } else if (random_.Percent(10)) {
    const size_t at = random_.Below(word.size());
    word.insert(at, 1, random_.Pick(kPunctuation));
  }
  return word;
}

// A number, spelled as programs and people spell them.
std::u32string TextGenerator::Number() {
  constexpr std::u32string_view kPrefixes[] = {U"+", U"-", U"0", U"00", U"0x", U"."};
  constexpr std::u32string_view kSuffixes[] = {U".", U".0", U"e3", U"E-2", U"f", U"%"};
  const mpz_class wide = mpz_class(1) << 66;
  std::u32string text =
      ToCodePoints(random_.Percent(70) ? numbers_.Int(-wide, wide).get_str()
                                       : FloatRepr(numbers_.Float(-HUGE_VAL, HUGE_VAL)));
  if (style_.level == CaseStyle::kTiny) return text;
  const size_t at = random_.Below(text.size());
  switch (random_.Weighted({60, 12, 8, 6, 4, style_.level == CaseStyle::kExtreme ? 10 : 0})) {
    case 1: return text.insert(0, random_.Pick(kPrefixes));
    case 2: return text.append(random_.Pick(kSuffixes));
    case 3: return text.insert(at, U"_");
    case 4: return text.insert(at, U",");
    case 5: return text.replace(at, 1, 1, SpecialDigit(random_));
    default: return text;
  }
}

std::u32string TextGenerator::Token() {
  const int strategy = style_.PickStrategy(random_, kTokenWeights, token_strategy_);
  if (strategy == kNumber || (hints_.reads_numbers && random_.Percent(40))) return Number();
  if (strategy == kSourceConstant && !hints_.texts.empty()) return random_.Pick(hints_.texts);
  if (strategy == kEarlier && !texts_.empty()) return random_.Pick(texts_).substr(0, 50);
  if (strategy == kNothing) return {};
  if (strategy != kSpecialRun) return Word();
  std::u32string run(random_.Between(1, 3), 0);
  for (char32_t& c : run) c = Special();
  return run;
}

std::u32string TextGenerator::Separator() {
  switch (random_.Weighted({30, 12, 6, hints_.texts.empty() ? 0 : 60, texts_.empty() ? 0 : 10,
                            style_.level == CaseStyle::kExtreme ? 20 : 0})) {
    case 0: return std::u32string(random_.Pick(kSeparators));
    case 1: return {random_.Pick(kPunctuation)};
    case 2: return {};
    case 3: {
      // Of two constants, the shorter is more likely to be a separator.
      const std::u32string& first = random_.Pick(hints_.texts);
      const std::u32string& second = random_.Pick(hints_.texts);
      const std::u32string& shorter = second.size() < first.size() ? second : first;
      return shorter.size() <= 3 ? shorter : std::u32string{random_.Pick(shorter)};
    }
    case 4: return random_.Pick(texts_).substr(0, 4);
    default: return {SpecialSpace(random_)};
  }
}

std::u32string TextGenerator::Variant(std::u32string text) {
  const size_t at = random_.Below(text.size() + 1);
  const size_t count = 1 + random_.Below(3);
  switch (random_.Weighted({30, 14, 7, 7, 10, 10, 8, 6, 4, 4})) {
    case 1: return text.substr(at, count);
    case 2: return text.substr(0, at);
    case 3: return text.substr(at);
    case 4: return text.replace(at, count % 2, 1, Character());
    case 5:
      for (char32_t& c : text) {
        if ((c | 0x20) >= 'a' && (c | 0x20) <= 'z' && (count == 1 || random_.Percent(50)))
          c ^= 0x20;
      }
      return text;
    case 6: return text.append(Token());
    case 7: return text.insert(0, Token());
    case 8: return text + text;
    case 9: return {text.rbegin(), text.rend()};
    default: return text;
  }
}

// A small count or width, preferably a constant of the source, which may check a format against it.
int TextGenerator::SmallConstant(int most) {
  for (int attempt = 0; attempt < 3 && !hints_.ints.empty(); ++attempt) {
    const mpz_class& constant = random_.Pick(hints_.ints);
    if (constant > 1 && constant <= most && random_.Percent(85))
      return static_cast<int>(constant.get_si());
  }
  return random_.Between(1, std::min(most, 5));
}

// Fields of one kind, as in dates, addresses, versions, codes and quantities with units.
std::u32string TextGenerator::Fields() {
  constexpr std::u32string_view kDigits = U"0123456789abcdefABCDEF";
  const auto constant = [&] { return hints_.texts.empty() ? U"" : random_.Pick(hints_.texts); };
  const int kind = random_.Weighted({40, 25, 15, 15, hints_.texts.empty() ? 0 : 30});
  const std::u32string separator =
      kind == 1 || kind == 2 || (kind == 3 && random_.Percent(70)) ? U"" : Separator();
  std::u32string text = random_.Percent(kind == 2 ? 60 : 15) ? constant() : U"";
  const std::u32string prefix = text;
  const int width = kind == 0 && random_.Percent(25) ? SmallConstant(4) : 0;
  int count = SmallConstant(kind == 1 || kind == 2 ? 40 : 8);
  if (!prefix.empty() && random_.Percent(40)) count -= static_cast<int>(prefix.size());
  for (int i = 0; i < count; ++i) {
    std::u32string field = kind == 4 ? constant() : U"";
    if (kind == 1 || kind == 2) field = {kDigits[random_.Below(kind == 1 ? 10 : kDigits.size())]};
    if (kind == 0 || kind == 3)
      field = ToCodePoints(random_.Percent(70)
                               ? std::to_string(random_.Below(random_.Percent(60) ? 13 : 300))
                               : mpz_class(abs(numbers_.Int(0, UINT32_MAX))).get_str());
    while (std::ssize(field) < width) field.insert(field.begin(), '0');
    text += (i > 0 ? separator : U"") + field + (kind == 3 ? constant() : U"");
  }
  return random_.Percent(35) ? WithStrayCharacter(text, prefix.size()) : text;
}

// Replaces one character with one that some number parsers accept and others refuse.
std::u32string TextGenerator::WithStrayCharacter(std::u32string text, size_t from) {
  if (from < text.size())
    text[from + random_.Below(text.size() - from)] = random_.Pick(std::u32string_view(U"++--0 _"));
  return text;
}

std::u32string TextGenerator::Text(size_t length) {
  if (length == 0) return {};
  if (!hints_.patterns.empty() && random_.Percent(45)) {
    std::u32string sample = SampleOfPattern(random_.Pick(hints_.patterns), random_);
    if (random_.Percent(25))
      sample += (random_.Percent(50) ? Separator() : U"") +
                SampleOfPattern(random_.Pick(hints_.patterns), random_);
    if (random_.Percent(60)) return sample;
    return random_.Percent(40) ? WithStrayCharacter(sample, 0) : Variant(sample);
  }
  if (!hints_.texts.empty() && length <= 16 && random_.Percent(12))
    return random_.Pick(hints_.texts);
  if (hints_.reads_numbers && random_.Percent(15)) return Number();
  const int strategy = style_.PickStrategy(random_, kTextWeights, strategy_);
  std::u32string text;
  if (strategy == kAnyCharacters) {
    while (text.size() < length) text.push_back(Character());
  } else if (strategy == kFewCharacters) {
    for (int left = few_.empty() ? 1 + random_.Weighted({2, 4, 3}) : 0; left > 0; --left)
      few_.push_back(Character());
    while (text.size() < length) text.push_back(random_.Pick(few_));
  } else if (strategy == kFields && length <= 70) {
    return Fields();
  } else if (strategy == kFromConstant && !hints_.texts.empty()) {
    // Constants are also joined, as in an escape that is escaped again.
    const std::u32string& other = random_.Pick(hints_.texts);
    text = random_.Pick(hints_.texts);
    text = random_.Percent(25) ? text + other.substr(random_.Below(2)) : Variant(text);
  } else if (strategy == kFromEarlier && !texts_.empty()) {
    text = Variant(random_.Pick(texts_));
  } else if (strategy == kTokens || length > 16) {
    std::u32string separator = Separator();
    const int changes = random_.Percent(50) ? 0 : 60;
    text = Token();
    for (int left = random_.Between(1, 3); left > 0 || text.size() < length; --left) {
      text += separator;
      text += Token();
      if (random_.Percent(changes)) separator = Separator();
    }
  } else {
    text = Token();
  }
  if (style_.level != CaseStyle::kTiny && random_.Percent(10)) text.insert(0, Separator());
  if (style_.level != CaseStyle::kTiny && random_.Percent(12)) text += Separator();
  return text;
}

std::u32string TextGenerator::Bytes(size_t length) {
  // The ends of signed bytes, and what UTF-8 forbids.
  constexpr char32_t kEdges[] = {0, 0, 1, 0x7F, 0x80, 0xBF, 0xC0, 0xED, 0xF4, 0xFE, 0xFF, 0xFF};
  std::u32string bytes;
  const int strategy = random_.Weighted({30, 15, length > 200 ? 60 : 10, length > 200 ? 10 : 35});
  if (strategy < 3) {
    const char32_t same = random_.Pick(kEdges);
    while (bytes.size() < length)
      bytes.push_back(strategy == 0 ? random_.Below(256)
                                    : (strategy == 1 ? random_.Pick(kEdges) : same));
    return bytes;
  }
  // A constant's or an earlier value's bytes stay as they are.
  const bool encode = random_.Percent(50);
  for (const char32_t code : Text(length)) {
    std::string encoded;
    if (code > 0xFF || encode) {
      AppendUtf8(code, encoded);
    } else {
      encoded.push_back(static_cast<char>(code));
    }
    for (const char byte : encoded) bytes.push_back(static_cast<uint8_t>(byte));
  }
  if (!bytes.empty() && random_.Percent(15)) bytes.pop_back();
  return bytes;
}

std::u32string TextGenerator::FromAlphabet(const std::u32string& alphabet, size_t length) {
  std::u32string text = random_.Percent(40) ? Text(length) : U"";
  std::erase_if(text, [&](char32_t c) { return alphabet.find(c) == std::u32string::npos; });
  if (!text.empty()) return text;
  const char32_t few[] = {random_.Pick(alphabet), random_.Pick(alphabet)};
  const bool narrow = random_.Percent(30);
  while (text.size() < length) text.push_back(narrow ? random_.Pick(few) : random_.Pick(alphabet));
  return text;
}

}  // namespace tercet::inputs
