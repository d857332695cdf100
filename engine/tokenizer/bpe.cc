// Byte-level BPE.

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/status.h"
#include "engine/tokenizer/characters.h"
#include "engine/tokenizer/word_model.h"

namespace tercet::tokenizer {
namespace {

// The vocabulary spells a printable byte as itself, and the others in order from U+0100.
std::string Spelling(int byte) {
  int code = byte;
  if (byte <= 0x20) code = 0x100 + byte;
  if (byte >= 0x7F && byte <= 0xA0) code = 0x121 + byte - 0x7F;
  if (byte == 0xAD) code = 0x143;
  std::string text;
  AppendUtf8(code, text);
  return text;
}

uint64_t PairOf(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

class Bpe : public WordModel {
 public:
  absl::Status Read(const Json& json, Vocabulary vocabulary) {
    Trie entries(std::move(vocabulary));
    if (json["unk_token"].present()) unknown_id_ = entries.Find(json["unk_token"].String());
    for (int byte = 0; byte < 256; ++byte) {
      byte_ids_[byte] = entries.Find(Spelling(byte));
      const bool in_utf8 = byte < 0xC0 || (byte >= 0xC2 && byte <= 0xF4);
      if (byte_ids_[byte] < 0 && in_utf8 &&
          (json["unk_token"].present() || json["byte_fallback"].Bool(false)))
        return absl::UnimplementedError("byte-level BPE with unknown bytes is not supported");
    }
    for (uint32_t rank = 0; const Json* merge : json["merges"].Elements()) {
      // Older files give "LEFT RIGHT", and newer ones a pair.
      const std::vector<const Json*> pair = merge->Elements();
      const std::string text =
          pair.size() == 2 ? pair[0]->String() + " " + pair[1]->String() : merge->String();
      const size_t space = pair.size() == 2 ? pair[0]->String().size() : text.find(' ');
      const std::string left = text.substr(0, space);
      const std::string right = space < text.size() ? text.substr(space + 1) : "";
      const int32_t ids[] = {entries.Find(left), entries.Find(right), entries.Find(left + right)};
      if (std::ranges::min(ids) < 0)
        return Invalid("the merge '", text, "' is not in the vocabulary");
      merges_[PairOf(ids[0], ids[1])] = {rank++, ids[2]};
    }
    if (json["ignore_merges"].Bool(false)) whole_words_ = std::move(entries);
    return absl::OkStatus();
  }

  // A long word is merged a window at a time, which keeps time linear and memory small. The result
  // is exact if each window begins with the token that the previous window found there, because a
  // sequence of tokens is a text's BPE exactly when each neighbouring pair is the BPE of its own
  // text.
  void Encode(std::string_view word, std::vector<Piece>& out) const override {
    if (const int32_t id = WholeWord(word); id >= 0)
      return out.push_back({id, static_cast<uint32_t>(word.size())});
    if (word.size() <= kShort) return MergeShort(word, out);
    const size_t first = out.size();
    for (size_t window = 2048; !EncodeInWindows(word, window, out); window *= 4) out.resize(first);
  }

 private:
  struct Merge {
    uint32_t rank;
    int32_t id;
  };
  struct Symbol {
    int32_t id;  // -1 once it has merged into the one before it.
    uint32_t end;
    uint32_t previous;
    uint32_t next;
    Merge merge;  // Its merge with the next symbol.
  };
  static constexpr uint32_t kNone = UINT32_MAX;
  static constexpr size_t kShort = 48;

  Merge MergeOf(int32_t left, int32_t right) const {
    const auto found = merges_.find(PairOf(left, right));
    return found != merges_.end() ? found->second : Merge{kNone, -1};
  }

  int32_t WholeWord(std::string_view word) const {
    if (!whole_words_) return -1;
    std::string spelled;
    for (const uint8_t byte : word) spelled += Spelling(byte);
    return whole_words_->Find(spelled);
  }

  bool EncodeInWindows(std::string_view word, size_t window, std::vector<Piece>& out) const {
    int32_t expected = -1;
    for (size_t at = 0;;) {
      const size_t first = out.size();
      MergeAll(word.substr(0, at + window), at, out);
      if (expected >= 0 && (out.size() == first || out[first].id != expected)) return false;
      if (at + window >= word.size()) return true;
      const auto cut = std::ranges::upper_bound(out, at + window * 7 / 8, {}, &Piece::end);
      if (cut == out.end() || cut - out.begin() <= static_cast<ptrdiff_t>(first)) return false;
      expected = cut->id;
      out.erase(cut, out.end());
      at = out.back().end;
    }
  }

  // Gives the same result as MergeAll. Up to kShort bytes, scanning all pairs is faster than a
  // heap.
  void MergeShort(std::string_view word, std::vector<Piece>& out) const {
    Piece pieces[kShort];
    uint64_t pairs[kShort];  // A merge's rank in the high bits, and its id in the low.
    size_t count = 0;
    for (uint32_t end = 0; const uint8_t byte : word) {
      pieces[count] = {byte_ids_[byte], ++end};
      count += byte_ids_[byte] >= 0 ? 1 : 0;
    }
    const auto look_up = [&](size_t i) {
      const Merge merge = MergeOf(pieces[i].id, pieces[i + 1].id);
      pairs[i] = PairOf(merge.rank, merge.id);
    };
    for (size_t i = 0; i + 1 < count; ++i) merges_.prefetch(PairOf(pieces[i].id, pieces[i + 1].id));
    for (size_t i = 0; i + 1 < count; ++i) look_up(i);
    while (count > 1) {
      uint64_t best = UINT64_MAX;
      for (size_t i = 0; i + 1 < count; ++i) best = std::min(best, PairOf(pairs[i] >> 32, i));
      if (best >> 32 == kNone) break;
      const auto at = static_cast<uint32_t>(best);
      pieces[at + 1].id = static_cast<int32_t>(pairs[at]);
      std::copy(pieces + at + 1, pieces + count, pieces + at);
      std::copy(pairs + at + 1, pairs + --count, pairs + at);
      if (at > 0) look_up(at - 1);
      if (at + 1 < count) look_up(at);
    }
    out.insert(out.end(), pieces, pieces + count);
  }

  // Merges the pair of least rank, and of those the leftmost, until none is left.
  void MergeAll(std::string_view word, size_t begin, std::vector<Piece>& out) const {
    std::vector<Symbol> symbols;
    symbols.reserve(word.size() - begin);
    for (uint32_t at = begin; at < word.size(); ++at) {
      // As in `tokenizers`, a byte that the vocabulary lacks is left out.
      const int32_t id = byte_ids_[static_cast<uint8_t>(word[at])];
      const uint32_t index = symbols.size();
      if (id >= 0) symbols.push_back({id, at + 1, index - 1, index + 1, {}});
    }
    std::vector<uint64_t> heap;
    heap.reserve(2 * symbols.size());
    const auto offer = [&](uint32_t index) {
      Symbol& left = symbols[index];
      left.merge =
          left.next < symbols.size() ? MergeOf(left.id, symbols[left.next].id) : Merge{kNone, -1};
      if (left.merge.rank == kNone) return;
      heap.push_back(PairOf(left.merge.rank, index));
      std::ranges::push_heap(heap, std::greater());
    };
    for (uint32_t i = 0; i < symbols.size(); ++i) offer(i);
    while (!heap.empty()) {
      std::ranges::pop_heap(heap, std::greater());
      const uint64_t top = heap.back();
      heap.pop_back();
      const auto index = static_cast<uint32_t>(top);
      Symbol& left = symbols[index];
      if (left.id < 0 || left.merge.rank != top >> 32) continue;
      Symbol& right = symbols[left.next];
      left = {left.merge.id, right.end, left.previous, right.next, {}};
      right.id = -1;
      if (left.next < symbols.size()) symbols[left.next].previous = index;
      if (left.previous != kNone) offer(left.previous);
      offer(index);
    }
    for (uint32_t i = 0; i < symbols.size(); i = symbols[i].next)
      out.push_back({symbols[i].id, symbols[i].end});
  }

  int32_t byte_ids_[256];
  absl::flat_hash_map<uint64_t, Merge> merges_;
  std::optional<Trie> whole_words_;  // Set if a word that is in the vocabulary skips merging.
};

}  // namespace

WordModelOr NewByteLevelBpe(const Json& json, Vocabulary vocabulary) {
  for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix", "dropout"}) {
    if (!json[key].String().empty() || json[key].Double(0) != 0)
      return absl::UnimplementedError(Cat("BPE with ", key, " is not supported"));
  }
  auto model = std::make_unique<Bpe>();
  RETURN_IF_ERROR(model->Read(json, std::move(vocabulary)));
  return model;
}

}  // namespace tercet::tokenizer
