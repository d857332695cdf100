#include "engine/inputs/special_characters.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>

#include <vector>

#include "base/status.h"

namespace tercet::inputs {
namespace {

struct CharacterClass {
  int weight;
  const char* pattern;
};

enum Known : uint8_t { kSpaces, kDigits, kChangingLength, kOneWayCase, kCaseByContext };
constexpr CharacterClass kClasses[] = {
    // Python also splits and strips at \x1c to \x1f, and JavaScript at \ufeff.
    {16, R"([:White_Space:]\x1c-\x1f\u180e\u200b\u2060\ufeff)"},
    {4, "[:Nd:]"},
    {5, ""},  // Classify fills these three.
    {6, ""},
    {1, ""},
    {3, "[:No:][:Nl:]"},
    {12, R"(\u00a1-\u00ff)"},
    {8, "[:Changes_When_Casemapped:]"},
    {5, "[:ea=W:]"},
    {2, "[:ea=F:][:ea=H:]"},
    {7, "[:Emoji_Presentation:]"},
    {4, R"(\u0300-\u036f\u200d\ufe0f)"},
    {2, "[:M:][:Cf:]"},
    {7, R"(\x00-\x1f\x7f\x85)"},
    {4, R"(\x00\x7f\x80\xff\u0100\u07ff\u0800\ud7ff\ue000\ufffd\uffff\U00010000\U0010ffff)"},
    {3, "[:^Co:]"}};

struct Tables {
  Tables() {
    UErrorCode error = U_ZERO_ERROR;
    // Newer characters would mostly reveal only that two runtimes have different versions of
    // Unicode.
    const icu::UnicodeSet settled("[[:age=13.0:]-[:Cs:]]", error);
    for (const CharacterClass& character_class : kClasses) {
      sets.emplace_back(Cat("[", character_class.pattern, "]").c_str(), error).retainAll(settled);
      weights.push_back(character_class.weight);
    }
    const icu::UnicodeSet cased =
        icu::UnicodeSet("[:Changes_When_Casemapped:]", error).retainAll(settled);
    for (int i = 0; i < cased.size(); ++i) Classify(cased.charAt(i));
  }

  void Classify(UChar32 c) {
    const icu::Locale& root = icu::Locale::getRoot();
    if (icu::UnicodeString(c).toUpper(root).countChar32() > 1 ||
        icu::UnicodeString(c).toLower(root).countChar32() > 1)
      sets[kChangingLength].add(c);
    if (icu::UnicodeString("a").append(c).toLower(root) !=
        icu::UnicodeString(c).toLower(root).insert(0, u'a'))
      sets[kCaseByContext].add(c);
    // Such as the dotless i and the Kelvin sign, with what they turn into.
    const UChar32 upper = u_toupper(c);
    const UChar32 lower = u_tolower(c);
    if (u_tolower(upper) != lower || u_toupper(lower) != upper ||
        (u_totitle(c) != upper && u_totitle(c) != lower))
      sets[kOneWayCase].add(c).add(upper).add(lower);
  }

  std::vector<icu::UnicodeSet> sets;
  std::vector<int> weights;
};

const Tables& GetTables() {
  static const Tables* const tables = new Tables;
  return *tables;
}

}  // namespace

int PickSpecialClass(Random& random, const Hints& hints) {
  if (hints.uses_case && random.Percent(35)) return kChangingLength + random.Weighted({2, 3, 1});
  if (hints.uses_whitespace && random.Percent(25)) return kSpaces;
  return hints.reads_numbers && random.Percent(25) ? kDigits : random.Weighted(GetTables().weights);
}

char32_t SpecialCharacter(Random& random, int character_class) {
  const icu::UnicodeSet& set = GetTables().sets[character_class];
  // Real text mostly has the first few characters of a class.
  const int among = random.Percent(25) ? (set.size() + 7) / 8 : set.size();
  return set.charAt(random.Between(0, among - 1));
}

char32_t SpecialSpace(Random& random) { return SpecialCharacter(random, kSpaces); }
char32_t SpecialDigit(Random& random) { return SpecialCharacter(random, kDigits); }

}  // namespace tercet::inputs
