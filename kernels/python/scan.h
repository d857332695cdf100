// The lexer's inner loops. Each stops at the NUL that follows the text; the
// vector forms read only below `end`.

#ifndef TERCET_KERNELS_PYTHON_SCAN_H_
#define TERCET_KERNELS_PYTHON_SCAN_H_

#include <cstdint>

#include "kernels/host_device.h"

// SSE2 is part of x86-64, so these loops inline with no dispatch.
#if defined(__SSE2__) && !defined(__CUDACC__)
#define TERCET_SCAN_SSE2 1
#include <emmintrin.h>
#endif

namespace tercet::python {

TERCET_HD constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
TERCET_HD constexpr char Lower(char c) { return static_cast<char>(c | 0x20); }
TERCET_HD constexpr bool IsNonAscii(char c) { return (c & 0x80) != 0; }
TERCET_HD constexpr bool IsNameStart(char c) {
  return (Lower(c) >= 'a' && Lower(c) <= 'z') || c == '_' || IsNonAscii(c);
}
TERCET_HD constexpr bool IsNamePart(char c) { return IsNameStart(c) || IsDigit(c); }

#ifdef TERCET_SCAN_SSE2
inline __m128i Load16(const char* p) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(p));
}
inline __m128i Equal(__m128i v, char c) { return _mm_cmpeq_epi8(v, _mm_set1_epi8(c)); }
inline __m128i Between(__m128i v, char low, char high) {
  return _mm_and_si128(_mm_cmpgt_epi8(v, _mm_set1_epi8(static_cast<char>(low - 1))),
                       _mm_cmplt_epi8(v, _mm_set1_epi8(static_cast<char>(high + 1))));
}
#endif

// Returns the first of `a`, `b` and `c`, or `end`.
TERCET_HD inline const char* FindAny(const char* p, const char* end, char a, char b, char c) {
#ifdef TERCET_SCAN_SSE2
  for (; end - p >= 16; p += 16) {
    const __m128i v = Load16(p);
    const int hits =
        _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(Equal(v, a), Equal(v, b)), Equal(v, c)));
    if (hits != 0) return p + __builtin_ctz(hits);
  }
#endif
  while (p < end && *p != a && *p != b && *p != c) ++p;
  return p;
}

TERCET_HD inline const char* FindLineEnd(const char* p, const char* end) {
  return FindAny(p, end, '\n', '\n', '\n');
}

template <typename Visit>
void ForEachNewline(const char* p, const char* end, Visit visit) {
#ifdef TERCET_SCAN_SSE2
  for (; end - p >= 64; p += 64) {
    uint64_t hits = 0;
    for (int i = 0; i < 64; i += 16)
      hits |= static_cast<uint64_t>(_mm_movemask_epi8(Equal(Load16(p + i), '\n'))) << i;
    for (; hits != 0; hits &= hits - 1) visit(p + __builtin_ctzll(hits));
  }
#endif
  for (; p < end; ++p) {
    if (*p == '\n') visit(p);
  }
}

TERCET_HD inline const char* SkipSpaces(const char* p, [[maybe_unused]] const char* end) {
#ifdef TERCET_SCAN_SSE2
  for (; end - p >= 16; p += 16) {
    const int others = _mm_movemask_epi8(Equal(Load16(p), ' ')) ^ 0xffff;
    if (others != 0) return p + __builtin_ctz(others);
  }
#endif
  while (*p == ' ') ++p;
  return p;
}

// Skips ASCII letters, digits and underscores.
TERCET_HD inline const char* SkipAsciiName(const char* p, [[maybe_unused]] const char* end) {
#ifdef TERCET_SCAN_SSE2
  for (; end - p >= 16; p += 16) {
    const __m128i v = Load16(p);
    const __m128i letters = Between(_mm_or_si128(v, _mm_set1_epi8(0x20)), 'a', 'z');
    const __m128i parts = _mm_or_si128(_mm_or_si128(letters, Between(v, '0', '9')), Equal(v, '_'));
    const int others = _mm_movemask_epi8(parts) ^ 0xffff;
    if (others != 0) return p + __builtin_ctz(others);
  }
#endif
  while (IsNamePart(*p) && !IsNonAscii(*p)) ++p;
  return p;
}

// Whether the text at `p` begins with `word`.
TERCET_HD constexpr bool StartsWith(const char* p, const char* word) {
  for (; *word != '\0'; ++p, ++word) {
    if (*p != *word) return false;
  }
  return true;
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_SCAN_H_
