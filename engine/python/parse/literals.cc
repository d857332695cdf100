#include "engine/python/parse/literals.h"

#include <gmp.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "absl/strings/str_format.h"
#include "base/number_text.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/parse/schema.h"
#include "engine/python/parse/unicode.h"
#include "kernels/python/lexer.h"
#include "kernels/python/scan.h"

namespace tercet::python {
namespace {

std::string_view Spelling(std::string_view text, uint32_t begin, uint32_t end) {
  return text.substr(begin, end - begin);
}

// Reads the escape at the start of `rest`, which follows a backslash and names a
// character by number or by name, and removes it from `rest`.
absl::StatusOr<char32_t> TakeCodeEscape(std::string_view& rest) {
  const char letter = rest[0];
  if (letter == 'N') {
    const size_t close = rest.find('}');
    if (!rest.starts_with("N{") || close == std::string_view::npos)
      return Invalid("malformed \\N character escape");
    const std::string_view name = rest.substr(2, close - 2);
    rest.remove_prefix(close + 1);
    if (const std::optional<char32_t> code = CharacterByName(name)) return *code;
    return Invalid("unknown Unicode character name '", Utf8Prefix(name, 100), "'");
  }
  const bool octal = IsDigit(letter);
  if (!octal) rest.remove_prefix(1);
  const size_t digits = octal ? 3 : (letter == 'x' ? 2 : (letter == 'u' ? 4 : 8));
  uint32_t code = 0;
  const char* begin = rest.data();
  const size_t read =
      std::from_chars(begin, begin + std::min(digits, rest.size()), code, octal ? 8 : 16).ptr -
      begin;
  if (!octal && read != digits) {
    return Invalid("the \\", std::string(1, letter), " escape needs ", digits,
                   " hexadecimal digits");
  }
  if (code > 0x10FFFF) return Invalid("the \\U escape is past the last Unicode character");
  rest.remove_prefix(read);
  return code;
}

absl::Status AppendUnescaped(std::string_view rest, bool bytes, std::string& out) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kValues = "\\'\"\a\b\f\n\r\t\v";
  // A piece of an f-string can end in a backslash, which then stands for itself.
  for (size_t slash = rest.find('\\'); slash != std::string_view::npos && slash + 1 < rest.size();
       slash = rest.find('\\')) {
    out.append(rest.substr(0, slash));
    rest.remove_prefix(slash + 1);
    const char letter = rest[0];
    if (const size_t simple = kLetters.find(letter);
        simple != std::string_view::npos || letter == '\n') {
      if (simple != std::string_view::npos) out.push_back(kValues[simple]);
      rest.remove_prefix(1);
    } else if ((letter >= '0' && letter <= '7') || letter == 'x' ||
               (!bytes && (letter == 'u' || letter == 'U' || letter == 'N'))) {
      ASSIGN_OR_RETURN(const char32_t code, TakeCodeEscape(rest));
      if (bytes) {
        out.push_back(static_cast<char>(code));
      } else {
        AppendUtf8(code, out);
      }
    } else {
      out.push_back('\\');
    }
  }
  out.append(rest);
  return absl::OkStatus();
}

// `token` is a string, or a piece of an f-string or t-string.
absl::Status AppendString(std::string_view text, const Token& token, std::string& out) {
  std::string_view body = Spelling(text, token.begin, token.end);
  if (token.kind == TokenKind::kString) {
    const size_t quotes = (token.flags & kTriple) != 0 ? 3 : 1;
    body.remove_prefix(body.find(body.back()) + quotes);
    body.remove_suffix(quotes);
  } else if ((token.flags & kDoubledBrace) != 0) {
    body.remove_suffix(1);
  }
  const bool bytes = (token.flags & kBytes) != 0;
  if (bytes && std::ranges::any_of(body, IsNonAscii)) {
    return Invalid("bytes can only contain ASCII literal characters");
  }
  if ((token.flags & kRaw) == 0) return AppendUnescaped(body, bytes, out);
  out.append(body);
  return absl::OkStatus();
}

// The source of a replacement field, less its comments. CPython finds those by
// pairing quotes, with no regard to triple quotes, and so does this.
void AppendFieldSource(std::string_view source, std::string& out) {
  char quote = 0;
  for (size_t i = 0; i < source.size(); ++i) {
    if (source[i] == '#' && quote == 0) i = source.find('\n', i);
    if (i == std::string_view::npos) return;
    const char c = source[i];
    out.push_back(c);
    if (c == '\\' && i + 1 < source.size()) {
      out.push_back(source[++i]);
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
  }
}

void AppendJoinedString(std::string_view text, std::span<const Token> tokens, const Node& node,
                        std::string& out) {
  for (const Token* token = FindToken(tokens, node.begin); token->begin < node.end; ++token) {
    if (token->kind == TokenKind::kLBrace)
      return AppendFieldSource(Spelling(text, token->end, node.end), out);
    if (token->kind == TokenKind::kString || token->kind == TokenKind::kFStringMiddle ||
        token->kind == TokenKind::kTStringMiddle) {
      AppendString(text, *token, out).IgnoreError();
    }
  }
}

void AppendNumber(std::string_view spelling, Tag tag, std::string& out) {
  std::string digits(spelling);
  std::erase(digits, '_');
  if (tag != Tag::kInt) {
    out.append(FloatRepr(ParseDouble(digits)));
  } else if (digits[0] != '0') {
    out.append(digits);
  } else if (digits.size() == 1 || digits[1] == '0') {
    out.push_back('0');
  } else {
    const char radix = Lower(digits[1]);
    mpz_t value;
    mpz_init_set_str(value, digits.c_str() + 2, radix == 'x' ? 16 : (radix == 'o' ? 8 : 2));
    digits.resize(mpz_sizeinbase(value, 10) + 1);
    out.append(mpz_get_str(digits.data(), 10, value));
    mpz_clear(value);
  }
}

// A dotted name may have spaces and continued lines around its dots.
void AppendName(std::string_view spelling, std::string& out) {
  const size_t start = out.size();
  bool ascii = true;
  for (const char c : spelling) {
    ascii = ascii && !IsNonAscii(c);
    if (IsNamePart(c) || c == '.' || c == '*') out.push_back(c);
  }
  if (!ascii)
    out.replace(start, std::string_view::npos, NormalizeName(std::string_view(out).substr(start)));
}

absl::Status CheckName(std::string_view text, Token& token, uint32_t& offset) {
  for (size_t next = token.begin; next < token.end;) {
    offset = static_cast<uint32_t>(next);
    const char32_t code = NextCodePoint(text, next);
    if (!(offset == token.begin ? CanStartName(code) : CanContinueName(code))) {
      return Invalid(InvalidCharacterMessage(text, offset));
    }
  }
  offset = token.begin;
  const std::string name = NormalizeName(Spelling(text, token.begin, token.end));
  if (name == "None" || name == "True" || name == "False") {
    return Invalid("a name cannot be another spelling of '", name, "'");
  }
  if (name.size() == 1) token.letter = name[0];
  return absl::OkStatus();
}

// On an error, `offset` is where to point.
absl::Status CheckToken(std::string_view text, Token& token, uint32_t& offset) {
  offset = token.begin;
  if (token.kind == TokenKind::kName) return CheckName(text, token, offset);
  if (token.kind == TokenKind::kNumber) {
    const auto digits = std::ranges::count_if(Spelling(text, token.begin, token.end), IsDigit);
    if (digits <= kMaxIntDigits) return absl::OkStatus();
    return Invalid("an integer literal has ", digits, " digits, over the limit of ", kMaxIntDigits,
                   "; write it in hexadecimal");
  }
  std::string value;
  return AppendString(text, token, value);
}

// Python's `repr` of a str or, less its `b`, of bytes.
void AppendQuoted(std::string_view value, bool bytes, std::string& out) {
  const bool double_quotes =
      value.find('\'') != std::string_view::npos && value.find('"') == std::string_view::npos;
  const char quote = double_quotes ? '"' : '\'';
  out.push_back(quote);
  for (size_t i = 0; i < value.size();) {
    const uint32_t code = bytes ? static_cast<uint8_t>(value[i++]) : NextCodePoint(value, i);
    if (code == '\\' || code == static_cast<uint32_t>(quote)) {
      out.append({'\\', static_cast<char>(code)});
    } else if (code == '\n' || code == '\r' || code == '\t') {
      out.append(code == '\n' ? "\\n" : (code == '\r' ? "\\r" : "\\t"));
    } else if (code < 0x7F ? code >= ' ' : !bytes && IsPrintable(code)) {
      AppendUtf8(code, out);
    } else if (code <= 0xFF) {
      absl::StrAppendFormat(&out, "\\x%02x", code);
    } else if (code <= 0xFFFF) {
      absl::StrAppendFormat(&out, "\\u%04x", code);
    } else {
      absl::StrAppendFormat(&out, "\\U%08x", code);
    }
  }
  out.push_back(quote);
}

}  // namespace

HostCheck CheckTokens(std::string_view text, std::span<Token> tokens) {
  HostCheck check;
  for (uint32_t i = 0; i < tokens.size() && !check.name; ++i) {
    if ((tokens[i].flags & kNeedsHostCheck) == 0) continue;
    check.ascii_names = check.ascii_names && tokens[i].kind != TokenKind::kName;
    std::optional<BadToken>& slot = tokens[i].kind == TokenKind::kName ? check.name : check.literal;
    uint32_t offset = 0;
    if (const absl::Status status = CheckToken(text, tokens[i], offset); !status.ok() && !slot) {
      slot = {i, {offset, std::string(status.message())}};
    }
  }
  return check;
}

void AppendValue(const Syntax& syntax, const Node& node, std::string& out) {
  const std::string_view text = syntax.text;
  const std::string_view spelling = Spelling(text, node.begin, node.end);
  if (node.kind == NodeKind::kName || node.kind == NodeKind::kIdentifier) {
    AppendName(spelling, out);
  } else if (node.kind == NodeKind::kDots) {
    out.append(std::to_string(std::ranges::count(spelling, '.')));
  } else if (node.origin == Origin::kFolded) {
    out.append(syntax.folded->at(node.begin));
  } else if (node.kind == NodeKind::kText || node.origin == Origin::kVerbatim) {
    AppendFieldSource(spelling, out);
  } else if (node.tag == Tag::kInt || node.tag == Tag::kFloat || node.tag == Tag::kImaginary) {
    AppendNumber(spelling, node.tag, out);
  } else if (node.tag == Tag::kStr || node.tag == Tag::kUStr || node.tag == Tag::kBytes) {
    AppendJoinedString(text, syntax.tokens, node, out);
  }
}

std::optional<std::string_view> PlainValue(const Syntax& syntax, const Node& node) {
  const std::string_view spelling = syntax.Spelling(node);
  const char* const end = spelling.data() + spelling.size();
  if (node.origin != Origin::kTokens) return std::nullopt;
  if (node.tag >= Tag::kNoneValue && node.tag <= Tag::kEllipsis) return "";
  if (node.kind == NodeKind::kName || node.kind == NodeKind::kIdentifier) {
    const bool word = SkipAsciiName(&spelling[0], syntax.text.data() + syntax.text.size()) == end;
    return word ? std::optional(spelling) : std::nullopt;
  }
  if (node.tag == Tag::kInt) {
    const bool decimal =
        (spelling[0] != '0' || spelling.size() == 1) && std::ranges::all_of(spelling, IsDigit);
    return decimal ? std::optional(spelling) : std::nullopt;
  }
  // In these two fields, a constant may be a piece of an f-string that merely begins with a quote.
  if (node.tag != Tag::kStr || node.field == Field::kValues || node.field == Field::kFormatSpec)
    return std::nullopt;
  const char quote = spelling[0];
  if (quote != '"' && quote != '\'') return std::nullopt;
  const size_t quotes =
      spelling.size() >= 6 && spelling[1] == quote && spelling[2] == quote ? 3 : 1;
  const char* const stop =
      FindAny(spelling.data() + quotes, syntax.text.data() + syntax.text.size(), quote, '\\', '\\');
  return stop == end - quotes ? std::optional(spelling.substr(quotes, spelling.size() - 2 * quotes))
                              : std::nullopt;
}

std::string ValueOf(const Syntax& syntax, const Node& node) {
  std::string value;
  AppendValue(syntax, node, value);
  return value;
}

void AppendRepr(const Syntax& syntax, const Node& node, std::string& out) {
  const std::string value = ValueOf(syntax, node);
  if (node.tag >= Tag::kNoneValue && node.tag <= Tag::kEllipsis) {
    out.append(TagName(node.tag));
  } else if (node.kind == NodeKind::kDots || node.tag == Tag::kInt || node.tag == Tag::kFloat) {
    out.append(value);
  } else if (node.tag == Tag::kImaginary) {
    out.append(value, 0, value.size() - (value.ends_with(".0") ? 2 : 0)).push_back('j');
  } else {
    if (node.tag == Tag::kBytes) out.push_back('b');
    AppendQuoted(value, node.tag == Tag::kBytes, out);
  }
}

std::string InvalidCharacterMessage(std::string_view text, size_t offset) {
  size_t end = offset;
  const char32_t code = NextCodePoint(text, end);
  const std::string number = absl::StrFormat("U+%04X", static_cast<uint32_t>(code));
  if (!IsPrintable(code)) return Cat("invalid non-printable character ", number);
  return Cat("invalid character '", text.substr(offset, end - offset), "' (", number, ")");
}

}  // namespace tercet::python
