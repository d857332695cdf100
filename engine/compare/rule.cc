#include "engine/compare/rule.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/checkpoint.h"
#include "base/status.h"

namespace tercet {
namespace {

// The coarsest float format of the two.
DType Coarser(DType a, DType b) {
  for (const DType type : {DType::kBFloat16, DType::kFloat16, DType::kFloat32}) {
    if (a == type || b == type) return type;
  }
  return DType::kFloat64;
}

// The relative and absolute defaults of torch.testing.assert_close.
std::pair<double, double> TorchBounds(DType type) {
  switch (type) {
    case DType::kFloat16: return {1e-3, 1e-5};
    case DType::kBFloat16: return {1.6e-2, 1e-5};
    case DType::kFloat32: return {1.3e-6, 1e-5};
    case DType::kFloat64: return {1e-7, 1e-7};
    default: return {0, 0};
  }
}

template <typename Options>
absl::Status ValidateBounds(const Options& options) {
  for (const auto& [name, bound] :
       {std::pair("rtol", options.relative), std::pair("atol", options.absolute)}) {
    if (bound && !(std::isfinite(*bound) && *bound >= 0))
      return Invalid(name, " is ", *bound, "; it must be finite and not negative");
  }
  if (options.ulps && *options.ulps < 0)
    return Invalid("max_ulps is ", *options.ulps, "; it must not be negative");
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const RuleOptions& options) {
  if (options.tolerances.size() > 1000) return Invalid("there are over 1000 tolerances");
  for (const PathTolerance& tolerance : options.tolerances)
    RETURN_IF_ERROR(Annotate(ValidateBounds(tolerance), "tolerances"));
  return ValidateBounds(options);
}

void IndexTolerances(RuleOptions& options) {
  RuleOptions::Index& index = options.index.emplace();
  for (int i = 0; i < std::ssize(options.tolerances); ++i) {
    const std::optional<std::string_view> last = options.tolerances[i].pattern.LastStep();
    (last ? index.by_last_step[std::string(*last)] : index.others).push_back(i);
  }
}

const PathTolerance* FindTolerance(const RuleOptions& options, std::span<const PathStep> path,
                                   std::vector<int>& used) {
  int found = -1;
  const auto try_each = [&](const auto& candidates) {
    for (const int i : candidates) {
      Checkpoint();
      if (!options.tolerances[i].pattern.Matches(path)) continue;
      found = std::max(found, i);
      const auto place = std::ranges::lower_bound(used, i);
      if (place == used.end() || *place != i) used.insert(place, i);
    }
  };
  if (!options.index) {
    try_each(std::views::iota(0, static_cast<int>(options.tolerances.size())));
  } else {
    try_each(options.index->others);
    if (!path.empty() && !options.index->by_last_step.empty()) {
      const PathStep& last = path.back();
      const auto named = last.kind == PathStep::kIndex
                             ? options.index->by_last_step.find(Cat(last.index))
                             : options.index->by_last_step.find(ToAbsl(last.text));
      if (named != options.index->by_last_step.end()) try_each(named->second);
    }
  }
  return found >= 0 ? &options.tolerances[found] : nullptr;
}

Rule ResolveRule(const RuleOptions& options, DType expected, DType actual,
                 const PathTolerance* own) {
  Rule rule = {options.preset, {.ulp_format = Coarser(expected, actual)}, false};
  Tolerance& tolerance = rule.tolerance;
  const DType shared = expected == actual ? tolerance.ulp_format : DType::kFloat64;
  switch (options.preset) {
    case Preset::kExact:
      // A caller who gives a tolerance cares about values, not their types.
      rule.check_types = !options.relative && !options.absolute && !options.ulps && own == nullptr;
      tolerance.signed_zeros_equal = !rule.check_types;
      break;
    case Preset::kNumpy:
      tolerance.relative = 1e-7;
      tolerance.arithmetic = tolerance.constants = shared;
      break;
    case Preset::kTorch:
      tolerance.relative = std::max(TorchBounds(expected).first, TorchBounds(actual).first);
      tolerance.absolute = std::max(TorchBounds(expected).second, TorchBounds(actual).second);
      tolerance.nan_equal = false;
      tolerance.arithmetic = shared;
      tolerance.constants = shared == DType::kFloat64 ? shared : DType::kFloat32;
      rule.check_types = true;
      break;
    case Preset::kMath:
      tolerance.relative = 1e-9;
      tolerance.symmetric = true;
      tolerance.nan_equal = false;
      break;
  }
  tolerance.relative = options.relative.value_or(tolerance.relative);
  tolerance.absolute = options.absolute.value_or(tolerance.absolute);
  tolerance.ulps = options.ulps.value_or(0);
  if (own != nullptr) {
    tolerance.relative = own->relative.value_or(tolerance.relative);
    tolerance.absolute = own->absolute.value_or(tolerance.absolute);
    tolerance.ulps = own->ulps.value_or(tolerance.ulps);
  }
  tolerance.nan_equal = options.nan_equal.value_or(tolerance.nan_equal);
  tolerance.signed_zeros_equal = options.signed_zeros_equal.value_or(tolerance.signed_zeros_equal);
  rule.check_types = options.check_types.value_or(rule.check_types);
  tolerance.of_integers = options.tolerant_integers;
  const bool has_bools = expected == DType::kBool || actual == DType::kBool;
  if (!IsFloat(expected) && !IsFloat(actual) && (!tolerance.of_integers || has_bools))
    tolerance = {};
  return rule;
}

}  // namespace tercet
