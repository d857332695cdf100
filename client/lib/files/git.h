// Asks git what it ignores, so that its rules and settings apply exactly, and for files as they
// once were.

#ifndef TERCET_CLIENT_LIB_FILES_GIT_H_
#define TERCET_CLIENT_LIB_FILES_GIT_H_

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace tercet::files {

// The files and folders under `folder` that git ignores, as absolute paths with no final slash.
// `folder` is absolute, and ends in one. Returns nothing if git is not installed, if it refuses the
// repository, or if it ignores `folder` itself.
std::optional<std::set<std::string>> PathsIgnoredByGit(const std::string& folder);

bool IsIgnoredByGit(const std::string& folder);

// A name that all clones of the repository at `top` share: its remote's host and path, such as
// "github.com/pallets/flask", or else one made of its first commit. Empty if it has neither.
std::string RepositoryName(const std::string& top);

// A revision's Python files, in a temporary folder that lasts as long as this does.
class Revision {
 public:
  // Of the repository that `path` is in. `path` need not exist any longer.
  static absl::StatusOr<std::unique_ptr<Revision>> CheckOut(const std::string& revision,
                                                            const std::string& path);
  Revision(const Revision&) = delete;
  Revision& operator=(const Revision&) = delete;
  ~Revision();

  // The copy of `path`.
  const std::string& path() const { return path_; }
  // Such as "v1:src/a.py" for a file of the copy.
  std::string Shown(std::string_view file) const;

 private:
  Revision(std::string name, std::string folder)
      : name_(std::move(name)), folder_(std::move(folder)) {}

  const std::string name_;
  const std::string folder_;
  std::string tree_;
  std::string path_;
};

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_GIT_H_
