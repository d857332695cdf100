#include "engine/inputs/mutator.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/hash.h"
#include "engine/inputs/operands.h"
#include "engine/inputs/patterns.h"
#include "engine/inputs/random.h"
#include "engine/inputs/special_characters.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

constexpr std::u32string_view kOpening = U"([{\"'";
constexpr std::u32string_view kClosing = U")]}\"'";
constexpr size_t kLongestSplice = 64;
constexpr size_t kMaxSubstituted = 3;  // Later parameters are mostly options.

bool IsAsciiDigit(char32_t c) { return c >= '0' && c <= '9'; }

// Appends what the text's open brackets and quotes lack.
void CloseBrackets(std::u32string& text) {
  std::u32string closers;
  for (const char32_t c : text) {
    const bool quoted = !closers.empty() && (closers.back() == '"' || closers.back() == '\'');
    if (!closers.empty() && c == closers.back()) {
      closers.pop_back();
    } else if (const size_t kind = kOpening.find(c); kind != std::u32string_view::npos && !quoted) {
      closers.push_back(kClosing[kind]);
    }
  }
  text.append(closers.rbegin(), closers.rend());
}

class Mutator {
 public:
  Mutator(const Hints& hints, std::span<const Value> corpus, const Value& fresh, Random& random)
      : hints_(hints), corpus_(corpus), fresh_(fresh), random_(random) {}

  // Later cases reached deeper code, so they are picked more often.
  const Value& PickCase() {
    return corpus_[std::max(random_.Below(corpus_.size()), random_.Below(corpus_.size()))];
  }

  // Changes one part of `arguments`.
  void Change(Value& arguments) {
    std::vector<Place> places;
    AddPlaces(arguments, places);
    if (places.empty()) return;
    // Text and collections have the most ways to go wrong, so one is looked for twice.
    Place place = random_.Pick(places);
    if (place.value->length() == 0) place = random_.Pick(places);
    Value& value = *place.value;
    const Kind kind = value.type->kind;
    if (arguments.items.size() > 1 && random_.Percent(6)) {
      CopyArgument(arguments);
    } else if (IsText(kind) && random_.Percent(92)) {
      ChangeText(value);
    } else if (IsCollection(kind) && random_.Percent(85)) {
      ChangeItems(value);
    } else if (kind == Kind::kInt && random_.Percent(50)) {
      const bool constant = !hints_.ints.empty() && random_.Percent(50);
      value.integer =
          (constant ? random_.Pick(hints_.ints) : value.integer) + random_.Between(-2, 2);
    } else if (kind == Kind::kFloat && random_.Percent(40)) {
      const double near[] = {-value.real, value.real + 0.5, value.real * 10, value.real / 2,
                             std::nextafter(value.real, 0)};
      value.real = random_.Pick(near);
    } else if (const Value* other = Donor(*place.declared)) {
      value = *other;
    }
  }

 private:
  struct Place {
    Value* value;
    const Type* declared;  // It may be a union.
  };

  static void AddPlaces(Value& owner, std::vector<Place>& places) {
    for (size_t i = 0; i < owner.items.size(); ++i) {
      places.push_back(
          {&owner.items[i], owner.type->items[IsCollection(owner.type->kind) ? 0 : i]});
      AddPlaces(owner.items[i], places);
    }
  }

  static bool Allows(const Type& declared, const Type* actual, int depth = 0) {
    if (declared.kind != Kind::kUnion) return &declared == actual;
    return depth < 4 && std::ranges::any_of(
                            declared.items,
                            [&](const Type* member) { return Allows(*member, actual, depth + 1); });
  }

  // A part of another case for which `wanted` is true, or null.
  template <typename Wanted>
  const Value* FindPart(const Wanted& wanted) {
    std::vector<const Value*> found;
    ForEachPart(random_.Percent(55) ? fresh_ : PickCase(), [&](const Value& part) {
      if (wanted(part)) found.push_back(&part);
    });
    return found.empty() ? nullptr : random_.Pick(found);
  }

