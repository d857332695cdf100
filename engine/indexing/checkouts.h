// Maps the paths of a caller's files to their places in repositories.

#ifndef TERCET_ENGINE_INDEXING_CHECKOUTS_H_
#define TERCET_ENGINE_INDEXING_CHECKOUTS_H_

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tercet::indexing {

// Where a file is: on the caller's disk, and in its repository.
struct FileLocation {
  // What its items' ids begin with.
  const std::string& key() const { return place.empty() ? path : place; }

  std::string path;
  std::string relative_path;  // From the top of its checkout, or else the same as `path`.
  std::string repository;     // This and the next are empty outside a repository.
  std::string place;
  bool is_repeat = false;  // It is in a second checkout of its repository, and so does not count.
};

// The caller's folders that hold repositories. tercet/v1/indexing.proto describes them.
class Checkouts {
 public:
  Checkouts() = default;
  // Each is a folder and its repository's name.
  explicit Checkouts(std::vector<std::pair<std::string, std::string>> given);

  // For a file or a folder. The innermost checkout that holds it counts.
  FileLocation Locate(std::string_view path) const;
  // The checkout of this repository that counts, or null.
  const std::string* FolderOf(std::string_view repository) const;

  // By folder, which has no final slash.
  using Names = std::map<std::string, std::string, std::less<>>;
  const Names& repositories() const { return repositories_; }

 private:
  Names repositories_;
  Names folders_;
};

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_CHECKOUTS_H_
