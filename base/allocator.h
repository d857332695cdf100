// Tuning of the C library's allocator.

#ifndef TERCET_BASE_ALLOCATOR_H_
#define TERCET_BASE_ALLOCATOR_H_

#include <malloc.h>

namespace tercet {

// Messages come and go by the megabyte, and fresh pages cost more than parsing what is on them.
inline void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

}  // namespace tercet

#endif  // TERCET_BASE_ALLOCATOR_H_
