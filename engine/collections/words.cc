#include "engine/collections/words.h"

#include <libstemmer.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <new>

#include "absl/strings/ascii.h"
#include "base/hash.h"
#include "base/utf8.h"

namespace tercet {
namespace {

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

// As in read|File and HTTP|Server.
bool BeginsWord(Kind before, Kind kind, Kind after) {
  if (kind == Kind::kUpper && before == Kind::kUpper) return after == Kind::kLower;
  return kind == Kind::kIdeograph ||
         (kind != before && !(kind == Kind::kLower && before == Kind::kUpper));
}

}  // namespace

WordReader::WordReader() : stemmer_(sb_stemmer_new("english", "UTF_8"), sb_stemmer_delete) {
  if (stemmer_ == nullptr) throw std::bad_alloc();
}

const std::vector<uint64_t>& WordReader::Read(std::string_view text) {
  words_.clear();
  for (size_t at = 0; at < text.size();) {
    const size_t begin = at;
    size_t end = at;
    while (NextKind(text, at) != Kind::kOther) end = at;
    if (end == begin) continue;
    const std::string_view identifier = text.substr(begin, end - begin);
    const auto [known, is_new] = known_.try_emplace(Hash(identifier));
    if (is_new) AddIdentifier(identifier, known->second);
    for (const uint64_t word : known->second) words_.push_back(word);
  }
  return words_;
}

void WordReader::AddIdentifier(std::string_view identifier, std::vector<uint64_t>& out) {
  std::string whole;
  size_t word = 0;
  const auto end_word = [&] {
    if (word < whole.size()) out.push_back(Stem(std::string_view(whole).substr(word)));
    word = whole.size();
  };
  Kind before = Kind::kOther;
  for (size_t at = 0; at < identifier.size();) {
    const char32_t c = NextCodePoint(identifier, at);
    size_t next = at;
    const Kind kind = KindOf(c);
    if (BeginsWord(before, kind, NextKind(identifier, next))) end_word();
    if (kind != Kind::kUnderscore)
      AppendUtf8(u_foldCase(static_cast<UChar32>(c), U_FOLD_CASE_DEFAULT), whole);
    before = kind;
  }
  end_word();
  if (out.size() > 1) out.push_back(Stem(whole));
}

uint64_t WordReader::Stem(std::string_view word) {
  if (word.size() > 64) return Hash(word);
  const sb_symbol* stem =
      sb_stemmer_stem(stemmer_.get(), reinterpret_cast<const sb_symbol*>(word.data()),
                      static_cast<int>(word.size()));
  if (stem == nullptr) throw std::bad_alloc();
  return Hash({reinterpret_cast<const char*>(stem),
               static_cast<size_t>(sb_stemmer_length(stemmer_.get()))});
}

bool IsFiller(uint64_t word) {
  static const std::vector<uint64_t> fillers = WordReader().Read(
      "a an and are as at be by can do does for from how i if in into is it my of on or that the "
      "this to we what "
      "when where which with you");
  return std::ranges::count(fillers, word) > 0;
}

}  // namespace tercet
