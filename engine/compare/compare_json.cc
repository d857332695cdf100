#include "engine/compare/compare_json.h"

#include <gmp.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "base/checkpoint.h"
#include "base/json.h"
#include "base/status.h"
#include "engine/compare/python_values.h"

namespace tercet {
namespace {

// An integer of any size.
class BigInt {
 public:
  // From an integer, or from a float that is whole.
  explicit BigInt(const Json& number) {
    if (number.type() == JsonType::kInt) {
      mpz_init_set_str(value_, std::string(number.text()).c_str(), 10);
    } else {
      mpz_init_set_d(value_, number.Double(0));
    }
  }
  BigInt(const BigInt&) = delete;
  BigInt& operator=(const BigInt&) = delete;
  ~BigInt() { mpz_clear(value_); }

  double DistanceTo(const BigInt& other) && {
    mpz_sub(value_, value_, other.value_);
    return mpz_sizeinbase(value_, 2) > 1024 ? kInfinity : std::abs(mpz_get_d(value_));
  }

 private:
  mpz_t value_;
};

// A fast path. Most pairs of outputs have the same text but for whitespace, and then the second
// need not be parsed.
class TextMatcher {
 public:
  explicit TextMatcher(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  // If the text is `root` but for whitespace, returns how many values have no children. Otherwise
  // returns 0.
  uint64_t CountLeavesIfSame(const Json& root) {
    return Matches(root) && (SkipSpace(), at_ == end_) ? leaves_ : 0;
  }

 private:
  void SkipSpace() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
  }
  bool Accept(char c) {
    SkipSpace();
    if (at_ == end_) return false;
    return *at_++ == c;
  }
  bool Accept(std::string_view token) {
    SkipSpace();
    return std::string_view(at_, end_).starts_with(token) && (at_ += token.size(), true);
  }

  bool Matches(const Json& json) {
    Checkpoint();
    if (json.first() == json.next()) return ++leaves_, Accept(json.text());
    const bool object = json.type() == JsonType::kObject;
    for (const Json* child = json.first(); child != json.next(); child = child->next()) {
      if (!Accept(child == json.first() ? json.text().front() : ',')) return false;
      if (object && !(Accept(child->text()) && Accept(':'))) return false;
      if (object) child = child->next();
      if (!Matches(*child)) return false;
    }
    return Accept(json.text().back());
  }

  const char* at_;
  const char* const end_;
  uint64_t leaves_ = 0;
};

// Ordered by its number, or the first of a tuple's, and then by its text.
struct SetItem {
  explicit SetItem(const Json* item) : json(item) {
    const bool tuple = item->type() == JsonType::kArray && item->first() != item->next();
    number = (tuple ? item->first() : item)->Double(0);
    if (std::isnan(number)) number = kInfinity;
    Checkpoint();
  }

  bool operator<(const SetItem& other) const {
    Checkpoint();
    return number != other.number ? number < other.number : json->text() < other.json->text();
  }

  const Json* json;
  double number;
};

class JsonComparer {
 public:
  JsonComparer(const RuleOptions& options, Comparison& out)
      : options_(options), out_(out), rule_(out.rule) {}

  // Compares two values under the tolerance for the current path. The JSON reader's limit on depth
  // bounds the recursion.
  void Visit(const Json& expected, const Json& actual) {
    Checkpoint();
    const PathTolerance* own = options_.tolerances.empty()
                                   ? nullptr
                                   : FindTolerance(options_, path_, out_.used_tolerances);
    if (own == nullptr) return Compare(expected, actual);
    const Rule outer =
        std::exchange(rule_, ResolveRule(options_, DType::kFloat64, DType::kFloat64, own));
    Compare(expected, actual);
    rule_ = outer;
  }

 private:
  void Compare(const Json& expected, const Json& actual) {
    const bool numbers = expected.is_number() && actual.is_number();
    if (expected.type() != actual.type() && (!numbers || rule_.check_types)) {
      ++out_.compared;
      return Differ(expected, actual,
                    Cat("expected ", TypeName(expected.type()), ", got ", TypeName(actual.type())));
    }
    if (expected.type() == JsonType::kArray) return Arrays(expected, actual);
    if (expected.type() == JsonType::kObject) return Objects(expected, actual);
    ++out_.compared;
    if (expected.text() == actual.text() && expected.text() != "NaN") return;
    if (numbers) return Numbers(expected, actual);
    if (expected.type() != JsonType::kString || expected.String() != actual.String())
      Differ(expected, actual, "the values differ");
  }

  void Descend(PathStep step, const Json& expected, const Json& actual) {
    path_.push_back(step);
    Visit(expected, actual);
    path_.pop_back();
  }

  static size_t CountChildren(const Json& json) {
    size_t count = 0;
    for (const Json* child = json.first(); child != json.next(); child = child->next()) ++count;
    return count;
  }

