// The arrays of .npy, .npz and safetensors files. Only their headers are read here.

#ifndef TERCET_CLIENT_LIB_COMPARE_ARRAYS_H_
#define TERCET_CLIENT_LIB_COMPARE_ARRAYS_H_

#include <memory>
#include <string>
#include <vector>

#include "base/npy.h"
#include "client/lib/compare/byte_source.h"

namespace tercet::compare {

struct StoredArray {
  std::string name;  // Empty for that of a .npy file.
  NpyHeader layout;
  std::shared_ptr<ByteSource> bytes;
  // Why an array cannot be read as numbers, as with text or float8. Its `layout` is then that
  // of all of its bytes, which can still show that two are the same.
  absl::Status unreadable;
};

absl::StatusOr<std::vector<StoredArray>> ReadNpy(std::shared_ptr<File> file);
absl::StatusOr<std::vector<StoredArray>> ReadNpz(const File& file);
absl::StatusOr<std::vector<StoredArray>> ReadSafetensors(const std::shared_ptr<File>& file);

absl::Status PickleRefusal();

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_ARRAYS_H_
