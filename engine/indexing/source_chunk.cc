#include "engine/indexing/source_chunk.h"

#include <algorithm>
#include <utility>

#include "base/checkpoint.h"
#include "base/utf8.h"
#include "engine/python/chunks/chunks.h"

namespace tercet::indexing {
namespace {

constexpr std::string_view kWhitespace = " \t\f\n";

// As much of the text's start as fits a chunk. It ends at a blank line if it can, or else a line's
// end.
std::string_view FirstPiece(std::string_view text) {
  const std::string_view most = Utf8Prefix(text, python::kDefaultChunkBytes);
  if (most.size() == text.size()) return text;
  const size_t blank_line = most.rfind("\n\n");
  const bool is_late = blank_line != std::string_view::npos && blank_line > most.size() / 2;
  return most.substr(0, is_late ? blank_line : most.rfind('\n'));
}

}  // namespace

int LineCutter::LineAt(size_t offset) {
  line_ += static_cast<int>(std::count(&text_[counted_], &text_[offset], '\n'));
  counted_ = offset;
  return line_;
}

void LineCutter::CutTo(size_t end, SourceChunk model) {
  while (at_ < end) {
    std::string_view rest = text_.substr(at_, end - at_);
    const size_t first = rest.find_first_not_of(kWhitespace);
    if (first == std::string_view::npos) break;
    // A chunk keeps its first line's indentation, within reason.
    const size_t indent = std::min<size_t>(first - (rest.rfind('\n', first) + 1), 200);
    at_ += first - indent;
    const std::string_view piece = FirstPiece(rest.substr(first - indent));
    Checkpoint(std::ssize(piece));
    model.text = piece.substr(0, piece.find_last_not_of(kWhitespace) + 1);
    model.line = LineAt(at_);
    model.end_line = LineAt(at_ + model.text.size() - 1);
    chunks_.push_back(model);
    model.continues = !model.is_filler;
    at_ += piece.size();
  }
  at_ = std::max(at_, end);
}

}  // namespace tercet::indexing
