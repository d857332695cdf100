// Finds the Python files under some paths, as ruff does.

#ifndef TERCET_CLIENT_LIB_FILES_FILE_FINDER_H_
#define TERCET_CLIENT_LIB_FILES_FILE_FINDER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/lib/files/ignore_rules.h"

namespace tercet::files {

struct FileSearch {
  std::vector<std::string> paths;  // A path that is named here is never skipped.
  std::vector<std::string> excludes;
  bool no_ignore = false;  // Only `excludes` count.
  bool notebooks = true;
};

struct FoundFile {
  std::string path;
  size_t root;          // Which of the paths it is under.
  absl::Status status;  // Of a folder that cannot be listed.
};

// Gives files in order of name within each folder, and lists a folder only on reaching it.
class FileFinder {
 public:
  explicit FileFinder(const FileSearch& search);

  std::optional<FoundFile> Next();

 private:
  // What is ignored in a folder, with a link to the rules of the folders above it.
  struct Layer {
    std::shared_ptr<const Layer> outer;
    IgnoreRules plain;  // From .ignore, which counts outside a repository too.
    // Git's answer for this folder or one above it. If it is null, `git` has the rules instead.
    std::shared_ptr<const std::set<std::string>> ignored_by_git;
    IgnoreRules git;
    bool in_repository;
    bool is_repository;
    // A "!" pattern can bring back part of what git ignores, and git's answer is too coarse for
    // that.
    bool reincludes = false;
  };
  // Where a folder is, seen from the path that is searched.
  enum class Position : uint8_t { kAbove, kNamed, kBelow };
  struct Entry {
    std::string path;
    bool is_folder;
    size_t root;
    std::string absolute;  // A folder's, with a final slash.
    std::shared_ptr<const Layer> outer;
  };

  absl::Status Expand(const Entry& folder);
  std::shared_ptr<const Layer> Enter(const std::string& absolute, Position position,
                                     std::shared_ptr<const Layer> outer) const;
  bool Skips(const std::string& absolute, bool is_folder, const Layer* layer) const;

  const FileSearch& search_;
  IgnoreRules excludes_;
  std::vector<Entry> stack_;
};

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_FILE_FINDER_H_
