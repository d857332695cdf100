// Parses one file on the host.

#ifndef TERCET_ENGINE_PYTHON_PARSER_H_
#define TERCET_ENGINE_PYTHON_PARSER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "base/checkpoint.h"
#include "engine/python/parsed_file.h"

namespace tercet::python {

// Keeps every offset within 32 bits, also after decoding has tripled the text.
inline constexpr size_t kMaxSourceBytes = size_t{256} << 20;

// Limits on each file.
struct Limits {
  size_t bytes = kMaxSourceBytes;
  uint32_t tokens = 64'000'000;
  uint32_t nodes = 64'000'000;

  // Returns RESOURCE_EXHAUSTED, naming the flag, if a count is over its limit.
  absl::Status Check(size_t byte_count, uint64_t token_count = 0, uint64_t node_count = 0) const;
};

// Reuses its arenas from file to file. For one thread at a time.
class Parser {
 public:
  // `source` must be decoded. It is moved from.
  absl::StatusOr<ParsedFile> Parse(Source& source, const Options& options, const Limits& limits);

 private:
  static constexpr size_t kKeptItems = 1 << 20;

  // Uninitialised memory, so that the pages a file does not need stay untouched.
  template <typename T>
  class Arena {
   public:
    // Returns room for `count` items. Earlier content may be lost.
    std::span<T> Take(size_t count) {
      if (count > capacity_) {
        Release();
        items_.reset(static_cast<T*>(std::malloc(count * sizeof(T))));
        if (items_ == nullptr) throw std::bad_alloc();
        capacity_ = count;
        CountAllocation(CountedBytes());
        Checkpoint();
      }
      return {items_.get(), count};
    }

    // Frees it if it is too large to keep for the next file.
    void Trim() {
      if (capacity_ > kKeptItems) Release();
    }

   private:
    // One that is kept is the worker's, and not the call's.
    int64_t CountedBytes() const { return capacity_ > kKeptItems ? capacity_ * sizeof(T) : 0; }

    void Release() {
      CountAllocation(-CountedBytes());
      items_.reset();
      capacity_ = 0;
    }

    std::unique_ptr<T, void (*)(void*)> items_{nullptr, std::free};
    size_t capacity_ = 0;
  };

  // Returns the error that CPython would report, if there is one.
  absl::StatusOr<std::optional<Problem>> Analyze(const LineTable& lines, const Limits& limits,
                                                 Analysis& analysis);
  absl::Status AnalyzeBroken(const LineTable& lines, const Problem& first, const Limits& limits,
                             Analysis& analysis);
  absl::StatusOr<ParsedFile> ParseInArenas(Source& source, const Options& options,
                                           const Limits& limits);
  absl::StatusOr<ParsedFile> ParseCells(Source& source, const Options& options,
                                        const Limits& limits);

  Arena<Token> tokens_;
  Arena<Node> nodes_;
};

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_PARSER_H_
