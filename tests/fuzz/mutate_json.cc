#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "tests/fuzz/fuzz.h"

namespace tercet::fuzz {
namespace {

constexpr std::string_view kOddValues[] = {
    "null",  "true",  "false",  "0",           "1",          "-1",         "2",
    "3",     "65536", "0.5",    "2147483647",  "2147483648", "4294967296", "9223372036854775807",
    "1e308", "NaN",   "1e-320", "-Infinity",   "[]",         "[[]]",       "-9223372036854775808",
    "{}",    R"("")", R"(" ")", R"("\ud800")", R"("\u0000")"};

// It stops at each level with the same chance, so a setting is not lost among a vocabulary.
const Json* Pick(const Json* json, Random& random) {
  std::vector<const Json*> children;
  for (const Json* child = json->first(); child != json->next(); child = child->next())
    children.push_back(child);
  if (children.empty()) return json;
  const Json* child = children[random() % children.size()];
  return random() % 5 == 0 ? child : Pick(child, random);
}

std::string Replacement(const Json& value, const Json& root, Random& random) {
  switch (random() % 6) {
    case 0: return std::string(Pick(&root, random)->text());
    case 1: return Cat(value.text(), ",", value.text());
    case 2:
    case 3:
      return value.type() == JsonType::kString ? JsonString(MutateBytes(value.String()))
                                               : MutateBytes(value.text());
    default: return std::string(kOddValues[random() % std::size(kOddValues)]);
  }
}

}  // namespace

std::string MutateJson(std::string_view input, Random& random) {
  const Parts parts(input);
  const size_t i = random() % parts.size();
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(parts[i]);
  if (!document.ok() || random() % 8 == 0) return parts.With(i, MutateBytes(parts[i]));
  std::string changed;
  for (int tries = 0; tries < 4 && !JsonDocument::Parse(changed).ok(); ++tries) {
    const Json& value = *Pick(&document->root(), random);
    changed = parts[i];
    changed.replace(value.text().data() - parts[i].data(), value.text().size(),
                    Replacement(value, document->root(), random));
  }
  return parts.With(i, changed);
}

}  // namespace tercet::fuzz
