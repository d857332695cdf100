#include "engine/indexing/checkouts.h"

#include "base/indexed_items.h"
#include "base/path_text.h"

namespace tercet::indexing {

void Checkouts::Add(std::string_view folder, const std::string& repository) {
  repositories_.emplace(WithoutFinalSlash(folder), repository);
  folders_.emplace(repository, WithoutFinalSlash(folder));
}

FileLocation Checkouts::Locate(std::string_view path) const {
  FileLocation location = {std::string(path), std::string(path)};
  for (std::string_view folder = path;; folder = folder.substr(0, folder.rfind('/'))) {
    if (const auto found = repositories_.find(folder); found != repositories_.end()) {
      const std::string_view below = path.substr(folder.size());
      location.relative_path = below.substr(below.empty() ? 0 : 1);
      location.repository = found->second;
      if (!found->second.empty()) location.place = PlaceIn(found->second, below);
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
