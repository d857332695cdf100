// Writes and reads the file of a backup. docs/internals/formats.md has its format.

#ifndef TERCET_CLIENT_LIB_COLLECTIONS_BACKUP_FILE_H_
#define TERCET_CLIENT_LIB_COLLECTIONS_BACKUP_FILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/file.h"
#include "client/lib/collections/transfer.h"

namespace tercet::collections {

// Writes the parts that `give` passes to its argument. The file appears whole and on the disk, or
// else `path` is left as it was. It replaces only an earlier backup, or an empty file.
absl::Status WriteBackupFile(const std::string& path,
                             absl::FunctionRef<absl::Status(TakePart)> give);

class BackupFile {
 public:
  // Where a frame begins, and the checksum that comes before it.
  struct Position {
    uint64_t offset = 0;
    uint64_t checksum = 0;
  };
  struct Entry {
    v1::Collection description;
    Position start;
  };

  // Reads the whole file once, to check it.
  static absl::StatusOr<BackupFile> Open(const std::string& path);

  const std::vector<Entry>& entries() const { return entries_; }
  // Gives `take` the parts of one collection, which it checks again.
  absl::Status Read(const Entry& entry, TakePart take) const;

 private:
  BackupFile(File file, std::string path);

  absl::StatusOr<Position> ReadHeader() const;
  // Moves `at` past one frame. The last frame has no part.
  absl::StatusOr<std::optional<Part>> ReadFrame(Position& at) const;
  absl::StatusOr<std::string> ReadBytes(uint64_t offset, uint64_t count) const;
  absl::Status Damage(std::string_view what, uint64_t offset) const;

  File file_;
  std::string path_;
  std::vector<Entry> entries_;
};

}  // namespace tercet::collections

#endif  // TERCET_CLIENT_LIB_COLLECTIONS_BACKUP_FILE_H_
