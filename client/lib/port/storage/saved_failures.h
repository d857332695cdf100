// Keeps the arguments of earlier findings, so that later runs try them first.

#ifndef TERCET_CLIENT_LIB_PORT_STORAGE_SAVED_FAILURES_H_
#define TERCET_CLIENT_LIB_PORT_STORAGE_SAVED_FAILURES_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/lib/port/report/function_report.h"
#include "client/lib/port/storage/case_file.h"

namespace tercet::port {

class SavedFailures {
 public:
  // For src/a.py, it is src/.tercet/a.failures.jsonl.
  static std::string DefaultPath(const std::string& reference);

  // The file need not exist.
  static absl::StatusOr<SavedFailures> Read(const std::string& path);

  // The function's saved arguments, the newest first.
  const std::vector<std::string>& Of(const std::string& function) { return by_function_[function]; }

  // Adds the report's findings to the file. Cases that pass now stay, to catch a regression, until
  // the function has 50 newer ones.
  absl::Status Save(const FunctionReport& report);

 private:
  std::string path_;
  CasesByFunction by_function_;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_STORAGE_SAVED_FAILURES_H_
