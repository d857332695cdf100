// Passes over ASCII quickly.

#ifndef TERCET_BASE_ASCII_H_
#define TERCET_BASE_ASCII_H_

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tercet {

// The end of the blocks of 32 bytes, from `at` on, that hold only ASCII.
inline size_t SkipAsciiBlocks(std::string_view text, size_t at) {
  for (uint64_t words[4]; at + sizeof(words) <= text.size(); at += sizeof(words)) {
    std::memcpy(words, text.data() + at, sizeof(words));
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  return at;
}

}  // namespace tercet

#endif  // TERCET_BASE_ASCII_H_
