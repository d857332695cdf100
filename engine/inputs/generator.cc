#include "engine/inputs/generator.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/checkpoint.h"
#include "base/hash.h"
#include "base/status.h"
#include "engine/inputs/numbers.h"
#include "engine/inputs/patterns.h"
#include "engine/inputs/texts.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

constexpr int kAttempts = 50;
constexpr int kAllDefaultsPercent = 30;
constexpr int kMaxValueDepth = 12;
// A collection this long is filled by the counter-based generator, if it holds numbers.
constexpr size_t kLarge = 300;
constexpr int kEdgeBits[] = {8, 8, 8, 8, 8, 8, 8, 12, 13, 13, 13, 16};

bool MayBeAbsent(const Type* item) {
  return item->kind == Kind::kUnion && !item->items.empty() &&
         item->items[0]->kind == Kind::kAbsent;
}

// One bad option spoils a call, so where there are many, only about three are given at a time.
int LeftOutPercent(const Type& owner) {
  const int64_t options = std::ranges::count_if(owner.items, MayBeAbsent) +
                          std::ranges::count(owner.defaults, false, &std::string::empty);
  return options > 4 ? static_cast<int>(100 - 300 / options) : 0;
}

class CaseGenerator {
 public:
  CaseGenerator(const Function& function, Random random)
      : hints_(function.hints),
        random_(random),
        style_(random_),
        numbers_(random_, style_, hints_),
        texts_(random_, style_, hints_, numbers_) {}

  // Returns nullopt if a set or a number could not be made to fit its bounds.
  std::optional<Value> Arguments(const Type& type, std::span<const SizeLimit> limits) {
    Value arguments = {.type = &type, .items = std::vector<Value>(type.items.size())};
    // The arguments are made in a random order, so that any can be derived from any other.
    std::vector<size_t> order(type.items.size());
    for (size_t i = 0; i < order.size(); ++i) {
      order[i] = i;
      std::swap(order[i], order[random_.Below(i + 1)]);
    }
    // One odd option can make a function refuse every input, so some cases leave them all alone.
    keeps_defaults_ = random_.Percent(kAllDefaultsPercent);
    const int left_out_percent = LeftOutPercent(type);
    for (const size_t i : order) {
      limit_ = limits[i];
      budget_ = kBudget;
      arguments.items[i] = Part(type, i, 0, left_out_percent);
    }
    return fits_ ? std::optional(std::move(arguments)) : std::nullopt;
  }

 private:
  // After this many values in one argument, the rest are minimal.
  static constexpr int64_t kBudget = 400;

  Value Part(const Type& owner, size_t i, int depth, int left_out_percent) {
    if (left_out_percent > 0 && MayBeAbsent(owner.items[i]) && random_.Percent(left_out_percent))
      return {owner.items[i]->items[0]};
    if (i < owner.defaults.size() && !owner.defaults[i].empty() &&
        (random_.Percent(std::max(25, left_out_percent)) || (keeps_defaults_ && depth == 0))) {
      if (std::optional<Value> given = FromJson(*owner.items[i], owner.defaults[i]))
        return *std::move(given);
    }
    return Make(*owner.items[i], depth);
  }

  Value Make(const Type& type, int depth) {
    Checkpoint();
    --budget_;
    if (type.kind == Kind::kUnion) return Make(Alternative(type, depth), depth);
    Value value = {&type};
    if (type.kind == Kind::kChoice) value.choice = random_.Below(type.choices.size());
    if (type.kind == Kind::kInt) MakeInt(value);
    if (type.kind == Kind::kFloat) MakeFloat(value);
    if (IsText(type.kind)) MakeText(value, depth);
    if (IsCollection(type.kind)) MakeCollection(value, depth);
    if (type.kind == Kind::kTuple || type.kind == Kind::kRecord) {
      const int left_out_percent = LeftOutPercent(type);
      for (size_t i = 0; i < type.items.size(); ++i)
        value.items.push_back(Part(type, i, depth + 1, left_out_percent));
    }
    return value;
  }

