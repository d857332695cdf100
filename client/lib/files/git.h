// Asks git what it ignores, so that its rules and settings apply exactly.

#ifndef TERCET_CLIENT_LIB_FILES_GIT_H_
#define TERCET_CLIENT_LIB_FILES_GIT_H_

#include <optional>
#include <set>
#include <string>

namespace tercet::files {

// The files and folders under `folder` that git ignores, as absolute paths with no final slash.
// `folder` is absolute, and ends in one. Returns nothing if git is not installed, if it refuses the
// repository, or if it ignores `folder` itself.
std::optional<std::set<std::string>> PathsIgnoredByGit(const std::string& folder);

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_GIT_H_
