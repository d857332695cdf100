#include "engine/verify/compare_json.h"

#include <gmp.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

std::string Shorten(std::string_view text) {
  constexpr size_t kMost = 200;
  return text.size() <= kMost ? std::string(text) : Cat(Utf8Prefix(text, kMost), "...");
}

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

class Walker {
 public:
  explicit Walker(Comparison& out) : out_(out), tolerance_(out.rule.tolerance) {}

  // Its depth is bounded by the JSON reader's.
  void Compare(const Json& expected, const Json& actual) {
    const bool numbers = expected.is_number() && actual.is_number();
    if (expected.type() != actual.type() && (!numbers || out_.rule.check_types)) {
      ++out_.compared;
      return Differ(expected, actual,
                    Cat("expected ", TypeName(expected.type()), ", got ", TypeName(actual.type())));
    }
    if (expected.type() == JsonType::kArray) return Arrays(expected, actual);
    if (expected.type() == JsonType::kObject) return Objects(expected, actual);
    ++out_.compared;
    if (numbers) return Numbers(expected, actual);
    if (expected.text() == actual.text()) return;
    if (expected.type() != JsonType::kString || expected.String() != actual.String())
      Differ(expected, actual, "the values differ");
  }

 private:
  struct Step {
    const std::string* key;  // Null for an index.
    size_t index;
  };

  void Descend(Step step, const Json& expected, const Json& actual) {
    path_.push_back(step);
    Compare(expected, actual);
    path_.pop_back();
  }

  void Arrays(const Json& expected, const Json& actual) {
    const std::vector<const Json*> left = expected.Elements();
    const std::vector<const Json*> right = actual.Elements();
    if (left.size() != right.size() || left.empty()) ++out_.compared;
    if (left.size() != right.size())
      Differ(expected, actual, Cat("expected ", left.size(), " elements, got ", right.size()));
    for (size_t i = 0; i < std::min(left.size(), right.size()); ++i)
      Descend({nullptr, i}, *left[i], *right[i]);
  }

  // Keys may come in any order. Of a repeated key the last value counts, as in Python.
  void Objects(const Json& expected, const Json& actual) {
    const std::vector<Json::Member> sides[] = {expected.Members(), actual.Members()};
    const Json missing;
    struct Pair {
      const Json* values[2];
      bool done;
    };
    std::map<std::string_view, Pair> pairs;
    for (int side = 0; side < 2; ++side) {
      for (const auto& [key, value] : sides[side])
        pairs.try_emplace(key, Pair{{&missing, &missing}, false}).first->second.values[side] =
            value;
    }
    if (pairs.empty()) ++out_.compared;
    for (const auto& members : sides) {
      for (const Json::Member& member : members) {
        Pair& pair = pairs[member.key];
        if (!std::exchange(pair.done, true))
          Descend({&member.key, 0}, *pair.values[0], *pair.values[1]);
      }
    }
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
    const Agreement agreement = Judge(tolerance_, e, a);
    if (agreement == Agreement::kClose) ++out_.tolerated;
    if (agreement == Agreement::kDiffers)
      Differ(expected, actual, WhyNumbersDiffer(e, a), Measure(tolerance_, e, a));
  }

  // One of the two is an integer past 64 bits, which `e` or `a` holds rounded.
  void BigNumbers(const Json& expected, const Json& actual, Scalar e, Scalar a) {
    const auto is_int = [](const Json& json) { return json.type() == JsonType::kInt; };
    const auto whole = [&](const Json& json, double x) {
      return is_int(json) || (std::isfinite(x) && x == std::floor(x));
    };
    Errors errors = Measure(tolerance_, e, a);
    if (whole(expected, e.value) && whole(actual, a.value)) {
      errors.absolute = BigInt(expected).DistanceTo(BigInt(actual));
      if (errors.absolute == 0) return;
      if (std::isfinite(errors.absolute)) errors.relative = errors.absolute / std::abs(e.value);
    }
    if (is_int(expected) && is_int(actual)) {
      errors.ulps = errors.absolute;
      return Differ(expected, actual, "the integers differ", errors);
    }
    const bool close =
        std::isfinite(errors.ulps) &&
        (errors.absolute <= Bound(tolerance_, e.value, a.value) ||
         (tolerance_.ulps > 0 && errors.ulps <= static_cast<double>(tolerance_.ulps)));
    close ? void(++out_.tolerated)
          : Differ(expected, actual, "the values differ by more than the tolerance", errors);
  }

  void Differ(const Json& expected, const Json& actual, const std::string& reason,
              std::optional<Errors> errors = std::nullopt) {
    ++out_.mismatches;
    const auto keep = [&](std::optional<Mismatch>& slot) {
      slot = {Path(), Shorten(expected.text()), Shorten(actual.text()), reason, errors};
    };
    if (!out_.first) keep(out_.first);
    if (!errors) return;
    const auto keep_if_worse = [&](std::optional<Mismatch>& slot, double Errors::* error) {
      if (!slot || !slot->errors || (*errors).*error > (*slot->errors).*error) keep(slot);
    };
    keep_if_worse(out_.worst_absolute, &Errors::absolute);
    keep_if_worse(out_.worst_relative, &Errors::relative);
    keep_if_worse(out_.worst_ulps, &Errors::ulps);
  }

  std::string Path() const {
    std::string path = "$";
    for (const auto& [key, index] : path_) {
      const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
      if (key == nullptr) {
        path += Cat("[", index, "]");
      } else if (!key->empty() && !absl::ascii_isdigit((*key)[0]) &&
                 std::ranges::all_of(*key, plain)) {
        path += Cat(".", Shorten(*key));
      } else {
        path += Cat("[", JsonString(Shorten(*key)), "]");
      }
    }
    return path;
  }

  Comparison& out_;
  const Tolerance& tolerance_;
  std::vector<Step> path_;
};

}  // namespace

absl::StatusOr<Comparison> CompareJson(std::string_view expected, std::string_view actual,
                                       const RuleOptions& options) {
  ASSIGN_OR_RETURN(const JsonDocument left,
                   Annotate(JsonDocument::Parse(expected), "expected.json"));
  ASSIGN_OR_RETURN(const JsonDocument right, Annotate(JsonDocument::Parse(actual), "actual.json"));
  Comparison comparison;
  comparison.rule = ResolveRule(options, DType::kFloat64, DType::kFloat64);
  Walker(comparison).Compare(left.root(), right.root());
  return comparison;
}

}  // namespace tercet
