#include "client/lib/sources/package.h"

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/path_text.h"
#include "base/status.h"
#include "client/lib/files/source_file.h"
#include "client/lib/sources/file_entries.h"
#include "client/lib/sources/source_folders.h"

namespace tercet::sources {
namespace {

namespace fs = std::filesystem;

bool Holds(const fs::path& folder, const char* name) {
  std::error_code error;
  return fs::exists(folder / name, error);
}

bool IsPackage(const fs::path& folder) {
  return Holds(folder, "__init__.py") || Holds(folder, "__init__.pyi");
}

fs::path NormalPath(const std::string& path) {
  std::error_code error;
  const fs::path normal = fs::absolute(path, error).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// Gives each file its path from its import root. It looks at each folder once.
class ImportPaths {
 public:
  std::string Of(const fs::path& file, const std::string& named, bool is_named) {
    const fs::path folder = file.parent_path();
    const auto [root, is_new] = roots_.try_emplace({folder, is_named ? "" : named});
    if (is_new) root->second = ImportRoot(folder, is_named ? folder : NormalPath(named));
    return file.lexically_relative(root->second);
  }

 private:
  // Whether it looks like a folder that is put on sys.path.
  bool IsImportRoot(const fs::path& folder) {
    if (folder == folder.parent_path()) return true;
    if (IsPackage(folder)) return false;
    return IsSourceFolder(folder) || Holds(folder, "pyproject.toml") || Holds(folder, "setup.py") ||
           Holds(folder, ".git");
  }

  bool IsSourceFolder(const fs::path& folder) {
    for (fs::path above = folder; above != above.parent_path();) {
      above = above.parent_path();
      const auto [found, is_new] = source_folders_.try_emplace(above);
      if (is_new) found->second = SourceFolders(above);
      if (found->second.contains(folder)) return true;
    }
    return folder.filename() == "src";
  }

  // Of a file in `folder`, found under `named`. Folders with no __init__ below the result are
  // namespace packages.
  fs::path ImportRoot(fs::path folder, const fs::path& named) {
    while (folder != named && !IsImportRoot(folder)) folder = folder.parent_path();
    while (!IsImportRoot(folder) && (IsPackage(folder) || IsPackage(folder.parent_path()) ||
                                     IsSourceFolder(folder.parent_path())))
      folder = folder.parent_path();
    return folder;
  }

  std::map<std::pair<std::string, std::string>, fs::path> roots_;
  std::map<fs::path, std::set<fs::path>> source_folders_;  // By their project's folder.
};

}  // namespace

absl::StatusOr<AnalyzedPackage> AnalyzeFiles(Client& client, files::FileSearch search,
                                             v1::AnalyzePackageRequest request,
                                             const std::function<void(int64_t)>& progress) {
  search.notebooks = false;
  AnalyzedPackage package;
  ImportPaths import_paths;
  std::map<std::pair<std::string, std::string>, int> sent;  // By absolute path and import path.
  files::FileFinder finder(search);
  while (const std::optional<files::FoundFile> found = finder.Next()) {
    absl::StatusOr<std::string> content =
        found->status.ok() ? files::ReadSource(found->path) : found->status;
    PackageInput& input = package.inputs.emplace_back(found->path, content.status());
    if (!content.ok()) continue;
    const std::string& named = search.paths[found->root];
    const fs::path file = NormalPath(found->path);
    const std::string import_path =
        found->path == "-" ? "stdin" : import_paths.Of(file, named, found->path == named);
    const auto [place, is_new] = sent.emplace(std::pair(file.string(), import_path), sent.size());
    input.result = place->second;
    if (!is_new) continue;
    AddFileEntries(found->path, *std::move(content), *request.mutable_files())
        .set_import_path(EscapePath(import_path));
    if (progress) progress(std::ssize(sent));
  }
  if (package.inputs.empty()) return files::NoPythonFound(search);

  ASSIGN_OR_RETURN(package.response, client.AnalyzePackage(std::move(request)));
  if (package.response.files_size() != std::ssize(sent))
    return absl::DataLossError("the server did not answer for each file");
  for (PackageInput& input : package.inputs) {
    if (input.result < 0 || !package.response.files(input.result).has_error()) continue;
    const v1::ItemError& error = package.response.files(input.result).error();
    input.status = {static_cast<absl::StatusCode>(error.code()), UnescapePath(error.message())};
  }
  return package;
}

}  // namespace tercet::sources
