#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/status.h"

namespace tercet {

absl::Status FileError(std::string_view action, std::string_view path) {
  const int code = errno;
  return {code == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition,
          Cat("cannot ", action, " ", path, ": ", std::generic_category().message(code))};
}

absl::StatusOr<File> File::Open(const std::string& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return FileError((flags & O_CREAT) != 0 ? "write" : "read", path);
  return File(descriptor, path);
}

File::File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

uint64_t File::size() const {
  struct stat info = {};
  return fstat(descriptor_, &info) == 0 && S_ISREG(info.st_mode) ? info.st_size : 0;
}

absl::Status File::ReadAt(uint64_t offset, void* out, size_t bytes) const {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = pread(descriptor_, static_cast<char*>(out) + done, bytes - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) return absl::DataLossError(Cat(path_, " ends too soon"));
    if (count < 0 && errno != EINTR) return FileError("read", path_);
    if (count > 0) done += count;
  }
  return absl::OkStatus();
}

absl::Status File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return FileError("write", path_);
    if (count > 0) bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> File::ReadAll(uint64_t expected_size) const {
  std::string data(expected_size + 1, '\0');
  for (size_t done = 0;;) {
    if (done == data.size()) data.resize(2 * done + 4096);
    const ssize_t count = read(descriptor_, data.data() + done, data.size() - done);
    if (count < 0 && errno != EINTR) return FileError("read", path_);
    if (count > 0) done += count;
    // A regular file that gave less than was asked for has ended.
    if (count == 0 || (done == expected_size && done > 0)) {
      data.resize(done);
      return data;
    }
  }
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.ReadAll(file.size());
}

absl::Status WriteFile(const std::string& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::create_directories(fs::path(path).parent_path(), error);
  const fs::file_status old = fs::symlink_status(path, error);
  const std::string draft =
      fs::exists(old) && !fs::is_regular_file(old) ? path : Cat(path, ".", getpid(), ".part");
  const absl::StatusOr<File> file = File::Open(draft, O_WRONLY | O_CREAT | O_TRUNC);
  if (file.ok() && file->Write(bytes).ok() &&
      (draft == path || rename(draft.c_str(), path.c_str()) == 0))
    return absl::OkStatus();
  const absl::Status failure = FileError("write", path);
  if (draft != path) unlink(draft.c_str());
  return failure;
}

std::string GetEnv(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string ProgramFolder() {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
}

}  // namespace tercet
