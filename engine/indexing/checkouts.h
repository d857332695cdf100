// Maps the paths of a caller's files to their places in repositories.

#ifndef TERCET_ENGINE_INDEXING_CHECKOUTS_H_
#define TERCET_ENGINE_INDEXING_CHECKOUTS_H_

#include <map>
#include <string>
#include <string_view>

namespace tercet::indexing {

// Where a file is: on the caller's disk, and in its repository.
struct FileLocation {
  // What its items' ids begin with.
  const std::string& key() const { return place.empty() ? path : place; }

  std::string path;
  std::string relative_path;  // From the top of its checkout, or else the same as `path`.
  std::string repository;     // This and the next are empty outside a repository.
  std::string place;
};

// The caller's folders that hold repositories. tercet/v1/indexing.proto describes them.
class Checkouts {
 public:
  void Add(std::string_view folder, const std::string& repository);

  // For a file or a folder. The innermost checkout that holds it counts.
  FileLocation Locate(std::string_view path) const;
  // The first folder that was added with this repository, or null.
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
