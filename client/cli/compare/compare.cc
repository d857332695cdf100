// tercet compare

#include <algorithm>
#include <filesystem>

#include "base/status.h"
#include "client/cli/compare/comparers.h"

namespace tercet::cli {
namespace {

namespace fs = std::filesystem;

absl::Status CompareFiles(const CompareCommand& command, const std::string& expected_path,
                          const std::string& actual_path, Client& client, Ledger& ledger) {
  ASSIGN_OR_RETURN(const Document expected, ReadDocument(expected_path, command.table));
  ASSIGN_OR_RETURN(const Document actual, ReadDocument(actual_path, command.table));
  constexpr const char* kKinds[] = {"arrays", "JSON", "a table"};
  if (expected.kind != actual.kind)
    return Invalid(expected_path, " holds ", kKinds[expected.kind], ", but ", actual_path,
                   " holds ", kKinds[actual.kind], "; both must be of one kind");
  const Comparing comparing = {command, client, ledger, {&expected, &actual}};
  return expected.kind == Document::kArrays ? CompareArrays(comparing) : CompareRows(comparing);
}

absl::Status CompareBytes(const std::string& expected_path, const std::string& actual_path,
                          Ledger& ledger) {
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
  ledger.AddCounts(1, 1);
  ledger.Add({}, result);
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

absl::Status CompareFolders(const CompareCommand& command, Client& client, Ledger& ledger) {
  std::vector<std::string> names[2];
  ASSIGN_OR_RETURN(names[0], ListFiles(command.expected));
  ASSIGN_OR_RETURN(names[1], ListFiles(command.actual));
  const Pairing pairing = PairByKey(names[0], names[1]);
  ledger.AddCounts(pairing.missing.size(), pairing.extra.size());
  for (const size_t i : pairing.missing)
    ledger.Add({"file", JsonString(names[0][i])}, Ledger::kMissing, command.actual);
  for (const size_t i : pairing.extra)
    ledger.Add({"file", JsonString(names[1][i])}, Ledger::kExtra, command.actual);
  for (const auto& pair : pairing.pairs) {
    const std::string& name = names[0][pair.first];
    const std::string expected = fs::path(command.expected) / name;
    const std::string actual = fs::path(command.actual) / name;
    ledger.set_file(name);
    const absl::Status status = HasDataSuffix(name)
                                    ? CompareFiles(command, expected, actual, client, ledger)
                                    : CompareBytes(expected, actual, ledger);
    if (absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status)) return status;
    if (!status.ok()) ledger.AddError(std::string(status.message()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ExitCode> Run(const CompareCommand& command, Client& client, bool json) {
  std::error_code error;
  const bool folders = fs::is_directory(command.expected, error);
  if (folders != fs::is_directory(command.actual, error)) {
    const std::string& other = folders ? command.actual : command.expected;
    return Invalid(folders ? command.expected : command.actual, " is a folder, but ", other,
                   fs::exists(other, error) ? " is not" : " does not exist");
  }
  Ledger ledger(command.options, json);
  RETURN_IF_ERROR(folders
                      ? CompareFolders(command, client, ledger)
                      : CompareFiles(command, command.expected, command.actual, client, ledger));
  return ledger.Finish();
}

}  // namespace tercet::cli
