#include "client/lib/files/file_finder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "client/lib/files/git.h"

namespace tercet::files {
namespace {

namespace fs = std::filesystem;

// The folders that ruff skips.
constexpr std::string_view kToolFolders[] = {".bzr",
                                             ".direnv",
                                             ".eggs",
                                             ".git",
                                             ".git-rewrite",
                                             ".hg",
                                             ".ipynb_checkpoints",
                                             ".mypy_cache",
                                             ".nox",
                                             ".pants.d",
                                             ".pyenv",
                                             ".pytest_cache",
                                             ".pytype",
                                             ".ruff_cache",
                                             ".svn",
                                             ".tox",
                                             ".venv",
                                             ".vscode",
                                             "__pypackages__",
                                             "_build",
                                             "buck-out",
                                             "dist",
                                             "node_modules",
                                             "site-packages",
                                             "venv"};

std::string WithSlash(std::string path) {
  return path.ends_with('/') ? std::move(path) : path + '/';
}

std::string Absolute(const std::string& folder) {
  std::error_code error;
  return WithSlash(fs::absolute(folder, error).lexically_normal());
}

// A path's pattern, made absolute. The current folder's name is no pattern, so it is escaped.
std::string AsPattern(const std::string& path) {
  std::string here;
  for (const char c : Absolute("."))
    here.append(std::string_view("*?[\\").find(c) != std::string_view::npos ? "\\" : "")
        .push_back(c);
  return (fs::path(here) / path).lexically_normal();
}

// A package may have such a name too, as a subpackage `dist` of distributions does.
bool IsToolFolder(const std::string& absolute) {
  const std::string_view name = std::string_view(absolute).substr(absolute.rfind('/') + 1);
  if (name == "target") return access((absolute + "/CACHEDIR.TAG").c_str(), F_OK) == 0;  // Cargo's.
  return std::ranges::count(kToolFolders, name) > 0 &&
         access((absolute + "/__init__.py").c_str(), F_OK) != 0 &&
         access((absolute + "/__init__.pyi").c_str(), F_OK) != 0;
}

struct Listing {
  std::vector<std::pair<std::string, bool>> entries;  // Each name, and whether it is a folder.
  std::vector<std::string> linked_folders;
  bool has_rules = false;
  bool is_environment = false;
};

// A link to a folder is never followed, so no loop can arise. A broken link is kept, to be
// reported.
absl::StatusOr<Listing> List(const std::string& path, const FileSearch& search) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (folder == nullptr) return FileError("list", path);
  Listing listing;
  while (const dirent* entry = (errno = 0, readdir(folder.get()))) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    listing.has_rules =
        listing.has_rules || name == ".git" || name == ".gitignore" || name == ".ignore";
    listing.is_environment = listing.is_environment || name == "pyvenv.cfg" || name == "conda-meta";
    struct stat info = {};
    int type = entry->d_type;
    if (type == DT_UNKNOWN &&
        fstatat(dirfd(folder.get()), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0)
      type = IFTODT(info.st_mode);
    const bool is_source = name.ends_with(".py") || name.ends_with(".pyi") ||
                           (search.notebooks && name.ends_with(".ipynb")) ||
                           (search.rust && name.ends_with(".rs"));
    if (type == DT_LNK) {
      const bool broken = fstatat(dirfd(folder.get()), entry->d_name, &info, 0) != 0;
      if (broken || S_ISREG(info.st_mode)) type = DT_REG;
      if (!broken && S_ISDIR(info.st_mode)) listing.linked_folders.emplace_back(name);
    }
    if (type == DT_DIR || (is_source && type == DT_REG))
      listing.entries.emplace_back(name, type == DT_DIR);
  }
  if (errno != 0) return FileError("list", path);
  return listing;
}

}  // namespace

FileFinder::FileFinder(const FileSearch& search) : search_(search), excludes_("/") {
  for (const std::string& pattern : search.excludes) {
    // A pattern with a slash inside is a path, from here or from the root.
    const size_t sign = pattern.starts_with('!') ? 1 : 0;
    const bool is_path = pattern.find('/') + 1 < pattern.size() &&
                         pattern.find('/') != std::string::npos && !pattern.starts_with("**/");
    excludes_.Add(is_path ? pattern.substr(0, sign) + AsPattern(pattern.substr(sign)) : pattern);
  }
  for (size_t root = search.paths.size(); root-- > 0;) {
    std::error_code error;
    Entry& entry =
        stack_.emplace_back(search.paths[root], fs::is_directory(search.paths[root], error), root);
    if (!entry.is_folder) continue;
    entry.absolute = Absolute(entry.path);
    for (size_t slash = 0; !search.no_ignore && slash + 1 < entry.absolute.size();
         slash = entry.absolute.find('/', slash + 1))
      entry.outer = Enter(entry.absolute.substr(0, slash + 1), Position::kAbove, entry.outer);
  }
}

