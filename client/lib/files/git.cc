#include "client/lib/files/git.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/indexed_items.h"
#include "base/path_text.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cpp/local_server.h"

namespace tercet::files {
namespace {

// The standard output of a command that succeeds.
std::optional<std::string> OutputOf(std::vector<std::string> command, const std::string& input) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr,
                                 ArgumentVector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  char buffer[1 << 14];
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(ends[0], buffer, sizeof(buffer)))) > 0;)
    output.append(buffer, count);
  close(ends[0]);
  int status = -1;
  if (error == 0) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0 ? std::optional(output) : std::nullopt;
}

// `index` is another index file than the repository's, or empty.
std::optional<std::string> Git(const std::string& folder,
                               std::initializer_list<std::string> arguments,
                               const std::string& index = "",
                               const std::string& input = "/dev/null") {
  // The unset variables would point git at another repository. The two empty settings keep a
  // repository's own configuration from making git fetch, or run a program.
  std::vector<std::string> command = {"env",
                                      "-uGIT_DIR",
                                      "-uGIT_WORK_TREE",
                                      "-uGIT_INDEX_FILE",
                                      "-uGIT_COMMON_DIR",
                                      "GIT_ALLOW_PROTOCOL="};
  if (!index.empty()) command.push_back("GIT_INDEX_FILE=" + index);
  command.insert(command.end(), {"git", "-C", folder, "-c", "core.fsmonitor="});
  command.insert(command.end(), arguments);
  return OutputOf(std::move(command), input);
}

std::string GitLine(const std::string& folder, std::initializer_list<std::string> arguments) {
  const std::string output = Git(folder, arguments).value_or("");
  return output.substr(0, output.find('\n'));
}

// It drops what differs between the ways to reach one remote: the scheme, the user with any
// password, and the port. `url` is SCHEME://USER@HOST:PORT/PATH or USER@HOST:PATH.
std::string NameOfRemote(std::string_view url) {
  const size_t scheme = url.find("://");
  if (scheme != std::string_view::npos) url.remove_prefix(scheme + 3);
  url.remove_prefix(url.substr(0, url.find('/')).rfind('@') + 1);
  url = url.substr(0, url.find_first_of("?#"));
  const std::string_view host = url.substr(0, url.find_first_of(":/"));
  const size_t path =
      url.find_first_not_of(":/", url.find(scheme != std::string_view::npos ? '/' : ':'));
  const std::string name =
      WithoutFinalSlash(Cat(host, "/", url.substr(std::min(path, url.size()))));
  return absl::AsciiStrToLower(
      RepairUtf8(Utf8Prefix(ToStd(absl::StripSuffix(name, ".git")), 1000)));
}

}  // namespace

bool IsIgnoredByGit(const std::string& folder) {
  return Git(folder, {"check-ignore", "--quiet", "."}).has_value();
}

std::string RepositoryName(const std::string& top) {
  // A clone of a folder on this machine has that folder's name.
  constexpr int kMaxClones = 8;
  std::string folder = top;
  for (int i = 0; i < kMaxClones; ++i) {
    const std::string url = GitLine(folder, {"config", "--get", "remote.origin.url"});
    const std::string_view place = ToStd(absl::StripPrefix(url, "file://"));
    if (place.find(':') < place.find('/')) return NameOfRemote(place);
    const std::filesystem::path source = std::filesystem::path(folder) / place;
    if (url.empty() || (access((source / ".git").c_str(), F_OK) != 0 &&
                        access((source / "HEAD").c_str(), F_OK) != 0))
      break;
    folder = source;
  }
  const std::string commit =
      GitLine(folder, {"rev-list", "--max-parents=0", "--first-parent", "HEAD"});
  return commit.empty() ? "" : Cat(kCommitPrefix, commit.substr(0, 12));
}

absl::StatusOr<std::unique_ptr<Revision>> Revision::CheckOut(const std::string& revision,
                                                             const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path wanted = fs::weakly_canonical(fs::absolute(path, error), error);
  fs::path near = wanted;
  while (!fs::is_directory(near, error) && near.has_relative_path()) near = near.parent_path();
  std::optional<std::string> top = Git(near, {"rev-parse", "--show-toplevel"});
  if (!top)
    return Invalid(revision, " is no file or folder, and git finds no repository at ", path);
  top->pop_back();
  std::optional<std::string> tree =
      Git(*top, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{tree}"});
  if (!tree) return Invalid(revision, " is neither a file, a folder nor a revision of ", *top);
  tree->pop_back();

  std::string folder = fs::temp_directory_path(error) / "tercet-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return FileError("create", folder);
  std::unique_ptr<Revision> copy(new Revision(revision, folder));
  copy->tree_ = Cat(folder, "/tree/", fs::path(*top).filename().string(), "/");
  copy->path_ = (copy->tree_ / wanted.lexically_relative(*top)).lexically_normal();
  // A project's own settings name its modules, and so does the folder .git.
  fs::create_directories(copy->tree_ + ".git", error);
  const std::string index = folder + "/index";
  const std::optional<std::string> names =
      Git(*top, {"-c", "core.sparseCheckout=false", "read-tree", *tree}, index)
          ? Git(*top, {"ls-files", "-z", "*.py", "*.pyi", "*.pyx", "*pyproject.toml"}, index)
          : std::nullopt;
  if (names) RETURN_IF_ERROR(WriteFile(folder + "/names", *names));
  if (!names || !Git(*top, {"checkout-index", "--prefix=" + copy->tree_, "-z", "--stdin"}, index,
                     folder + "/names"))
    return absl::FailedPreconditionError(Cat("git cannot check out ", revision, " of ", *top));
  if (!fs::exists(copy->path_, error))
    return absl::NotFoundError(Cat("the revision ", revision, " has no Python at ", path,
                                   "; name its place there as REVISION:PATH"));
  return copy;
}

Revision::~Revision() {
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
}

std::string Revision::Shown(std::string_view file) const {
  return file.starts_with(tree_) ? Cat(name_, ":", file.substr(tree_.size())) : std::string(file);
}

std::optional<std::set<std::string>> PathsIgnoredByGit(const std::string& folder) {
  const std::optional<std::string> output =
      Git(folder, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  if (!output) return std::nullopt;
  std::set<std::string> paths;
  for (const absl::string_view name : absl::StrSplit(*output, '\0', absl::SkipEmpty())) {
    if (name == "./") return std::nullopt;
    paths.insert(Cat(folder, absl::StripSuffix(name, "/")));
  }
  return paths;
}

}  // namespace tercet::files
