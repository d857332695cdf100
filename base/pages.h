// Large arrays whose memory goes straight back to the system.

#ifndef TERCET_BASE_PAGES_H_
#define TERCET_BASE_PAGES_H_

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace tercet {

// An array that starts as zeros. It uses huge pages where it can, since it is scanned from end to
// end.
template <typename T>
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t count) {
    const size_t bytes = count * sizeof(T);
    void* data = nullptr;
    if (bytes < kLeastMapped) {
      data = ::operator new(bytes, kLine);
      std::uninitialized_fill_n(static_cast<T*>(data), count, T());
    } else {
      data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (data == MAP_FAILED) throw std::bad_alloc();
      madvise(data, bytes, MADV_HUGEPAGE);
    }
    data_ = {static_cast<T*>(data), Free{bytes}};
  }

  T* data() const { return data_.get(); }
  size_t bytes() const { return data_.get_deleter().bytes; }

 private:
  static constexpr size_t kLeastMapped = size_t{1} << 20;
  static constexpr std::align_val_t kLine{64};

  struct Free {
    void operator()(T* data) const {
      if (bytes < kLeastMapped) {
        ::operator delete(data, kLine);
      } else {
        munmap(data, bytes);
      }
    }
    size_t bytes;
  };

  std::unique_ptr<T, Free> data_{nullptr, Free{0}};
};

}  // namespace tercet

#endif  // TERCET_BASE_PAGES_H_