  const Type& Alternative(const Type& type, int depth) {
    if (type.items.size() == 1 && --budget_ > -kBudget * 1000) return *type.items[0];
    if (depth > kMaxValueDepth || (budget_ < 0 && depth > 2) || budget_ < -kBudget * 1000)
      return Smallest(type);
    if (keeps_defaults_ && type.items[0]->kind == Kind::kAbsent) return *type.items[0];
    const Type* picked = random_.Pick(type.items);
    // None is a single value, so it is picked less often than a whole type.
    if (picked->choices.size() == 1 || picked->kind == Kind::kAbsent)
      picked = random_.Pick(type.items);
    return picked->least_size > kMaxValues ? Smallest(type) : *picked;
  }

  void MakeInt(Value& value) {
    const Bounds& bounds = value.type->bounds;
    mpz_class least = bounds.least.value_or(0);
    mpz_class most = bounds.most.value_or(0);
    if (most > limit_.high && least <= limit_.high) most = limit_.high;
    if (least < limit_.low && most >= limit_.low) least = limit_.low;
    const auto outside = [&] { return value.integer < least || value.integer > most; };
    value.integer = numbers_.Int(least, most);
    for (int attempt = 0; attempt < 2 && outside(); ++attempt)
      value.integer = numbers_.Int(least, most);
    if (outside() && random_.Percent(50))
      value.integer = NearestInt(bounds, 0) + random_.Between(-10, 10);
    if (outside()) value.integer = numbers_.UniformInt(least, most);
    if (bounds.step != 1) value.integer = NearestInt(bounds, value.integer);
    numbers_.Remember(value.integer);
  }

  void MakeFloat(Value& value) {
    const Bounds& bounds = value.type->bounds;
    const double high =
        limit_.high >= bounds.low ? std::min(bounds.high, limit_.high) : bounds.high;
    const double low = limit_.low <= high ? std::max(bounds.low, limit_.low) : bounds.low;
    for (int attempt = 0; attempt < 6; ++attempt) {
      SetFloat(attempt < 4 ? numbers_.Float(low, high) : numbers_.UniformFloat(low, high), value);
      const bool under =
          std::isnan(value.real) ? high == HUGE_VAL : value.real >= low && value.real <= high;
      if (under && InBounds(value)) return numbers_.RememberFloat(value.real);
    }
    value = Simplest(*value.type);
  }

  static void SetFloat(double real, Value& value) {
    value.real = value.type->builtin == "numpy.float32" ? static_cast<float>(real) : real;
  }