  const Value* Donor(const Type& declared) {
    return FindPart([&](const Value& part) { return Allows(declared, part.type); });
  }

  // Comparisons go deepest on arguments that are nearly equal.
  void CopyArgument(Value& arguments) {
    const size_t to = random_.Below(arguments.items.size());
    if (std::optional<Value> copy =
            FromJson(*arguments.type->items[to], ToJson(random_.Pick(arguments.items))))
      arguments.items[to] = *std::move(copy);
  }

  void ChangeItems(Value& value) {
    std::vector<Value>& items = value.items;
    const int size = static_cast<int>(items.size());
    const int at = random_.Between(0, size);
    switch (at == size ? 0 : random_.Weighted({45, 25, 15, 15})) {
      case 1: items.erase(items.begin() + at); break;
      case 2: items.insert(items.begin() + random_.Between(0, size), Value(items[at])); break;
      case 3: std::swap(items[at], items[random_.Below(size)]); break;
      default:
        if (const Value* item = Donor(*value.type->items[0]))
          items.insert(items.begin() + at, *item);
    }
  }

  std::u32string Digits() {
    constexpr int kLengths[] = {1, 1, 1, 2, 2, 2, 3, 3, 4, 6, 7, 9, 10, 11, 19, 20, 21};
    if (!hints_.ints.empty() && random_.Percent(30))
      return ToCodePoints(
          mpz_class(abs(random_.Pick(hints_.ints) + random_.Between(-1, 1))).get_str());
    std::u32string digits(random_.Pick(kLengths), random_.Percent(50) ? '0' : '9');
    for (size_t i = 0, changed = random_.Percent(70) ? digits.size() : 0; i < changed; ++i)
      digits[i] = '0' + random_.Below(10);
    return digits;
  }

  // Something to put into a text.
  std::u32string Token(const std::u32string& text) {
    const int constants = hints_.texts.empty() ? 0 : 1;
    switch (random_.Weighted({35 * constants, 8 * constants, hints_.patterns.empty() ? 0 : 8, 10,
                              12, text.empty() ? 0 : 8, 4, 15})) {
      case 0: return random_.Pick(hints_.texts);
      case 1: return {random_.Pick(random_.Pick(hints_.texts))};
      case 2: return SampleOfPattern(random_.Pick(hints_.patterns), random_);
      case 3: return Digits();
      case 4: {
        const Value* other = FindPart([](const Value& part) { return !part.text.empty(); });
        return other != nullptr ? Slice(other->text) : U" ";
      }
      case 5: return Slice(text);
      case 6: return {SpecialCharacter(random_, PickSpecialClass(random_, hints_))};
      default:
        return {random_.Percent(12) ? U'\n' : static_cast<char32_t>(random_.Between(' ', '~'))};
    }
  }

  std::u32string Slice(const std::u32string& text) {
    return text.substr(random_.Percent(30) ? 0 : random_.Below(text.size()),
                       1 + random_.Below(random_.Percent(60) ? 6 : kLongestSplice));
  }