  void Arrays(const Json& expected, const Json& actual) {
    const size_t sizes[] = {CountChildren(expected), CountChildren(actual)};
    if (sizes[0] != sizes[1] || sizes[0] == 0) ++out_.compared;
    if (sizes[0] != sizes[1])
      Differ(expected, actual, Cat("expected ", sizes[0], " elements, got ", sizes[1]));
    const Json* left = expected.first();
    const Json* right = actual.first();
    for (size_t i = 0; i < std::min(sizes[0], sizes[1]);
         ++i, left = left->next(), right = right->next())
      Descend({PathStep::kIndex, i}, *left, *right);
  }

  // The usual case: a few plain keys, spelled alike and in one order.
  static bool HaveSameKeys(const Json& expected, const Json& actual) {
    absl::InlinedVector<std::string_view, 16> keys;
    const Json* left = expected.first();
    const Json* right = actual.first();
    for (; left != expected.next() && right != actual.next();
         left = left[1].next(), right = right[1].next()) {
      const std::string_view key = left->text();
      if (key != right->text() || key[1] == '$' || key.find('\\') != std::string_view::npos ||
          keys.size() == 16 || std::ranges::count(keys, key) > 0)
        return false;
      keys.push_back(key);
    }
    return !keys.empty() && left == expected.next() && right == actual.next();
  }

  void Objects(const Json& expected, const Json& actual) {
    if (HaveSameKeys(expected, actual)) {
      for (const Json *left = expected.first(), *right = actual.first(); left != expected.next();
           left = left[1].next(), right = right[1].next())
        Descend({PathStep::kKey, 0, left->text().substr(1, left->text().size() - 2)}, left[1],
                right[1]);
      return;
    }
    if (!options_.python_values) return Dicts(expected, actual);
    const Json* const sets[] = {SetItems(expected), SetItems(actual)};
    if (sets[0] != nullptr && sets[1] != nullptr) return Sets(*sets[0], *sets[1]);
    if (sets[0] == nullptr && sets[1] == nullptr && !BytesOf(expected) && !BytesOf(actual))
      return Dicts(expected, actual);
    ++out_.compared;
    if (CanonicalText(expected) != CanonicalText(actual))
      Differ(expected, actual, "the values differ");
  }

  // If a key is repeated, its last value counts, as in Python.
  void Dicts(const Json& expected, const Json& actual) {
    const std::vector<DictEntry> sides[] = {EntriesOf(expected, options_.python_values),
                                            EntriesOf(actual, options_.python_values)};
    const Json missing;
    struct Pair {
      PathStep step;
      const Json* values[2];
    };
    std::vector<Pair> pairs;
    absl::flat_hash_map<std::pair<bool, std::string_view>, size_t> places;
    std::vector<size_t> order;  // For each of the actual's keys, its index among the expected's.
    for (int side = 0; side < 2; ++side) {
      for (const auto& [is_text, key, value] : sides[side]) {
        Checkpoint();
        const auto [place, is_new] = places.try_emplace({is_text, key}, pairs.size());
        if (is_new)
          pairs.push_back(
              {{is_text ? PathStep::kKey : PathStep::kOther, 0, key}, {&missing, &missing}});
        if (std::exchange(pairs[place->second].values[side], value) == &missing && side == 1 &&
            !is_new)
          order.push_back(place->second);
      }
    }
    if (pairs.empty()) ++out_.compared;
    for (const Pair& pair : pairs) Descend(pair.step, *pair.values[0], *pair.values[1]);
    if (options_.check_key_order && !std::ranges::is_sorted(order))
      Differ(expected, actual, kKeyOrderDiffers);
  }

  // Items that have no equal are paired in rising order, so that a tolerance can apply.
  void Sets(const Json& expected, const Json& actual) {
    absl::flat_hash_map<std::string, absl::InlinedVector<const Json*, 1>> unmatched;
    // Backwards, so that equal items are taken in their order.
    std::vector<const Json*> items = expected.Elements();
    for (const Json* item : std::views::reverse(items))
      unmatched[CanonicalText(*item)].push_back(item);
    std::vector<SetItem> rest[2];
    for (const Json* item : actual.Elements()) {
      const auto equal = unmatched.find(CanonicalText(*item));
      if (equal == unmatched.end() || equal->second.empty()) {
        rest[1].emplace_back(item);
      } else {
        Descend({PathStep::kOther, 0, "*"}, *equal->second.back(), *item);
        equal->second.pop_back();
      }
    }
    for (const auto& [text, equals] : unmatched) {
      for (const Json* item : equals) rest[0].emplace_back(item);
    }
    if (expected.first() == expected.next()) ++out_.compared;
    const Json missing;
    const size_t count = std::max(rest[0].size(), rest[1].size());
    for (std::vector<SetItem>& side : rest) {
      std::sort(side.begin(), side.end());
      side.resize(count, SetItem(&missing));
    }
    for (size_t i = 0; i < count; ++i)
      Descend({PathStep::kOther, 0, "*"}, *rest[0][i].json, *rest[1][i].json);
  }

