#include "client/lib/port/report/python_literal.h"

#include <cmath>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/status.h"
#include "base/tagged_json.h"
#include "base/utf8.h"

namespace tercet::port {
namespace {

std::string LiteralOf(const Json& value, char quote);

// Unlike JSON's, Python's escapes do not join a pair of surrogates.
std::string StringLiteral(std::string_view text, char quote) {
  std::string literal(1, quote);
  for (size_t at = 0; at < text.size();) {
    const char32_t code = NextCodePoint(text, at);
    const auto number = static_cast<uint32_t>(code);
    if ((code == '\'' || code == '"') && static_cast<char>(code) != quote) {
      literal += static_cast<char>(code);
    } else if (code < 0x7F && (code >= ' ' || code == '\n' || code == '\t' || code == '\r')) {
      literal += absl::CEscape(std::string(1, static_cast<char>(code)));
    } else {
      literal +=
          code > 0xFFFF ? absl::StrFormat("\\U%08x", number) : absl::StrFormat("\\u%04x", number);
    }
  }
  return literal + quote;
}

std::string ItemsOf(const Json& array, char quote) {
  return absl::StrJoin(array.Elements(), ", ", [quote](std::string* out, const Json* item) {
    *out += LiteralOf(*item, quote);
  });
}

std::string ObjectLiteral(const Json& value, char quote) {
  if (std::string bytes;
      value.Sole(kBytesTag) != nullptr && absl::Base64Unescape(value[kBytesTag].String(), &bytes))
    return "b" + (quote + absl::CHexEscape(bytes)) + quote;
  if (const Json* items = value.Sole(kSetTag))
    return items->Elements().empty() ? "set()" : Cat("{", ItemsOf(*items, quote), "}");
  std::vector<std::string> entries;
  if (const Json* pairs = value.Sole(kMapTag)) {
    for (const Json* pair : pairs->Elements()) {
      if (const std::vector<const Json*> both = pair->Elements(); both.size() == 2) {
        // A key that is an array was a tuple.
        const std::string key = both[0]->type() == JsonType::kArray
                                    ? Cat("(", ItemsOf(*both[0], quote), ",)")
                                    : LiteralOf(*both[0], quote);
        entries.push_back(Cat(key, ": ", LiteralOf(*both[1], quote)));
      }
    }
  } else {
    for (const auto& [key, item] : value.Members())
      entries.push_back(Cat(StringLiteral(key, quote), ": ", LiteralOf(*item, quote)));
  }
  return Cat("{", absl::StrJoin(entries, ", "), "}");
}

std::string LiteralOf(const Json& value, char quote) {
  switch (value.type()) {
    case JsonType::kNull: return "None";
    case JsonType::kBool: return value.Bool(false) ? "True" : "False";
    case JsonType::kString: return StringLiteral(value.String(), quote);
    case JsonType::kArray: return Cat("[", ItemsOf(value, quote), "]");
    case JsonType::kObject: return ObjectLiteral(value, quote);
    case JsonType::kFloat:
      if (const double real = value.Double(0); !std::isfinite(real))
        return std::isnan(real) ? "float('nan')" : Cat("float('", real < 0 ? "-" : "", "inf')");
      [[fallthrough]];
    default: return std::string(value.text());
  }
}

}  // namespace

std::string PythonLiteral(std::string_view json, char quote) {
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(json);
  return document.ok() ? LiteralOf(document->root(), quote) : std::string(json);
}

}  // namespace tercet::port
