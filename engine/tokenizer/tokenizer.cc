#include "engine/tokenizer/tokenizer.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "base/checkpoint.h"
#include "engine/tokenizer/characters.h"
#include "engine/tokenizer/word_cache.h"

namespace tercet::tokenizer {

// Takes one text at a time through the steps.
class Tokenizer::Encoder {
 public:
  explicit Encoder(const Tokenizer& tokenizer)
      : tokenizer_(tokenizer),
        cache_(*tokenizer.model_),
        marked_(tokenizer.pre_tokenizer_.steps.size()) {}

  std::vector<int32_t> Encode(std::string_view text, size_t limit, std::vector<Span>* offsets,
                              bool add_special_tokens) {
    count_ = 0;
    limit_ = limit;
    tracking_ = offsets != nullptr;
    if (add_special_tokens) AddSpecial(tokenizer_.prefix_);
    const TextView whole = {text, tracking_ ? OriginsOf(text) : nullptr, text.data() + text.size(),
                            true};
    AroundTokens(tokenizer_.raw_tokens_, whole, [&](const TextView& raw) {
      AroundTokens(tokenizer_.normalized_tokens_, tokenizer_.normalizer_.Apply(raw, normalized_),
                   [&](const TextView& words) { Split(0, words); });
    });
    if (add_special_tokens) AddSpecial(tokenizer_.suffix_);
    count_ = std::min(count_, limit);
    if (offsets != nullptr) offsets->assign(offsets_.data(), offsets_.data() + count_);
    return {ids_.data(), ids_.data() + count_};
  }

 private:
  bool full() const { return count_ >= limit_; }

  void AddSpecial(std::span<const int32_t> ids) {
    Reserve(ids.size());
    if (tracking_) std::fill_n(offsets_.data() + count_, ids.size(), Span{0, 0});
    for (const int32_t id : ids) ids_[count_++] = id;
  }

  const Span* OriginsOf(std::string_view text) {
    GrowFor(origins_, text.size());
    for (size_t at = 0; at < text.size();) {
      for (const size_t end = SkipAscii(text, at); at < end; ++at)
        origins_[at] = {static_cast<uint32_t>(at), static_cast<uint32_t>(at + 1)};
      const auto begin = static_cast<uint32_t>(at);
      if (at < text.size()) Next(text, at);
      std::fill_n(origins_.data() + begin, at - begin, Span{begin, static_cast<uint32_t>(at)});
    }
    return origins_.data();
  }

  // Adds the tokens that it finds, and gives `between` each stretch of other text.
  template <typename Between>
  void AroundTokens(const AddedTokens& added, const TextView& view, const Between& between) {
    const std::string_view text = view.text;
    for (size_t done = 0, from = 0; done < text.size() && !full();) {
      AddedTokens::Match match = added.Find(text, from);
      from = match.end;
      if (match.token != nullptr && match.token->strips_left && match.begin > done)
        match.begin = done + SkipSpacesBack(text.substr(done), match.begin - done);
      if (match.token != nullptr && match.token->strips_right)
        match.end = SkipSpaces(text, std::max(match.end, done));
      if (match.begin > done) between(view.Sub(done, match.begin));
      if (match.token == nullptr) return;
      Reserve(1);
      if (tracking_) offsets_[count_] = OffsetOf(view, match.begin, match.end, true);
      ids_[count_++] = match.token->id;
      done = match.end;
    }
  }

  // Applies the pre-tokenizer's steps from `index` on.
  void Split(size_t index, const TextView& view) {
    const auto& steps = tokenizer_.pre_tokenizer_.steps;
    if (index == steps.size())
      return AddWords(view, {{{0, static_cast<uint32_t>(view.text.size())}}});
    if (const auto* marking = std::get_if<MarkSpaces>(&steps[index])) {
      marked_[index].Start(view);
      marking->Apply(view, marked_[index]);
      const TextView marked = marked_[index].Finish();
      for (size_t at = 0, size = marked.text.size(); at < size && !full();) {
        const size_t end =
            marking->split ? std::min(marked.text.find(marking->mark, at + 1), size) : size;
        Split(index + 1, marked.Sub(std::exchange(at, end), end));
      }
      return;
    }
    Splitter splitter(std::get<SplitRule>(steps[index]), view);
    for (std::span<const Span> words; !full() && !(words = splitter.NextWords()).empty();) {
      if (index + 1 == steps.size()) {
        AddWords(view, words);
      } else {
        for (const Span word : words) Split(index + 1, view.Sub(word.begin, word.end));
      }
    }
  }

