// Compares two documents of one kind.

#ifndef TERCET_CLIENT_CLI_COMPARE_COMPARERS_H_
#define TERCET_CLIENT_CLI_COMPARE_COMPARERS_H_

#include <string>
#include <vector>

#include "client/cli/compare/document.h"
#include "client/cli/compare/ledger.h"
#include "client/cli/compare/pairing.h"

namespace tercet::cli {

struct Comparing {
  const CompareCommand& command;
  Client& client;
  Ledger& ledger;
  const Document* sides[2];  // The expected, and the actual.
};

absl::Status CompareArrays(const Comparing& comparing);
// Of JSON, or of tables.
absl::Status CompareRows(const Comparing& comparing);

// Enters what is missing, extra or repeated. `label` takes a side and a place among its keys.
template <typename Label>
void AddProblems(const Comparing& comparing, const Pairing& pairing, const Label& label) {
  for (const size_t i : pairing.missing)
    comparing.ledger.Add(label(0, i), Ledger::kMissing, comparing.sides[1]->path);
  for (const size_t i : pairing.extra)
    comparing.ledger.Add(label(1, i), Ledger::kExtra, comparing.sides[1]->path);
  for (const int side : {0, 1}) {
    for (const size_t i : pairing.repeated[side])
      comparing.ledger.Add(label(side, i), Ledger::kRepeated, comparing.sides[side]->path);
  }
}

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMPARE_COMPARERS_H_
