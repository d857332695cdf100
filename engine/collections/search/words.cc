#include "engine/collections/search/words.h"

#include <libstemmer.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <new>

#include "absl/strings/ascii.h"
#include "base/hash.h"
#include "base/utf8.h"

namespace tercet {
namespace {

// A longer word is not English, and is not stemmed.
constexpr size_t kLongestWord = 40;

enum class Kind : uint8_t { kOther, kUnderscore, kDigit, kLower, kUpper, kIdeograph };

Kind KindOf(char32_t c) {
  if (c < 0x80) {
    if (absl::ascii_islower(c)) return Kind::kLower;
    if (absl::ascii_isupper(c)) return Kind::kUpper;
    if (absl::ascii_isdigit(c)) return Kind::kDigit;
    return c == '_' ? Kind::kUnderscore : Kind::kOther;
  }
  const auto code = static_cast<UChar32>(c);
  if (u_hasBinaryProperty(code, UCHAR_IDEOGRAPHIC) != 0) return Kind::kIdeograph;
  if (u_isupper(code) != 0) return Kind::kUpper;
  return (U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0 ? Kind::kLower
                                                                                : Kind::kOther;
}

Kind NextKind(std::string_view text, size_t& at) {
  if (at == text.size()) return Kind::kOther;
  return KindOf(static_cast<signed char>(text[at]) >= 0 ? text[at++] : NextCodePoint(text, at));
}

// Whether a word begins at a character, as in read|File and HTTP|Server, but not in URLs. `rest` is
// the text after that character.
bool BeginsWord(Kind before, Kind kind, std::string_view rest) {
  size_t after = rest.starts_with('s') ? 1 : 0;
  if (kind == Kind::kUpper && before == Kind::kUpper) return NextKind(rest, after) == Kind::kLower;
  return kind == Kind::kIdeograph ||
         (kind != before && !(kind == Kind::kLower && before == Kind::kUpper));
}

template <typename Take>
void ForEachIdentifier(std::string_view text, const Take& take) {
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    size_t end = at;
    while (NextKind(text, at) != Kind::kOther) end = at;
    if (end > begin) take(text.substr(begin, end - begin));
  }
}

// Common words that are not abbreviations: "for" does not stand for "format".
bool IsFiller(std::string_view stem) {
  constexpr std::string_view kFillers[] = {"and", "are", "can", "for", "not", "the", "with", "you"};
  return std::ranges::count(kFillers, stem) > 0;
}

}  // namespace

WordReader::WordReader() : stemmer_(sb_stemmer_new("english", "UTF_8"), sb_stemmer_delete) {
  if (stemmer_ == nullptr) throw std::bad_alloc();
}

const std::vector<uint64_t>& WordReader::Read(std::string_view text) {
  words_.clear();
  ForEachIdentifier(text, [&](std::string_view identifier) {
    const auto [known, is_new] = known_.try_emplace(Hash(identifier));
    if (is_new) {
      for (const std::string& stem : Stems(identifier)) known->second.push_back(Hash(stem));
    }
    for (const uint64_t word : known->second) words_.push_back(word);
  });
  return words_;
}

std::vector<std::string> WordReader::Stems(std::string_view text) {
  std::vector<std::string> stems;
  ForEachIdentifier(text, [&](std::string_view identifier) { AddStems(identifier, stems); });
  return stems;
}

void WordReader::AddStems(std::string_view identifier, std::vector<std::string>& out) {
  const size_t first = out.size();
  std::string whole;
  size_t word = 0;
  const auto end_word = [&] {
    if (word < whole.size()) out.push_back(Stem(std::string_view(whole).substr(word)));
    word = whole.size();
  };
  Kind before = Kind::kOther;
  for (size_t at = 0; at < identifier.size();) {
    const char32_t c = NextCodePoint(identifier, at);
    const Kind kind = KindOf(c);
    if (BeginsWord(before, kind, identifier.substr(at))) end_word();
    if (kind != Kind::kUnderscore)
      AppendUtf8(u_foldCase(static_cast<UChar32>(c), U_FOLD_CASE_DEFAULT), whole);
    before = kind;
  }
  end_word();
  if (out.size() > first + 1) out.push_back(Stem(whole));
}

std::string WordReader::Stem(std::string_view word) {
  if (word.size() > kLongestWord) return std::string(word);
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  if (stem == nullptr) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(stem),
          static_cast<size_t>(sb_stemmer_length(stemmer_.get()))};
}

std::vector<QueryWord> QueryWords(std::string_view query) {
  std::vector<std::string> stems = WordReader().Stems(query);
  std::ranges::sort(stems);
  stems.erase(std::ranges::unique(stems).begin(), stems.end());
  std::vector<QueryWord> words;
  for (const std::string_view stem : stems) {
    QueryWord& word = words.emplace_back(Hash(stem));
    if (stem.size() > kLongestWord || !std::ranges::all_of(stem, absl::ascii_isalpha)) continue;
    for (size_t size = 3; size < stem.size(); ++size) {
      if (!IsFiller(stem.substr(0, size))) word.abbreviations.push_back(Hash(stem.substr(0, size)));
    }
  }
  return words;
}

}  // namespace tercet
