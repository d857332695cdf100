// Adds up the results of a comparison.

#ifndef TERCET_CLIENT_LIB_COMPARE_TOTALS_H_
#define TERCET_CLIENT_LIB_COMPARE_TOTALS_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tercet/v1/verify.pb.h"

namespace tercet::compare {

// What can be wrong with the key of a row, column, array or file.
enum KeyProblem : uint8_t { kMissing, kExtra, kRepeated };

struct Tolerance {
  const char* name;  // "atol", "rtol" or "ulp".
  std::string value;
};

struct Totals {
  // `is_array` says that the case is a whole array, which may have had a tolerance of its own.
  void Add(const v1::VerifyResult& result, bool is_array);

  // Whether either side has something that the other lacks.
  bool unpaired() const { return key_problems[kMissing] + key_problems[kExtra] > 0; }
  bool same() const { return differing_cases == 0 && !unpaired(); }
  // Each of these alone would make the comparison pass. It is empty if no tolerance would help.
  std::vector<Tolerance> PassingTolerances() const;

  // Whether two integers differ by less than a tolerance of `options`.
  bool HasCloseIntegers(const v1::VerifyOptions& options) const;

  int64_t expected_cases = 0;
  int64_t actual_cases = 0;
  int64_t compared_cases = 0;
  int64_t differing_cases = 0;
  int64_t failed_cases = 0;
  int64_t mismatched_values = 0;
  int64_t tolerated_values = 0;
  int64_t key_problems[3] = {};  // By KeyProblem.
  bool tolerable = true;  // Every mismatch is between numbers that some tolerance would accept.
  double worst_absolute_error = 0;
  double worst_relative_error = 0;
  double worst_ulp_error = 0;
  std::optional<v1::Mismatch> integers;  // The first pair of them that differs.
  std::set<int> used_tolerances;         // Indexes into VerifyOptions.tolerances.
  // The rule that the server applied. Presets depend on the dtype, so one for floats is preferred.
  std::optional<v1::Rule> rule;
};

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_TOTALS_H_
