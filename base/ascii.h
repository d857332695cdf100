// Skips ASCII text quickly.

#ifndef TERCET_BASE_ASCII_H_
#define TERCET_BASE_ASCII_H_

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tercet {

// Skips 32-byte blocks of ASCII from `at` on, and returns the offset of the first other block.
inline size_t SkipAsciiBlocks(std::string_view text, size_t at) {
  for (uint64_t words[4]; at + sizeof(words) <= text.size(); at += sizeof(words)) {
    std::memcpy(words, text.data() + at, sizeof(words));
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  return at;
}

}  // namespace tercet

#endif  // TERCET_BASE_ASCII_H_
