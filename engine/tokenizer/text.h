// Text as a tokenizer's steps rewrite it, with a map from each byte back to the original.

#ifndef TERCET_ENGINE_TOKENIZER_TEXT_H_
#define TERCET_ENGINE_TOKENIZER_TEXT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/checkpoint.h"

namespace tercet::tokenizer {

// Longer runs of bytes or tokens are handled in parts, with a Checkpoint between them.
inline constexpr size_t kLongRun = 1 << 20;

// A range of bytes.
struct Span {
  uint32_t begin;
  uint32_t end;
};

// A stretch of valid UTF-8.
struct TextView {
  TextView Sub(size_t begin, size_t end) const {
    return {{text.data() + begin, end - begin},
            origins != nullptr ? origins + begin : nullptr,
            limit,
            first && begin == 0};
  }
  // The original range that a non-empty range came from.
  Span Origin(size_t begin, size_t end) const {
    return {origins[begin].begin, origins[end - 1].end};
  }

  std::string_view text;
  // For each byte, its range in the original text. Null if offsets are not wanted.
  const Span* origins;
  const char* limit;  // The end of the memory that may be read.
  bool first;         // The view starts where the original text does.
};

// Builds a changed copy of a view.
class Rewriter {
 public:
  void Start(const TextView& source) {
    source_ = source;
    text_.clear();
    origins_.clear();
    // So that the call is charged before the room is touched.
    text_.reserve(source.text.size() + kSlack);
    if (source.origins != nullptr) origins_.reserve(source.text.size());
    Checkpoint();
  }

  // Copies a range of the source. The caller may change the returned bytes in place.
  std::span<char> Keep(size_t begin, size_t end) {
    text_.append(source_.text, begin, end - begin);
    for (size_t at = begin; source_.origins != nullptr && at < end; at += kLongRun) {
      const size_t count = std::min(kLongRun, end - at);
      Checkpoint(static_cast<int64_t>(count / 64));
      origins_.insert(origins_.end(), source_.origins + at, source_.origins + at + count);
    }
    return std::span(text_).last(end - begin);
  }

  // Adds `text`, as made from a range of the source.
  void Put(std::string_view text, size_t begin, size_t end) {
    Checkpoint();
    text_ += text;
    if (source_.origins != nullptr) origins_.resize(text_.size(), source_.Origin(begin, end));
  }

  // Valid until the next Start.
  TextView Finish() {
    const size_t size = text_.size();
    text_.append(kSlack, '\0');
    return {{text_.data(), size},
            source_.origins != nullptr ? origins_.data() : nullptr,
            text_.data() + text_.size(),
            source_.first};
  }

 private:
  static constexpr size_t kSlack = 64;  // So that vectors can be loaded from anywhere in the text.

  TextView source_ = {};
  std::string text_;
  std::vector<Span> origins_;
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_TEXT_H_
