#include "client/lib/compare/compare.h"

#include <algorithm>
#include <filesystem>

#include "base/json_writer.h"
#include "base/message_text.h"
#include "base/status.h"
#include "client/lib/compare/comparers.h"

namespace tercet::compare {
namespace {

namespace fs = std::filesystem;

absl::Status CompareFiles(const Options& options, const std::string& expected_path,
                          const std::string& actual_path, Client& client, Findings& findings) {
  ASSIGN_OR_RETURN(const Document expected, ReadDocument(expected_path, options.table));
  ASSIGN_OR_RETURN(const Document actual, ReadDocument(actual_path, options.table));
  constexpr const char* kKinds[] = {"arrays", "JSON", "a table"};
  if (expected.kind != actual.kind)
    return Invalid(expected_path, " holds ", kKinds[expected.kind], ", but ", actual_path,
                   " holds ", kKinds[actual.kind], "; both must be of one kind");
  const Comparison comparison = {options, client, findings, {&expected, &actual}};
  return expected.kind == Document::kArrays ? CompareArrays(comparison) : CompareRows(comparison);
}

absl::Status CompareBytes(const std::string& expected_path, const std::string& actual_path,
                          Findings& findings) {
  ASSIGN_OR_RETURN(const std::shared_ptr<File> expected, OpenSeekable(expected_path));
  ASSIGN_OR_RETURN(const std::shared_ptr<File> actual, OpenSeekable(actual_path));
  const uint64_t shared = std::min(expected->size(), actual->size());
  uint64_t equal = 0;
  for (std::string left, right; equal < shared && left == right;) {
    left.resize(std::min<uint64_t>(shared - equal, 1 << 18));
    right.resize(left.size());
    RETURN_IF_ERROR(expected->ReadAt(equal, left.data(), left.size()));
    RETURN_IF_ERROR(actual->ReadAt(equal, right.data(), right.size()));
    equal += std::ranges::mismatch(left, right).in1 - left.begin();
  }
  v1::VerifyResult result;
  result.set_verdict(equal == std::max(expected->size(), actual->size()) ? v1::VERDICT_SAME
                                                                         : v1::VERDICT_DIFFERS);
  if (result.verdict() == v1::VERDICT_DIFFERS) {
    result.set_mismatch_count(1);
    v1::Mismatch& mismatch = *result.mutable_first_mismatch();
    mismatch.set_place(Cat("byte ", equal));
    mismatch.set_expected(Count(static_cast<int64_t>(expected->size()), "byte"));
    mismatch.set_actual(Count(static_cast<int64_t>(actual->size()), "byte"));
    mismatch.set_reason(
        "the files differ; their names are of no known format, so their bytes are compared");
  }
  findings.AddCaseCounts(1, 1);
  findings.AddResult({}, result);
  return absl::OkStatus();
}

// Their paths within the folder, less hidden ones.
absl::StatusOr<std::vector<std::string>> ListFiles(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    std::error_code broken;  // A link that leads nowhere is reported when it is opened.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(broken) && !entry->is_other(broken)) {
      names.push_back(entry->path().lexically_relative(folder));
    }
  }
  if (error) return Invalid("cannot list ", folder.string(), ": ", error.message());
  std::ranges::sort(names);
  return names;
}

absl::Status CompareFolders(const Options& options, const std::string& expected_path,
                            const std::string& actual_path, Client& client, Findings& findings) {
  std::vector<std::string> names[2];
  ASSIGN_OR_RETURN(names[0], ListFiles(expected_path));
  ASSIGN_OR_RETURN(names[1], ListFiles(actual_path));
  const Pairing pairing = PairByKey(names[0], names[1]);
  findings.AddCaseCounts(pairing.missing.size(), pairing.extra.size());
  for (const size_t i : pairing.missing)
    findings.AddKeyProblem({"file", JsonString(names[0][i])}, kMissing, actual_path);
  for (const size_t i : pairing.extra)
    findings.AddKeyProblem({"file", JsonString(names[1][i])}, kExtra, actual_path);
  for (const auto& pair : pairing.pairs) {
    const std::string& name = names[0][pair.first];
    const std::string expected = fs::path(expected_path) / name;
    const std::string actual = fs::path(actual_path) / name;
    findings.file = name;
    const absl::Status status = HasDataSuffix(name)
                                    ? CompareFiles(options, expected, actual, client, findings)
                                    : CompareBytes(expected, actual, findings);
    if (absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status)) return status;
    if (!status.ok()) findings.AddError(std::string(status.message()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Totals> ComparePaths(const std::string& expected_path,
                                    const std::string& actual_path, const Options& options,
                                    Client& client, Listener& listener) {
  std::error_code error;
  const bool folders = fs::is_directory(expected_path, error);
  if (folders != fs::is_directory(actual_path, error)) {
    const std::string& other = folders ? actual_path : expected_path;
    return Invalid(folders ? expected_path : actual_path, " is a folder, but ", other,
                   fs::exists(other, error) ? " is not" : " does not exist");
  }
  Findings findings = {listener};
  RETURN_IF_ERROR(folders ? CompareFolders(options, expected_path, actual_path, client, findings)
                          : CompareFiles(options, expected_path, actual_path, client, findings));
  const Totals& totals = findings.totals;
  if (totals.failed_cases > 0)
    return Invalid(Count(totals.failed_cases, "case"),
                   " could not be compared, so there is no verdict");
  if (totals.compared_cases == 0 && !totals.unpaired())
    return Invalid("both are empty, so nothing was compared");
  if (totals.HasCloseIntegers(options.rule))
    listener.OnWarning(
        "two integers differ by less than the tolerance, which applies to integers only with "
        "--tolerant-integers");
  return totals;
}

}  // namespace tercet::compare
