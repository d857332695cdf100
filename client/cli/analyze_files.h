// What `api` and `plan` share: one call of AnalyzePackage, and the report of its files.

#ifndef TERCET_CLIENT_CLI_ANALYZE_FILES_H_
#define TERCET_CLIENT_CLI_ANALYZE_FILES_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "client/cli/parse_files.h"
#include "client/lib/sources/package.h"

namespace tercet::cli {

// `request` gets the options. `old` is a version to compare with.
absl::StatusOr<sources::AnalyzedPackage> Analyze(Client& client, const files::FileSearch& search,
                                                 const v1::ParseOptions& options,
                                                 v1::AnalyzePackageRequest request,
                                                 const files::FileSearch* old = nullptr);

// Counts the files in `tally`, and gives each to `sink` with its index among `results`, or -1.
void TallyInputs(std::span<const sources::PackageInput> inputs,
                 const google::protobuf::RepeatedPtrField<v1::ParseResult>& results,
                 ParseTally& tally, const std::function<void(const ParsedInput&, int)>& sink);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_ANALYZE_FILES_H_
