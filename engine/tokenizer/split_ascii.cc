#include "engine/tokenizer/split_ascii.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/tokenizer/characters.h"

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/tokenizer/split_ascii.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::tokenizer::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<int8_t, kAsciiBlock>;

// A bit for each byte of a block.
struct Masks {
  uint64_t letters = 0;
  uint64_t digits = 0;
  uint64_t spaces = 0;  // Any whitespace.
  uint64_t blanks = 0;  // Just ' '.
  uint64_t quotes = 0;
  uint64_t odd = 0;  // Other control characters, and what is not ASCII.
};

HWY_INLINE uint64_t Between(hn::Vec<Bytes> x, int8_t before, int8_t after) {
  const Bytes d;
  uint64_t bits = 0;
  hn::StoreMaskBits(d, hn::And(hn::Gt(x, hn::Set(d, before)), hn::Lt(x, hn::Set(d, after))),
                    reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

HWY_INLINE Masks Classify(const char* bytes) {
  const Bytes d;
  Masks masks;
  uint64_t printable = 0;
  for (size_t at = 0; at < kAsciiBlock; at += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, reinterpret_cast<const int8_t*>(bytes) + at);
    masks.letters |= Between(hn::Or(x, hn::Set(d, 32)), 'a' - 1, 'z' + 1) << at;
    masks.digits |= Between(x, '0' - 1, '9' + 1) << at;
    masks.spaces |= Between(x, '\t' - 1, '\r' + 1) << at;
    masks.blanks |= Between(x, ' ' - 1, ' ' + 1) << at;
    masks.quotes |= Between(x, '\'' - 1, '\'' + 1) << at;
    printable |= Between(x, ' ' - 1, 0x7F) << at;
  }
  masks.odd = ~(printable | masks.spaces);
  masks.spaces |= masks.blanks;
  return masks;
}

// The first and the one-past-last bytes of words. A start with no end is of an unfinished word.
struct Edges {
  uint64_t starts;
  uint64_t ends;
};

// `inside` marks the bytes to consider. Unless they are the text's `last`, the next byte could
// extend a word.
HWY_INLINE Edges BertEdges(const Masks& m, uint64_t inside, bool last) {
  const uint64_t words = (m.letters | m.digits) & inside;
  const uint64_t signs = ~(words | m.spaces) & inside;
  const uint64_t ends = (words << 1 & ~words) | signs << 1;
  return {(words & ~(words << 1)) | signs, last ? ends : ends & inside};
}

HWY_INLINE Edges Gpt2Edges(const Masks& m, uint64_t inside, bool last, std::string_view text) {
  uint64_t starts =
      (m.letters ^ m.letters << 1) | (m.digits ^ m.digits << 1) | (m.spaces ^ m.spaces << 1);
  starts &= ~(m.blanks << 1 & ~m.spaces);
  starts = (starts | (m.spaces & (~m.spaces & inside) >> 1) | 1) & inside;
  uint64_t ends = (starts & ~uint64_t{1}) | (last ? inside + 1 : 0);
  // A contraction is left to the caller.
  for (uint64_t quotes = starts & m.quotes & m.letters >> 1; quotes != 0; quotes &= quotes - 1) {
    const int quote = std::countr_zero(quotes);
    if (Contraction(text.substr(quote), false) > 0) ends &= (uint64_t{2} << quote) - 1;
  }
  return {starts, ends};
}

AsciiWords SplitBlocks(const TextView& view, size_t at, bool gpt2, std::span<Span> out) {
  size_t count = 0;
  for (size_t step = 1; step > 0 && at < view.text.size() && count + kAsciiBlock < out.size();
       at += step) {
    const std::string_view rest = {view.text.data() + at, view.text.size() - at};
    char padded[kAsciiBlock];
    const bool readable = view.limit - rest.data() >= static_cast<ptrdiff_t>(kAsciiBlock);
    if (!readable) std::memcpy(std::memset(padded, 0, kAsciiBlock), rest.data(), rest.size());
    const Masks masks = Classify(readable ? rest.data() : padded);
    const size_t size =
        std::min<size_t>(rest.size(), std::countr_zero(masks.odd | uint64_t{1} << 63));
    const uint64_t inside = (uint64_t{1} << size) - 1;
    const bool last = size == rest.size();
    auto [starts, ends] =
        gpt2 ? Gpt2Edges(masks, inside, last, rest) : BertEdges(masks, inside, last);
    const auto base = static_cast<uint32_t>(at);
    for (; ends != 0; starts &= starts - 1, ends &= ends - 1)
      out[count++] = {base + __builtin_ctzll(starts), base + __builtin_ctzll(ends)};
    step = starts != 0 ? __builtin_ctzll(starts) : size;
  }
  return {count, at};
}

}  // namespace tercet::tokenizer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::tokenizer {

HWY_EXPORT(SplitBlocks);
AsciiWords SplitAscii(const TextView& view, size_t at, bool gpt2, std::span<Span> out) {
  return HWY_DYNAMIC_DISPATCH(SplitBlocks)(view, at, gpt2, out);
}

}  // namespace tercet::tokenizer
#endif