  void ChangeText(Value& value) {
    std::u32string& text = value.text;
    const size_t at = random_.Percent(20) ? text.size() : random_.Below(text.size() + 1);
    const size_t span = 1 + random_.Below(random_.Percent(70) ? 2 : 8);
    switch (random_.Weighted({36, 20, 14, 4, 14, 4, 3, 4, 4, 4, 5})) {
      case 0: text.insert(at, Token(text)); break;
      case 1: text.replace(at, span, Token(text)); break;
      case 2: text.erase(at, span); break;
      case 3: text.erase(at); break;
      case 4: ChangeNumber(text, at); break;
      case 5: text.insert(at, text.substr(at, span)); break;
      case 6:
        if (at < text.size() && (text[at] | 0x20) >= 'a' && (text[at] | 0x20) <= 'z')
          text[at] ^= 0x20;
        break;
      case 7: CloseBrackets(text); break;
      case 8: {
        const size_t kind = random_.Below(kOpening.size());
        text.insert(std::min(at + random_.Below(2) * span, text.size()), 1, kClosing[kind]);
        text.insert(at, 1, kOpening[kind]);
        break;
      }
      case 9: {  // Two lines, items or statements, which may clash if they are alike.
        const Value* other = FindPart([](const Value& part) { return !part.text.empty(); });
        const std::u32string second = other == nullptr || random_.Percent(40) ? text : other->text;
        text +=
            random_.Pick(std::u32string_view(U"\n\n\n ,;")) + second.substr(0, 4 * kLongestSplice);
        break;
      }
      default: text.replace(at, std::u32string::npos, Token(text));
    }
    if (value.type->kind == Kind::kBytes) std::erase_if(text, [](char32_t c) { return c > 0xFF; });
  }

  // Replaces the first run of digits from `at`, or a digit of it, which keeps a field's width.
  void ChangeNumber(std::u32string& text, size_t at) {
    const auto first = std::find_if(text.begin() + static_cast<int>(at), text.end(), IsAsciiDigit);
    const auto last = std::find_if_not(first, text.end(), IsAsciiDigit);
    if (first != last && random_.Percent(45)) {
      *first = '0' + random_.Below(10);
    } else {
      text.replace(first, last, Digits());
    }
  }

  const Hints& hints_;
  const std::span<const Value> corpus_;
  const Value& fresh_;
  Random& random_;
};

}  // namespace

std::vector<std::vector<Value>> ValuesByParameter(const Function& function,
                                                  std::span<const std::string> values) {
  std::vector<std::vector<Value>> fitting(
      std::min(function.arguments->items.size(), kMaxSubstituted));
  for (size_t i = 0; i < fitting.size(); ++i) {
    for (const std::string& json : values) {
      if (std::optional<Value> value = FromJson(*function.arguments->items[i], json))
        fitting[i].push_back(*std::move(value));
    }
  }
  return fitting;
}

void Substitute(std::span<const std::vector<Value>> values, uint64_t seed, uint64_t number,
                Value& arguments) {
  Random random(seed, 0, number);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].empty()) continue;
    // Most generated objects are refused by their constructor, and then test nothing else.
    const Value& value = random.Pick(values[i]);
    if (random.Percent(value.type->kind == Kind::kRecord ? 70 : 20)) arguments.items[i] = value;
  }
}

std::optional<std::string> MutateCase(const Function& function, const Guidance& guidance,
                                      const Value& fresh, uint64_t seed, uint64_t number) {
  const auto& [corpus, open_branches] = guidance;
  if (corpus.empty()) return std::nullopt;
  Random random(seed, ~Hash(function.name, 0), number);
  // The more ways there are through the code, the less likely a new case is to get far.
  if (!random.Percent(std::min(60 + static_cast<int>(corpus.size()) / 2, 90))) return std::nullopt;
  Mutator mutator(function.hints, corpus, fresh, random);
  for (int attempt = 0; attempt < 4; ++attempt) {
    const OpenBranch* branch =
        !open_branches.empty() &&
                random.Percent(std::min(15 + 3 * static_cast<int>(open_branches.size()), 50))
            ? &random.Pick(open_branches)
            : nullptr;
    Value arguments = branch != nullptr ? branch->arguments : mutator.PickCase();
    const bool aimed = branch != nullptr && random.Percent(70) &&
                       SwapOperands(branch->operands, random, arguments);
    for (int left = aimed ? random.Weighted({75, 25}) : 1 + random.Weighted({50, 25, 13, 7, 5});
         left > 0; --left)
      mutator.Change(arguments);
    // Reading it back checks every bound, and that the items of a set are distinct.
    if (std::string json = ToJson(arguments); FromJson(*function.arguments, json)) return json;
  }
  return std::nullopt;
}

}  // namespace tercet::inputs
