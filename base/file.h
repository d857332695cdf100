// Files and the environment.

#ifndef TERCET_BASE_FILE_H_
#define TERCET_BASE_FILE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tercet {

// An error such as "cannot read PATH: No such file or directory", from errno.
absl::Status FileError(std::string_view action, std::string_view path);

// An open file.
class File {
 public:
  static absl::StatusOr<File> Open(const std::string& path, int flags);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  uint64_t size() const;
  absl::Status ReadAt(uint64_t offset, void* out, size_t bytes) const;
  absl::Status Write(std::string_view bytes) const;
  // Reads to the end. `expected_size` is what size() gave. The result has room for one more byte.
  absl::StatusOr<std::string> ReadAll(uint64_t expected_size) const;

 private:
  File(int descriptor, std::string path);

  int descriptor_;
  std::string path_;
};

// Reads a whole file or pipe. The result has room for one more byte.
absl::StatusOr<std::string> ReadFile(const std::string& path);

// Writes a file, creating its parent folders. A regular file is replaced whole, or not at all.
absl::Status WriteFile(const std::string& path, std::string_view bytes);

// The variable's value, or "" if it is not set.
std::string GetEnv(const char* name);

// The folder of the running program.
std::string ProgramFolder();

}  // namespace tercet

#endif  // TERCET_BASE_FILE_H_