std::shared_ptr<const FileFinder::Layer> FileFinder::Enter(
    const std::string& absolute, Position position, std::shared_ptr<const Layer> outer) const {
  const bool is_repository = access((absolute + ".git").c_str(), F_OK) == 0;
  const bool in_repository = is_repository || (outer != nullptr && outer->in_repository);
  Layer layer = {std::move(outer),      IgnoreRules(absolute), nullptr,
                 IgnoreRules(absolute), in_repository,         is_repository};
  layer.plain.AddFile(absolute + ".ignore");
  layer.reincludes = layer.plain.has_negation() ||
                     (layer.outer != nullptr ? layer.outer->reincludes : excludes_.has_negation());
  if (is_repository) layer.git.AddFile(absolute + ".git/info/exclude");
  if (in_repository) layer.git.AddFile(absolute + ".gitignore");
  if (in_repository && !layer.reincludes && position != Position::kAbove) {
    if (!is_repository && position == Position::kBelow) {
      layer.ignored_by_git = layer.outer->ignored_by_git;
    } else if (std::optional<std::set<std::string>> paths = PathsIgnoredByGit(absolute)) {
      layer.ignored_by_git = std::make_shared<const std::set<std::string>>(*std::move(paths));
    }
  }
  return std::make_shared<const Layer>(std::move(layer));
}

const char* FileFinder::ReasonToSkip(const std::string& absolute, bool is_folder,
                                     const Layer* layer) const {
  static constexpr char kByGit[] = "git ignores it";
  if (const std::optional<bool> excluded = excludes_.Ignores(absolute, is_folder))
    return *excluded ? "--exclude matches it" : nullptr;
  if (search_.no_ignore) return nullptr;
  if (is_folder && IsToolFolder(absolute)) return "it is a tool's folder";
  // The nearest file decides, and any .ignore outranks every .gitignore.
  for (const Layer* at = layer; at != nullptr; at = at->outer.get()) {
    if (const std::optional<bool> ignored = at->plain.Ignores(absolute, is_folder))
      return *ignored ? "an .ignore file lists it" : nullptr;
  }
  if (layer != nullptr && layer->ignored_by_git != nullptr)
    return layer->ignored_by_git->contains(absolute) ? kByGit : nullptr;
  for (const Layer* at = layer; at != nullptr; at = at->is_repository ? nullptr : at->outer.get()) {
    if (const std::optional<bool> ignored = at->git.Ignores(absolute, is_folder))
      return *ignored ? kByGit : nullptr;
  }
  return nullptr;
}

void FileFinder::PassOver(const std::string& path, bool is_folder, const char* reason) {
  // Nearly every project has these, and they hold no source.
  if (is_folder && (path.ends_with("/.git") || path.ends_with("/__pycache__") ||
                    (path.ends_with("_cache") && IsToolFolder(path))))
    return;
  passed_over_.push_back({is_folder ? WithSlash(path) : path, reason});
}

absl::Status FileFinder::Expand(const Entry& folder) {
  ASSIGN_OR_RETURN(Listing listing, List(folder.path, search_));
  const bool is_named = folder.path == search_.paths[folder.root];
  if (listing.is_environment && !search_.no_ignore && !is_named) {
    PassOver(folder.path, true, "it is an environment");
    return absl::OkStatus();
  }
  std::shared_ptr<const Layer> layer = folder.outer;
  if ((listing.has_rules || is_named) && !search_.no_ignore)
    layer = Enter(folder.absolute, is_named ? Position::kNamed : Position::kBelow, layer);
  const std::string prefix = WithSlash(folder.path);
  for (const std::string& name : listing.linked_folders)
    PassOver(prefix + name, true, "it is a link to a folder");
  std::ranges::sort(listing.entries, std::greater());
  for (const auto& [name, is_folder] : listing.entries) {
    const std::string absolute = folder.absolute + name;
    if (const char* reason = ReasonToSkip(absolute, is_folder, layer.get())) {
      PassOver(prefix + name, is_folder, reason);
    } else {
      stack_.push_back(
          {prefix + name, is_folder, folder.root, is_folder ? absolute + '/' : "", layer});
    }
  }
  return absl::OkStatus();
}

std::optional<FoundFile> FileFinder::Next() {
  while (!stack_.empty()) {
    Entry entry = std::move(stack_.back());
    stack_.pop_back();
    absl::Status status = entry.is_folder ? Expand(entry) : absl::OkStatus();
    if (!entry.is_folder || !status.ok())
      return FoundFile{std::move(entry.path), entry.root, std::move(status)};
  }
  std::ranges::sort(passed_over_, {}, &PassedOver::path);
  if (search_.on_passed_over && !passed_over_.empty())
    search_.on_passed_over(std::exchange(passed_over_, {}));
  return std::nullopt;
}

}  // namespace tercet::files
