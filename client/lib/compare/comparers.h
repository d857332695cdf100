// What the comparers of arrays and of rows share.

#ifndef TERCET_CLIENT_LIB_COMPARE_COMPARERS_H_
#define TERCET_CLIENT_LIB_COMPARE_COMPARERS_H_

#include <string>
#include <utility>

#include "client/lib/compare/compare.h"
#include "client/lib/compare/document.h"
#include "client/lib/compare/pairing.h"

namespace tercet::compare {

// Adds each finding to the totals, and passes it on to the listener.
struct Findings {
  void AddResult(CaseLabel label, const v1::VerifyResult& result) {
    totals.Add(result, label.noun == "array");
    label.file = file;
    listener.OnResult(label, totals.compared_cases + totals.failed_cases, result);
  }
  void AddError(const std::string& message) {
    ++totals.failed_cases;
    listener.OnError({.file = file}, totals.compared_cases + totals.failed_cases, message);
  }
  void AddKeyProblem(CaseLabel label, KeyProblem problem, const std::string& path) {
    ++totals.key_problems[problem];
    label.file = file;
    listener.OnKeyProblem(label, problem, path);
  }
  void AddCaseCounts(size_t expected, size_t actual) {
    totals.expected_cases += static_cast<int64_t>(expected);
    totals.actual_cases += static_cast<int64_t>(actual);
  }

  Listener& listener;
  Totals totals;
  std::string file;  // When comparing folders, the path within them of the current file.
};

// Two documents of one kind that are being compared.
struct Comparison {
  const Options& options;
  Client& client;
  Findings& findings;
  const Document* sides[2];  // The expected, and the actual.
};

absl::Status CompareArrays(const Comparison& comparison);
// For JSON, JSON Lines and tables.
absl::Status CompareRows(const Comparison& comparison);

// Reports the keys that are missing, extra or repeated. `label(side, index)` gives a key's label.
template <typename Label>
void AddKeyProblems(const Comparison& comparison, const Pairing& pairing, const Label& label) {
  for (const size_t i : pairing.missing)
    comparison.findings.AddKeyProblem(label(0, i), kMissing, comparison.sides[1]->path);
  for (const size_t i : pairing.extra)
    comparison.findings.AddKeyProblem(label(1, i), kExtra, comparison.sides[1]->path);
  for (const int side : {0, 1}) {
    for (const size_t i : pairing.repeated[side])
      comparison.findings.AddKeyProblem(label(side, i), kRepeated, comparison.sides[side]->path);
  }
}

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_COMPARERS_H_
