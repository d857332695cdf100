// Text as a tokenizer's steps rewrite it, with a map from each byte back to the original.

#ifndef TERCET_ENGINE_TOKENIZER_TEXT_H_
#define TERCET_ENGINE_TOKENIZER_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::tokenizer {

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
  }

  // Copies a range of the source. The caller may change the returned bytes in place.
  std::span<char> Keep(size_t begin, size_t end) {
    text_.append(source_.text, begin, end - begin);
    if (source_.origins != nullptr)
      origins_.insert(origins_.end(), source_.origins + begin, source_.origins + end);
    return std::span(text_).last(end - begin);
  }

  // Adds `text`, as made from a range of the source.
  void Put(std::string_view text, size_t begin, size_t end) {
    text_ += text;
    if (source_.origins != nullptr) origins_.resize(text_.size(), source_.Origin(begin, end));
  }

  // Valid until the next Start.
  TextView Finish() {
    constexpr size_t kSlack = 64;  // So that vectors can be loaded from anywhere in it.
    const size_t size = text_.size();
    text_.append(kSlack, '\0');
    return {{text_.data(), size},
            source_.origins != nullptr ? origins_.data() : nullptr,
            text_.data() + text_.size(),
            source_.first};
  }

 private:
  TextView source_ = {};
  std::string text_;
  std::vector<Span> origins_;
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_TEXT_H_
