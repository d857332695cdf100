// The rules by which outputs are compared.

#ifndef TERCET_ENGINE_COMPARE_RULE_H_
#define TERCET_ENGINE_COMPARE_RULE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "engine/compare/path.h"
#include "kernels/dtype.h"
#include "kernels/ops/tolerance.h"

namespace tercet {

// The values are those of tercet.v1.Preset.
enum class Preset : uint8_t { kExact = 1, kNumpy, kTorch, kMath };

struct PathTolerance {
  PathPattern pattern;
  std::optional<double> relative;
  std::optional<double> absolute;
  std::optional<int64_t> ulps;
};

// What the caller asked for. A field that is set replaces the preset's value.
struct RuleOptions {
  Preset preset = Preset::kExact;
  std::optional<double> relative;
  std::optional<double> absolute;
  std::optional<int64_t> ulps;
  std::optional<bool> nan_equal;
  std::optional<bool> signed_zeros_equal;
  std::optional<bool> check_types;
  bool check_key_order = false;
  bool python_values = false;
  bool tolerant_integers = false;
  std::vector<PathTolerance> tolerances;

  // Which tolerances could match a path. Until IndexTolerances sets it, all are tried.
  struct Index {
    absl::flat_hash_map<std::string, std::vector<int>> by_last_step;
    std::vector<int> others;
  };
  std::optional<Index> index;
};

// What is applied to one case.
struct Rule {
  Preset preset = Preset::kExact;
  Tolerance tolerance;
  bool check_types = true;  // Tensors must have one dtype, and a JSON integer is no float.
};

absl::Status Validate(const RuleOptions& options);

void IndexTolerances(RuleOptions& options);

// The last tolerance that matches exactly this path, or null. Adds the index of every match to
// `used`, which is kept sorted.
const PathTolerance* FindTolerance(const RuleOptions& options, std::span<const PathStep> path,
                                   std::vector<int>& used);

// The rule for values of these types; JSON floats count as float64. `own` is the path's tolerance,
// if any.
Rule ResolveRule(const RuleOptions& options, DType expected, DType actual,
                 const PathTolerance* own = nullptr);

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_RULE_H_
