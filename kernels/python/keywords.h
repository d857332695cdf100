// Tells keywords from names, with one multiplication and one comparison.

#ifndef TERCET_KERNELS_PYTHON_KEYWORDS_H_
#define TERCET_KERNELS_PYTHON_KEYWORDS_H_

#include <cstdint>
#include <cstring>

#include "kernels/host_device.h"
#include "kernels/python/token.h"

namespace tercet::python {

// A perfect hash of the keywords, each packed into a little-endian word.
struct KeywordTable {
  // Any odd number will do that gives each keyword its own slot. `perfect` checks this one.
  static constexpr uint64_t kMultiplier = 0x2aa3300b2b711343;
  TERCET_HD static constexpr int Slot(uint64_t word) {
    return static_cast<int>((word * kMultiplier) >> 57);
  }

  TERCET_HD constexpr KeywordTable() {
    // In the order of TokenKind.
    const char* next =
        "False None True and as assert async await break class continue def del elif else except "
        "finally for from global if import in is lambda nonlocal not or pass raise return try "
        "while with yield ";
    for (int kind = static_cast<int>(TokenKind::kFalse); *next != '\0'; ++kind, ++next) {
      uint64_t word = 0;
      for (int shift = 0; *next != ' '; shift += 8) word |= static_cast<uint64_t>(*next++) << shift;
      perfect = perfect && words[Slot(word)] == 0;
      words[Slot(word)] = word;
      kinds[Slot(word)] = static_cast<TokenKind>(kind);
    }
  }

  uint64_t words[128] = {};
  TokenKind kinds[128] = {};
  bool perfect = true;
};
static_assert(KeywordTable().perfect);

// The kind of the name [p, p + length), in a text that ends at `end`.
TERCET_HD inline TokenKind NameKind(const char* p, int64_t length, const char* end) {
  static constexpr KeywordTable kTable;
  uint64_t word = 0;
  if (end - p >= 8) {
    memcpy(&word, p, 8);
    word &= ~uint64_t{0} >> (length < 8 ? 64 - 8 * length : 0);
  } else {
    memcpy(&word, p, length);
  }
  const int slot = KeywordTable::Slot(word);
  return kTable.words[slot] == word && length <= 8 ? kTable.kinds[slot] : TokenKind::kName;
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_KEYWORDS_H_
