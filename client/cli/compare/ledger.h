// Prints what `tercet compare` finds, and adds it up.

#ifndef TERCET_CLIENT_CLI_COMPARE_LEDGER_H_
#define TERCET_CLIENT_CLI_COMPARE_LEDGER_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/json_writer.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"

namespace tercet::cli {

// What names a case within its file.
struct CaseLabel {
  std::string_view noun;  // Such as "id", "array" or "column". Empty if it has no name.
  std::string json;       // Its name.
  int line = 0;           // 0 if it has none.
};

class Ledger {
 public:
  enum Problem : uint8_t { kMissing, kExtra, kRepeated };

  Ledger(const v1::VerifyOptions& options, bool json) : options_(options), json_(json) {}

  // In a folder: the file that the next cases are of.
  void set_file(std::string file) { file_ = std::move(file); }

  void Add(const CaseLabel& label, const v1::VerifyResult& result);
  // `path` is the file that has, or lacks, the thing.
  void Add(const CaseLabel& label, Problem problem, const std::string& path);
  void AddError(const std::string& message);
  void AddCounts(size_t expected, size_t actual);
  // For rows that are paired by position.
  void AddCountMismatch(const std::string& sentence);

  absl::StatusOr<ExitCode> Finish();

 private:
  JsonObject Begin(const CaseLabel& label) const;
  std::string Prefix(const CaseLabel& label) const;
  bool HasRoomToPrint();
  void AddErrors(const v1::VerifyResult& result);
  void PrintSummary(const char* verdict) const;

  const v1::VerifyOptions& options_;
  const bool json_;
  std::string file_;
  int64_t cases_ = 0;
  int64_t counts_[2] = {};
  int64_t differing_ = 0;
  int64_t mismatches_ = 0;
  int64_t tolerated_ = 0;
  int64_t failed_ = 0;
  int64_t problems_[3] = {};
  int64_t printable_ = 0;
  bool uneven_ = false;
  bool tolerable_ = true;
  double worst_[3] = {};  // Absolute, relative, and in ULPs.
  std::set<int> used_tolerances_;
  std::optional<v1::Rule> rule_;
  Places places_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMPARE_LEDGER_H_
