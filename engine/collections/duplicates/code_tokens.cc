#include "engine/collections/duplicates/code_tokens.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"

namespace tercet {
namespace {

bool IsKeyword(std::string_view word) {
  static const auto* const keywords = new absl::flat_hash_set<std::string_view>{
      "False",    "None",   "True",   "and",      "as",       "assert", "async", "await",
      "break",    "case",   "class",  "const",    "continue", "def",    "del",   "elif",
      "else",     "enum",   "except", "false",    "finally",  "fn",     "for",   "from",
      "function", "global", "if",     "impl",     "import",   "in",     "is",    "lambda",
      "let",      "loop",   "mut",    "nonlocal", "not",      "or",     "pass",  "pub",
      "raise",    "return", "self",   "struct",   "this",     "true",   "try",   "use",
      "while",    "with",   "yield"};
  return keywords->contains(word);
}

bool IsInWord(char c) { return absl::ascii_isalnum(c) || c == '_' || (c & 0x80) != 0; }

// The length of the string that `rest` begins with. A lone quote, as of a Rust lifetime, gives 1.
size_t StringLength(std::string_view rest) {
  const bool triple = rest.size() >= 3 && rest[1] == rest[0] && rest[2] == rest[0];
  const std::string_view quote = rest.substr(0, triple ? 3 : 1);
  // Without a bound, a line of lone quotes would take quadratic time.
  const size_t limit = triple ? rest.size() : std::min<size_t>(rest.size(), 2000);
  for (size_t at = quote.size(); at < limit && (triple || rest[at] != '\n');
       at += rest[at] == '\\' ? 2 : 1) {
    if (rest.substr(at).starts_with(quote)) return at + quote.size();
  }
  return triple ? rest.size() : 1;
}

// The length of the comment that `rest` begins with, or 0. After an operand, // is Python's
// division.
size_t CommentLength(std::string_view rest, bool after_operand) {
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  const bool to_line_end =
      (rest[0] == '#' && !rest.starts_with("#[")) || (rest.starts_with("//") && !after_operand);
  return to_line_end ? std::min(rest.find('\n'), rest.size()) : 0;
}

}  // namespace

std::vector<CodeToken> CodeTokens(std::string_view text) {
  std::vector<CodeToken> tokens;
  bool begins_line = true;
  for (size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = 1;
    if (absl::ascii_isspace(text[0]) || text[0] == '\\') {
      begins_line = begins_line || text[0] == '\n';
      continue;
    }
    const bool after_operand =
        !begins_line && std::string_view(";,{}").find(tokens.back().text) == std::string_view::npos;
    if (const size_t comment = CommentLength(text, after_operand); comment > 0) {
      length = comment;
      continue;
    }
    const size_t word = std::ranges::find_if_not(text, IsInWord) - text.begin();
    const bool prefix =
        word <= 2 && text.substr(0, word).find_first_not_of("bfrtuBFRTU") == std::string_view::npos;
    CodeToken::Kind kind = CodeToken::kSymbol;
    if (prefix && word < text.size() && (text[word] == '"' || text[word] == '\'')) {
      length = word + StringLength(text.substr(word));
      kind = CodeToken::kString;
      if (begins_line &&
          (text.substr(word).starts_with(R"(""")") || text.substr(word).starts_with("'''")))
        continue;
    } else if (word > 0) {
      length = word;
      kind = IsKeyword(text.substr(0, word)) ? CodeToken::kKeyword : CodeToken::kName;
      if (absl::ascii_isdigit(text[0])) kind = CodeToken::kNumber;
    }
    tokens.push_back({kind, text.substr(0, length), begins_line});
    begins_line = false;
  }
  return tokens;
}

}  // namespace tercet
