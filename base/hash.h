// A fast hash that is the same on every machine and in every release, so it can be stored.

#ifndef TERCET_BASE_HASH_H_
#define TERCET_BASE_HASH_H_

#include <xxhash.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace tercet {

inline uint64_t Hash(std::string_view bytes, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

inline std::string HashText(uint64_t hash) {
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

}  // namespace tercet

#endif  // TERCET_BASE_HASH_H_