  void Numbers(const Json& expected, const Json& actual) {
    const auto scalar = [](const Json& json) {
      const std::optional<int64_t> integer = json.Int();
      return integer ? SignedScalar(*integer) : FloatScalar(json.Double(0));
    };
    const auto is_big = [](const Json& json) {
      return json.type() == JsonType::kInt && !json.Int();
    };
    const Scalar e = scalar(expected);
    const Scalar a = scalar(actual);
    if (is_big(expected) || is_big(actual)) return BigNumbers(expected, actual, e, a);
    const Agreement agreement = Judge(rule_.tolerance, e, a);
    if (agreement == Agreement::kClose) ++out_.tolerated;
    if (agreement == Agreement::kDiffers)
      Differ(expected, actual, WhyNumbersDiffer(e, a), Measure(rule_.tolerance, e, a));
  }

  // At least one number is an integer past 64 bits. `e` and `a` hold the rounded values.
  void BigNumbers(const Json& expected, const Json& actual, Scalar e, Scalar a) {
    const auto is_int = [](const Json& json) { return json.type() == JsonType::kInt; };
    const auto whole = [&](const Json& json, double x) {
      return is_int(json) || (std::isfinite(x) && x == std::floor(x));
    };
    Errors errors = Measure(rule_.tolerance, e, a);
    if (whole(expected, e.value) && whole(actual, a.value)) {
      // Converting millions of digits takes seconds, and cannot be interrupted.
      const bool huge = std::max(expected.text().size(), actual.text().size()) > 100'000 &&
                        !std::isfinite(e.value - a.value);
      if (huge && expected.text() == actual.text()) return;
      errors.absolute = huge ? kInfinity : BigInt(expected).DistanceTo(BigInt(actual));
      if (errors.absolute == 0) return;
      if (std::isfinite(errors.absolute)) errors.relative = errors.absolute / std::abs(e.value);
    }
    if (is_int(expected) && is_int(actual)) {
      errors.ulps = errors.absolute;
      if (AreCloseIntegers(rule_.tolerance, e.value, a.value, errors.absolute) &&
          std::isfinite(e.value) && std::isfinite(a.value)) {
        ++out_.tolerated;
        return;
      }
      return Differ(expected, actual, "the integers differ", errors);
    }
    const bool close =
        std::isfinite(errors.ulps) &&
        (errors.absolute <= Bound(rule_.tolerance, e.value, a.value) ||
         (rule_.tolerance.ulps > 0 && errors.ulps <= static_cast<double>(rule_.tolerance.ulps)));
    if (close) {
      ++out_.tolerated;
    } else {
      Differ(expected, actual, "the values differ by more than the tolerance", errors);
    }
  }

  void Differ(const Json& expected, const Json& actual, const std::string& reason,
              std::optional<Errors> errors = std::nullopt) {
    const bool integers = expected.type() == JsonType::kInt && actual.type() == JsonType::kInt;
    out_.tolerable = (out_.mismatches == 0 || out_.tolerable) && errors && !integers &&
                     errors->ulps < kInfinity && errors->absolute > 0;
    ++out_.mismatches;
    const auto keep = [&](std::unique_ptr<Mismatch>& slot) {
      slot.reset(new Mismatch{PathText(path_), Shorten(expected.text()), Shorten(actual.text()),
                              reason, errors});
    };
    if (!out_.first) keep(out_.first);
    if (!errors) return;
    const auto keep_if_worse = [&](std::unique_ptr<Mismatch>& slot, double Errors::* error) {
      if (!slot || !slot->errors || (*errors).*error > (*slot->errors).*error) keep(slot);
    };
    keep_if_worse(out_.worst_absolute, &Errors::absolute);
    keep_if_worse(out_.worst_relative, &Errors::relative);
    keep_if_worse(out_.worst_ulps, &Errors::ulps);
  }

  const RuleOptions& options_;
  Comparison& out_;
  Rule rule_;
  absl::InlinedVector<PathStep, 8> path_;
};

}  // namespace

absl::Status CompareJson(std::string_view expected, std::string_view actual,
                         const RuleOptions& options, Comparison& comparison) {
  ASSIGN_OR_RETURN(const JsonDocument left,
                   Annotate(JsonDocument::Parse(expected), "expected.json"));
  comparison.rule = ResolveRule(options, DType::kFloat64, DType::kFloat64);
  if (options.tolerances.empty() &&
      (comparison.rule.tolerance.nan_equal || expected.find("NaN") == std::string_view::npos))
    comparison.compared = TextMatcher(actual).CountLeavesIfSame(left.root());
  if (comparison.compared > 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const JsonDocument right, Annotate(JsonDocument::Parse(actual), "actual.json"));
  JsonComparer(options, comparison).Visit(left.root(), right.root());
  return absl::OkStatus();
}

}  // namespace tercet
