// Finds a package's files, names their modules, and has the server link them.

#ifndef TERCET_CLIENT_LIB_SOURCES_PACKAGE_H_
#define TERCET_CLIENT_LIB_SOURCES_PACKAGE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/files/file_finder.h"

namespace tercet::sources {

struct PackageInput {
  std::string path;
  absl::Status status;  // Why it could not be read or parsed. The message names it.
  int result = -1;      // If it was sent: its index in the response's `files`.
};

struct AnalyzedPackage {
  // In the order found. A file that is under two of the paths is here twice, but is sent once.
  std::vector<PackageInput> inputs;
  std::vector<PackageInput> old_inputs;  // Likewise, of the version that it is compared with.
  // Its paths and modules' names are escaped as base/path_text.h says.
  v1::AnalyzePackageResponse response;
};

// `request` has the options. Notebooks in folders are passed over. It fails if it finds no file.
// `progress` gets the number of files read so far, and may be empty. `old` is a version to compare
// with.
absl::StatusOr<AnalyzedPackage> AnalyzeFiles(Client& client, files::FileSearch search,
                                             v1::AnalyzePackageRequest request,
                                             const std::function<void(int64_t)>& progress = {},
                                             const files::FileSearch* old = nullptr);

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_PACKAGE_H_