  void AddWords(const TextView& view, std::span<const Span> words) {
    WordCache::Probe probes[Splitter::kMaxWords];
    const TextView local = view;
    for (size_t i = 0; i < words.size(); ++i)
      probes[i] = cache_.Locate(local.text.data() + words[i].begin, words[i].end - words[i].begin,
                                local.limit);
    for (size_t done = 0; done < words.size(); ++done) {
      Reserve((words.size() - done) * WordCache::kSlotPieces);
      done += tracking_ ? AddCachedWords<true>(view, words.subspan(done), probes + done)
                        : AddCachedWords<false>(view, words.subspan(done), probes + done);
      if (done < words.size()) AddWord(view.Sub(words[done].begin, words[done].end));
    }
  }

  // Adds words from the cache, stops at the first miss, and returns how many it added.
  template <bool kTracking>
  size_t AddCachedWords(const TextView& view, std::span<const Span> words,
                        const WordCache::Probe* probes) {
    int32_t* const ids = ids_.data();
    size_t count = count_;
    size_t done = 0;
    for (; done < words.size() && probes[done].found(); ++done) {
      const size_t begin = words[done].begin;
      const WordCache::Slot slot = *probes[done].slot;
      for (size_t i = 0; i < WordCache::kSlotPieces; ++i)
        ids[count + i] = static_cast<int32_t>(slot.pieces[i] & (kMaxIds - 1));
      for (size_t i = 0, at = begin; kTracking && i < slot.count(); ++i) {
        const size_t next = begin + (slot.pieces[i] >> 24 & 15);
        offsets_[count + i] = OffsetOf(view, std::exchange(at, next), next, false);
      }
      count += slot.count();
    }
    count_ = count;
    return done;
  }

  void AddWord(const TextView& word) {
    const std::span<const Piece> pieces = cache_.Encode(word.text);
    Reserve(pieces.size());
    for (size_t at = 0; const Piece piece : pieces) {
      if (tracking_)
        offsets_[count_] = OffsetOf(word, std::exchange(at, piece.end), piece.end, false);
      ids_[count_++] = piece.id;
    }
  }

  Span OffsetOf(const TextView& view, size_t begin, size_t end, bool added) const {
    const Span whole = view.Origin(begin, end);
    if (!tokenizer_.trims_offsets_) return whole;
    const std::string_view token = view.text.substr(begin, end - begin);
    size_t first = added ? SkipSpaces(token, 0) : token.find_first_not_of(' ');
    const size_t last =
        added ? SkipSpacesBack(token, token.size()) : token.find_last_not_of(' ') + 1;
    first = std::min(first, token.size());
    if (first == 1 && whole.begin == 0 && tokenizer_.keeps_first_space_) first = 0;
    if (first < last) return view.Origin(begin + first, begin + last);
    return first == 0 ? Span{0, 0} : Span{whole.end, whole.end};
  }

  void Reserve(size_t more) {
    Checkpoint(4);
    if (ids_.size() < count_ + more) GrowFor(ids_, 2 * (count_ + more));
    if (tracking_ && offsets_.size() < ids_.size()) GrowFor(offsets_, ids_.size());
  }

  // The call is charged before the new room is touched.
  template <typename T>
  static void GrowFor(std::vector<T>& values, size_t size) {
    if (size <= kLongRun) return values.resize(size);
    values.reserve(size);
    for (size_t done = std::min(values.size(), size); values.size() != size; done += kLongRun) {
      Checkpoint(kLongRun);
      values.resize(std::min(size, done + kLongRun));
    }
  }

  const Tokenizer& tokenizer_;
  WordCache cache_;
  Rewriter normalized_[2];
  std::vector<Rewriter> marked_;  // For each step.
  std::vector<Span> origins_;
  std::vector<int32_t> ids_;  // Only the first `count_` of these and of `offsets_` are in use.
  std::vector<Span> offsets_;
  size_t count_ = 0;
  size_t limit_ = 0;
  bool tracking_ = false;
};

Tokenizer::Tokenizer() {
  static std::atomic<uint64_t> made = 0;
  serial_ = made++;
}

std::vector<int32_t> Tokenizer::Encode(std::string_view text, size_t limit,
                                       std::vector<Span>* offsets, bool add_special_tokens) const {
  // Each thread keeps an encoder, for its cache. A huge text gets its own, so that its buffers are
  // freed.
  if (text.size() > (1 << 18))
    return Encoder(*this).Encode(text, limit, offsets, add_special_tokens);
  thread_local std::map<uint64_t, Encoder> encoders;
  return encoders.try_emplace(serial_, *this)
      .first->second.Encode(text, limit, offsets, add_special_tokens);
}

}  // namespace tercet::tokenizer
