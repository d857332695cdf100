#include "engine/inputs/odd_characters.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>

#include <vector>

#include "base/status.h"

namespace tercet::inputs {
namespace {

struct Oddity {
  int weight;
  const char* pattern;
};

enum Known : uint8_t { kSpaces, kDigits, kChangingLength, kOneWayCase, kCaseByContext };
constexpr Oddity kOddities[] = {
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
    // Characters that are newer than this would mostly find that two runtimes differ in age.
    const icu::UnicodeSet settled("[[:age=13.0:]-[:Cs:]]", error);
    for (const Oddity& oddity : kOddities) {
      sets.emplace_back(Cat("[", oddity.pattern, "]").c_str(), error).retainAll(settled);
      weights.push_back(oddity.weight);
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

int PickOddity(Dice& dice, const Hints& hints) {
  if (hints.heeds_case && dice.Percent(35)) return kChangingLength + dice.Weighted({2, 3, 1});
  if (hints.heeds_spaces && dice.Percent(25)) return kSpaces;
  return hints.reads_numbers && dice.Percent(25) ? kDigits : dice.Weighted(GetTables().weights);
}

char32_t OddCharacter(Dice& dice, int oddity) {
  const icu::UnicodeSet& set = GetTables().sets[oddity];
  // The first few of a kind are the ones that real text has.
  const int among = dice.Percent(25) ? (set.size() + 7) / 8 : set.size();
  return set.charAt(dice.Between(0, among - 1));
}

char32_t OddSpace(Dice& dice) { return OddCharacter(dice, kSpaces); }
char32_t OddDigit(Dice& dice) { return OddCharacter(dice, kDigits); }

}  // namespace tercet::inputs
