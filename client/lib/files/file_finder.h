// Finds the Python files under some paths, as ruff does.

#ifndef TERCET_CLIENT_LIB_FILES_FILE_FINDER_H_
#define TERCET_CLIENT_LIB_FILES_FILE_FINDER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/lib/files/ignore_rules.h"

namespace tercet::files {

// A Python file, or a folder with a final slash, that was not looked at.
struct PassedOver {
  std::string path;
  const char* reason;
};

struct FileSearch {
  std::vector<std::string> paths;  // A path that is named here is never skipped.
  std::vector<std::string> excludes;
  bool no_ignore = false;  // Only `excludes` count.
  bool notebooks = true;
  bool rust = false;  // Finds .rs files too.
  // Called at the end, if anything was passed over.
  std::function<void(const std::vector<PassedOver>&)> on_passed_over = nullptr;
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
  // Null if it is not to be passed over.
  const char* ReasonToSkip(const std::string& absolute, bool is_folder, const Layer* layer) const;
  void PassOver(const std::string& path, bool is_folder, const char* reason);

  const FileSearch& search_;
  IgnoreRules excludes_;
  std::vector<Entry> stack_;
  std::vector<PassedOver> passed_over_;
};

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_FILE_FINDER_H_
