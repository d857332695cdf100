// The bytes of a file, or of a member of a zip archive.

#ifndef TERCET_CLIENT_LIB_COMPARE_BYTE_SOURCE_H_
#define TERCET_CLIENT_LIB_COMPARE_BYTE_SOURCE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"

namespace tercet::compare {

// For one thread at a time.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  virtual uint64_t size() const = 0;
  virtual absl::Status ReadAt(uint64_t offset, char* out, size_t bytes) = 0;
  // Call it before reading in any other order than from start to end.
  virtual absl::Status AllowSeeking() { return absl::OkStatus(); }
  // Frees what reading has needed. It can still be read again.
  virtual void Rest() {}

  // Up to that many of its first bytes.
  absl::StatusOr<std::string> Start(size_t most);
};

// A pipe, or "-" for standard input, is copied to a temporary file.
absl::StatusOr<std::shared_ptr<File>> OpenSeekable(const std::string& path);

std::shared_ptr<ByteSource> WholeFile(std::shared_ptr<File> file);

struct ZipMember {
  std::string name;
  std::shared_ptr<ByteSource> bytes;  // Reading it to its end checks its CRC.
};

absl::StatusOr<std::vector<ZipMember>> OpenZip(const File& file);

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_BYTE_SOURCE_H_
