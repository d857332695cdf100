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

// Adds the dotted names of the compiled modules in the folder of a file that has this import path.
void AddNativeModules(const fs::path& folder, const fs::path& import_path,
                      v1::AnalyzePackageRequest& request) {
  std::string package;
  for (const fs::path& part : import_path.parent_path()) package += part.string() + ".";
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    const std::string name = at->path().filename();
    if (name.ends_with(".so") || name.ends_with(".pyd") || name.ends_with(".pyx")) {
      if (name[0] != '.')
        request.add_native_modules(EscapePath(package + name.substr(0, name.find('.'))));
    }
  }
}

// Adds the files to `entries`, which are part of `request`.
absl::StatusOr<std::vector<PackageInput>> AddFiles(
    files::FileSearch search, v1::AnalyzePackageRequest& request,
    google::protobuf::RepeatedPtrField<v1::PackageFile>& entries,
    const std::function<void(int64_t)>& progress) {
  search.notebooks = false;
  std::vector<PackageInput> inputs;
  ImportPaths import_paths;
  std::set<fs::path> folders;
  std::map<std::pair<std::string, std::string>, int> sent;  // By absolute path and import path.
  files::FileFinder finder(search);
  while (const std::optional<files::FoundFile> found = finder.Next()) {
    absl::StatusOr<std::string> content =
        found->status.ok() ? files::ReadSource(found->path) : found->status;
    PackageInput& input = inputs.emplace_back(found->path, content.status());
    if (!content.ok()) continue;
    const std::string& named = search.paths[found->root];
    const fs::path file = NormalPath(found->path);
    const std::string import_path =
        found->path == "-" ? "stdin" : import_paths.Of(file, named, found->path == named);
    const auto [place, is_new] = sent.emplace(std::pair(file.string(), import_path), sent.size());
    input.result = place->second;
    if (!is_new) continue;
    if (found->path != "-" && folders.insert(file.parent_path()).second)
      AddNativeModules(file.parent_path(), import_path, request);
    AddFileEntries(found->path, *std::move(content), entries)
        .set_import_path(EscapePath(import_path));
    if (progress) progress(std::ssize(sent));
  }
  if (inputs.empty()) return files::NoPythonFound(search);
  return inputs;
}

absl::Status TakeErrors(const google::protobuf::RepeatedPtrField<v1::ParseResult>& results,
                        std::vector<PackageInput>& inputs) {
  for (PackageInput& input : inputs) {
    if (input.result >= results.size())
      return absl::DataLossError(
          "the server did not answer for each file; is it older than this client?");
    if (input.result >= 0 && results[input.result].has_error()) {
      const v1::ItemError& error = results[input.result].error();
      input.status = {static_cast<absl::StatusCode>(error.code()), UnescapePath(error.message())};
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AnalyzedPackage> AnalyzeFiles(Client& client, files::FileSearch search,
                                             v1::AnalyzePackageRequest request,
                                             const std::function<void(int64_t)>& progress,
                                             const files::FileSearch* old) {
  AnalyzedPackage package;
  ASSIGN_OR_RETURN(package.inputs,
                   AddFiles(std::move(search), request, *request.mutable_files(), progress));
  if (old != nullptr) {
    ASSIGN_OR_RETURN(package.old_inputs,
                     AddFiles(*old, request, *request.mutable_old_files(), progress));
  }
  ASSIGN_OR_RETURN(package.response, client.AnalyzePackage(std::move(request)));
  RETURN_IF_ERROR(TakeErrors(package.response.files(), package.inputs));
  RETURN_IF_ERROR(TakeErrors(package.response.old_files(), package.old_inputs));
  return package;
}

}  // namespace tercet::sources
