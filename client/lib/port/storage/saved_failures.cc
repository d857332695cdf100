#include "client/lib/port/storage/saved_failures.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/status.h"

namespace tercet::port {
namespace {

constexpr size_t kMaxSavedForFunction = 50;

}  // namespace

std::string SavedFailures::DefaultPath(const std::string& reference) {
  const std::filesystem::path path = reference;
  return path.parent_path() / ".tercet" / path.filename().replace_extension(".failures.jsonl");
}

absl::StatusOr<SavedFailures> SavedFailures::Read(const std::string& path) {
  SavedFailures failures;
  failures.path_ = path;
  if (std::error_code error; !std::filesystem::exists(path, error)) return failures;
  ASSIGN_OR_RETURN(failures.by_function_, ReadCaseFile(path, "a saved failure"));
  return failures;
}

absl::Status SavedFailures::Save(const FunctionReport& report) {
  if (report.findings.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(*this, Read(path_));  // Another run may have added some.
  std::vector<std::string>& known = by_function_[report.name];
  for (const Finding& finding : report.findings) {
    if (std::ranges::count(known, finding.result.args) == 0)
      known.insert(known.begin(), finding.result.args);
  }
  known.resize(std::min(known.size(), kMaxSavedForFunction));
  return WriteCaseFile(path_, by_function_);
}

}  // namespace tercet::port