  // `cheap` is for text, whose items cost little.
  size_t Length(const Bounds& bounds, int depth, bool cheap) {
    const bool tiny = style_.level == CaseStyle::kTiny;
    const bool outer = depth == 0;
    const std::vector<mpz_class>& earlier = numbers_.remembered();
    mpz_class near;
    size_t length = 0;
    switch (random_.Weighted({70, 100, 480, tiny ? 80 : 190, outer ? 60 : 8, outer ? 14 : 0,
                              outer ? 6 : 0, hints_.ints.empty() ? 0 : 70, earlier.empty() ? 0 : 60,
                              lengths_.empty() ? 0 : 250, outer ? (cheap ? 16 : 4) : 0,
                              bounds.max_length <= 10'000 ? 80 : 0})) {
      case 0: break;
      case 1: length = 1; break;
      case 2: length = random_.Between(2, 5); break;
      case 3: length = random_.Between(6, 16); break;
      case 4: length = random_.Between(17, 70); break;  // Past where sorts change their algorithm.
      case 5: length = random_.Between(71, kLarge); break;
      case 6: length = random_.Between(kLarge, 3000); break;
      case 7: near = random_.Pick(hints_.ints); break;
      case 8: near = random_.Pick(earlier); break;
      case 9: length = random_.Pick(lengths_); break;
      case 10:  // Where a counter of 8 or 16 bits wraps, and a block or a buffer ends.
        length = (size_t{1} << (cheap ? random_.Pick(kEdgeBits) : 8)) + random_.Between(-1, 1);
        break;
      default: length = bounds.max_length;
    }
    if (near != 0)
      length = near > 0 && near <= (outer && random_.Percent(30) ? 5000 : 100)
                   ? near.get_ui() + random_.Between(-1, 1)
                   : 2;
    if (depth > kMaxValueDepth || (budget_ < 0 && depth > 1)) length = 0;
    // Cap a length that was copied from another argument: nested, it would multiply, and a text's
    // may be too long for a collection.
    if (!outer || !cheap) length = std::min<size_t>(length, outer ? 5001 : 101);
    if (budget_ < 0 && !outer) length = std::min<size_t>(length, 4);
    if (static_cast<double>(length) > limit_.length)
      length = random_.Below(static_cast<size_t>(limit_.length) + 1);
    if (length < bounds.min_length) length += bounds.min_length;
    return std::min(length, bounds.max_length);
  }

  void RememberLength(size_t length, int depth) {
    if (lengths_.size() < 8 && (depth == 0 || length <= 16)) lengths_.push_back(length);
    if (depth == 0) numbers_.Remember(length);
  }

  void MakeMatchingText(Value& value) {
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      value.text = value.type->bounds.pattern->Sample(random_);
      if (InBounds(value)) return;
    }
    value = Simplest(*value.type);
    fits_ = fits_ && InBounds(value);
  }

  void MakeText(Value& value, int depth) {
    const Bounds& bounds = value.type->bounds;
    if (bounds.pattern != nullptr) return MakeMatchingText(value);
    const size_t length = Length(bounds, std::min(depth, 1), true);
    const auto more = [&](size_t wanted) {
      if (value.type->kind == Kind::kBytes) return texts_.Bytes(wanted);
      return bounds.alphabet.empty() ? texts_.Text(wanted)
                                     : texts_.FromAlphabet(bounds.alphabet, wanted);
    };
    value.text = more(length);
    while (value.text.size() < bounds.min_length)
      value.text += more(bounds.min_length - value.text.size());
    const double most = std::max(limit_.length, static_cast<double>(bounds.min_length));
    value.text.resize(
        std::min(static_cast<size_t>(std::min(most, static_cast<double>(value.text.size()))),
                 bounds.max_length));
    if (depth > 0 && budget_ < 0)
      value.text.resize(std::min(value.text.size(), std::max<size_t>(bounds.min_length, 24)));
    budget_ -= std::ssize(value.text) / 16;
    texts_.Remember(value.text);
    if (depth == 0) RememberLength(value.text.size(), depth);
  }

  void MakeCollection(Value& value, int depth) {
    const Type& item = *value.type->items[0];
    const Kind kind = value.type->kind;
    const size_t length = item.least_size > 1000 ? value.type->bounds.min_length
                                                 : Length(value.type->bounds, depth, false);
    if (depth == 0 && !collections_.empty() && random_.Percent(20) && DeriveFromEarlier(value))
      return;
    if (kind == Kind::kList && length >= kLarge && Fill(length, value)) return;
    const int repeats = kind == Kind::kList && random_.Percent(40) ? random_.Between(10, 90) : 0;
    absl::flat_hash_set<std::string> keys;
    for (size_t tries = 3 * length + 10 * value.type->bounds.min_length;
         value.items.size() < length && tries > 0; --tries) {
      if (!value.items.empty() && item.items.empty() && random_.Percent(repeats)) {
        value.items.push_back(Value(random_.Pick(value.items)));
        continue;
      }
      Value next = Make(item, depth + 1);
      // Only scalars are repeated whole. Tuples and records repeat one field, since ties test
      // sorting and grouping.
      if (!value.items.empty() && !next.items.empty() && !IsCollection(next.type->kind) &&
          random_.Percent(repeats)) {
        const Value& other = random_.Pick(value.items);
        const size_t field = random_.Below(next.items.size());
        if (other.type == next.type && depth < 2) next.items[field] = other.items[field];
      }
      const std::optional<std::string> key = kind == Kind::kList ? "" : KeyOf(next, kind);
      if (kind == Kind::kList || (key && keys.insert(*key).second))
        value.items.push_back(std::move(next));
    }
    fits_ = fits_ && InBounds(value);
    if ((item.kind == Kind::kInt || item.kind == Kind::kFloat || IsText(item.kind)) &&
        random_.Percent(20))
      Sort(value.items);
    RememberLength(value.items.size(), depth);
    if (depth == 0 && value.items.size() < kLarge) collections_.push_back(value);
  }

  void Sort(std::vector<Value>& items) {
    const auto real = [](const Value& value) {
      return std::isnan(value.real) ? HUGE_VAL : value.real;
    };
    std::ranges::stable_sort(items, [&](const Value& a, const Value& b) {
      return a.integer != b.integer ? a.integer < b.integer
                                    : (real(a) != real(b) ? real(a) < real(b) : a.text < b.text);
    });
    if (random_.Percent(25)) std::ranges::reverse(items);
  }

  // Copies an earlier argument's items, with at most one change. Returns false if they do not fit
  // this type.
  bool DeriveFromEarlier(Value& value) {
    Value other = random_.Pick(collections_);
    std::vector<Value>& items = other.items;
    if (items.empty() || static_cast<double>(items.size()) > limit_.length ||
        limit_.high < HUGE_VAL || limit_.low > -HUGE_VAL)
      return false;
    const auto at = items.begin() + static_cast<int>(random_.Below(items.size()));
    switch (random_.Below(6)) {
      case 0: items.erase(at); break;
      case 1: items.erase(at, items.end()); break;
      case 2: std::ranges::rotate(items, at); break;
      case 3: *at = Make(*other.type->items[0], 1); break;
      default: break;
    }
    std::optional<Value> same = FromJson(*value.type, ToJson(other));
    if (!same) return false;
    value = *std::move(same);
    return true;
  }

  // Fills a long list of numbers quickly, uniformly between two values that are drawn in the usual
  // way.
  bool Fill(size_t length, Value& value) {
    const Type& item = *value.type->items[0];
    if ((item.kind != Kind::kInt && item.kind != Kind::kFloat) || item.bounds.step != 1)
      return false;
    std::vector<Value> ends = {Make(item, 1), Make(item, 1)};
    if (ends[0].integer > ends[1].integer || ends[0].real > ends[1].real)
      std::swap(ends[0], ends[1]);
    const mpz_class count = ends[1].integer - ends[0].integer + 1;
    if (!count.fits_ulong_p() || !std::isfinite(ends[1].real - ends[0].real)) return false;
    std::vector<uint64_t> words(length);
    const FillRandom op = {random_.Word(),
                           0,
                           static_cast<int>(length),
                           item.kind == Kind::kInt ? DType::kUint64 : DType::kFloat64,
                           ends[0].real,
                           ends[1].real - ends[0].real,
                           0,
                           count.get_ui(),
                           words.data()};
    for (int block = 0; block < RandomBlocks(op); ++block) FillBlock(op, block);
    value.items.assign(length, ends[0]);
    for (size_t i = 0; i < length; ++i) {
      if (item.kind == Kind::kInt) {
        value.items[i].integer += words[i];
      } else {
        SetFloat(std::min(BitCast<double>(words[i]), ends[1].real), value.items[i]);
      }
    }
    return true;
  }

  const Hints& hints_;
  Random random_;
  const CaseStyle style_;
  NumberGenerator numbers_;
  TextGenerator texts_;
  SizeLimit limit_;
  int64_t budget_ = 0;
  bool fits_ = true;
  bool keeps_defaults_ = false;
  std::vector<size_t> lengths_;
  std::vector<Value> collections_;
};

}  // namespace

absl::StatusOr<Value> GenerateCase(const Function& function, std::span<const SizeLimit> limits,
                                   uint64_t seed, uint64_t number) {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    CaseGenerator maker(function, Random(seed, Hash(function.name, attempt), number));
    if (std::optional<Value> arguments = maker.Arguments(*function.arguments, limits))
      return *std::move(arguments);
  }
  return Invalid(
      "a set or a dict cannot be given as many distinct keys as its bounds ask for, "
      "or a string cannot meet both its pattern and its length");
}

}  // namespace tercet::inputs
