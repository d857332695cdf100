#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "engine/tokenizer/characters.h"
#include "engine/tokenizer/word_model.h"

namespace tercet::tokenizer {
namespace {

// Reads a score as `tokenizers` does: it divides the digits by a power of ten, which can be off in
// the last place. That decides ties, which are common: "=" "==" against "==" "=".
double ReadScore(const Json& json) {
  const std::string_view text = json.text();
  const size_t point = text.find('.');
  if (point == std::string_view::npos || text.size() > 21 ||
      text.find_first_of("eE") != std::string_view::npos)
    return json.Double(0);
  uint64_t digits = 0;
  for (const char c : text) digits = c >= '0' ? digits * 10 + (c - '0') : digits;
  const double size = static_cast<double>(digits) / std::pow(10.0, text.size() - point - 1);
  return text[0] == '-' ? -size : size;
}

class Unigram : public WordModel {
 public:
  Unigram(Vocabulary vocabulary, std::vector<double> scores, int32_t unknown_id, bool byte_fallback)
      : entries_(std::move(vocabulary)),
        scores_(std::move(scores)),
        unknown_score_(std::ranges::min(scores_) - 10) {
    unknown_id_ = unknown_id;
    for (int byte = 0; byte < 256; ++byte)
      byte_ids_[byte] = byte_fallback ? entries_.Find(absl::StrFormat("<0x%02X>", byte)) : -1;
  }

  void Encode(std::string_view word, std::vector<Piece>& out) const override {
    const std::vector<Piece> path = BestPath(word);
    for (size_t i = 0, begin = 0; i < path.size(); begin = path[i++].end) {
      if (path[i].id != unknown_id_) {
        out.push_back(path[i]);
        continue;
      }
      while (i + 1 < path.size() && path[i + 1].id == unknown_id_) ++i;
      AddUnknown(word.substr(0, path[i].end), begin, out);
    }
  }

 private:
  // Viterbi's algorithm. Of equal paths, the one with the longer last piece wins.
  std::vector<Piece> BestPath(std::string_view word) const {
    struct Best {
      double score = 0;
      int32_t id = -1;
      uint32_t begin = 0;
    };
    std::vector<Best> ending_at(word.size() + 1);
    for (size_t at = 0, next = 0; at < word.size(); at = next) {
      Next(word, next);
      const auto offer = [&](size_t end, int32_t id, double score) {
        score += ending_at[at].score;
        if (ending_at[end].id < 0 || score > ending_at[end].score)
          ending_at[end] = {score, id, static_cast<uint32_t>(at)};
      };
      bool known = false;
      entries_.ForEachPrefix(word.substr(at), [&](size_t length, int32_t id) {
        known = known || at + length == next;
        offer(at + length, id, scores_[id]);
      });
      if (!known) offer(next, unknown_id_, unknown_score_);
    }
    std::vector<Piece> path;
    for (uint32_t end = word.size(); end > 0; end = ending_at[end].begin)
      path.push_back({ending_at[end].id, end});
    std::ranges::reverse(path);
    return path;
  }

  // Appends the pieces for the unknown characters from `begin` to the word's end.
  void AddUnknown(std::string_view word, size_t begin, std::vector<Piece>& out) const {
    const std::string_view text = word.substr(begin);
    const int32_t id = entries_.Find(text);
    if (id >= 0 || std::ranges::any_of(text, [&](uint8_t byte) { return byte_ids_[byte] < 0; }))
      return out.push_back({id >= 0 ? id : unknown_id_, static_cast<uint32_t>(word.size())});
    for (const uint8_t byte : text)
      out.push_back({byte_ids_[byte], static_cast<uint32_t>(++begin)});
  }

  const Trie entries_;
  const std::vector<double> scores_;
  const double unknown_score_;
  int32_t byte_ids_[256];
};

}  // namespace

WordModelOr NewUnigram(const Json& json, Vocabulary vocabulary) {
  std::vector<double> scores;
  for (const Json* entry : json["vocab"].Elements()) {
    const std::vector<const Json*> pair = entry->Elements();
    if (pair.size() != 2 || !std::isfinite(pair[1]->Double(NAN)))
      return Invalid("entry ", scores.size(), " of the vocabulary is not a token and its score");
    scores.push_back(ReadScore(*pair[1]));
  }
  const int64_t unknown = json["unk_id"].Int().value_or(-1);
  if (unknown < 0 || unknown >= std::ssize(scores))
    return Invalid("the Unigram model's unk_id is not in its vocabulary");
  return std::make_unique<const Unigram>(std::move(vocabulary), std::move(scores),
                                         static_cast<int32_t>(unknown),
                                         json["byte_fallback"].Bool(false));
}

}  // namespace tercet::tokenizer
