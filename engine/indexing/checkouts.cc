#include "engine/indexing/checkouts.h"

#include "base/indexed_items.h"
#include "base/path_text.h"

namespace tercet::indexing {

Checkouts::Checkouts(std::vector<std::pair<std::string, std::string>> given) {
  for (auto& [folder, repository] : given) {
    folder = WithoutFinalSlash(folder);
    repositories_.emplace(folder, repository);
    std::string& first = folders_.try_emplace(repository, folder).first->second;
    if (IsWithin(first, folder)) first = folder;
  }
  // A repository that is a submodule twice may be so at two versions. The second is then plain
  // files.
  for (const auto& [folder, repository] : given) {
    if (folders_[repository] == folder || repository.empty()) continue;
    const std::string outer = Locate(folder.substr(0, folder.rfind('/'))).repository;
    if (!outer.empty() && outer != repository) repositories_.erase(folder);
  }
}

FileLocation Checkouts::Locate(std::string_view path) const {
  FileLocation location = {std::string(path), std::string(path)};
  for (std::string_view folder = path;; folder = folder.substr(0, folder.rfind('/'))) {
    if (const auto found = repositories_.find(folder); found != repositories_.end()) {
      const std::string_view below = path.substr(folder.size());
      location.relative_path = below.substr(below.empty() ? 0 : 1);
      location.repository = found->second;
      if (found->second.empty()) return location;
      location.place = PlaceIn(found->second, below);
      location.is_repeat = *FolderOf(found->second) != folder;
      return location;
    }
    if (folder.find('/') == std::string_view::npos) return location;
  }
}

const std::string* Checkouts::FolderOf(std::string_view repository) const {
  const auto found = folders_.find(repository);
  return found != folders_.end() ? &found->second : nullptr;
}

}  // namespace tercet::indexing
