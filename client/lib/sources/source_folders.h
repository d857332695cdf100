// Reads where a project keeps its packages.

#ifndef TERCET_CLIENT_LIB_SOURCES_SOURCE_FOLDERS_H_
#define TERCET_CLIENT_LIB_SOURCES_SOURCE_FOLDERS_H_

#include <filesystem>
#include <set>

namespace tercet::sources {

// The folders that the pyproject.toml in `project` has its build put on sys.path. Empty if it has
// no such file, or that cannot be read.
std::set<std::filesystem::path> SourceFolders(const std::filesystem::path& project);

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_SOURCE_FOLDERS_H_
