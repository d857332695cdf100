#include "engine/compare/python_values.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/checkpoint.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/tagged_json.h"

namespace tercet {
namespace {

const Json* Tagged(const Json& json, std::string_view tag, JsonType type) {
  const Json* content = json.Sole(tag);
  return content != nullptr && content->type() == type ? content : nullptr;
}

}  // namespace

const Json* SetItems(const Json& json) { return Tagged(json, kSetTag, JsonType::kArray); }

std::optional<std::string> BytesOf(const Json& json) {
  const Json* text = Tagged(json, kBytesTag, JsonType::kString);
  std::string bytes;
  return text != nullptr && absl::Base64Unescape(text->String(), &bytes) ? std::optional(bytes)
                                                                         : std::nullopt;
}

std::vector<DictEntry> EntriesOf(const Json& json, bool tagged) {
  std::vector<DictEntry> entries;
  const Json* map = tagged ? Tagged(json, kMapTag, JsonType::kArray) : nullptr;
  if (map == nullptr || !std::ranges::all_of(map->Elements(), [](const Json* pair) {
        return pair->Elements().size() == 2;
      })) {
    for (auto& [key, value] : json.Members()) entries.push_back({true, std::move(key), value});
    return entries;
  }
  for (const Json* pair : map->Elements()) {
    const Json& key = *pair->first();
    const bool is_text = key.type() == JsonType::kString;
    entries.push_back({is_text, is_text ? key.String() : CanonicalText(key), key.next()});
  }
  return entries;
}

std::string CanonicalText(const Json& json) {
  Checkpoint();
  if (json.type() == JsonType::kString) return JsonString(json.String());
  if (json.type() == JsonType::kFloat) return JsonNumber(json.Double(0));
  if (json.type() != JsonType::kArray && json.type() != JsonType::kObject)
    return std::string(json.text());
  if (const std::optional<std::string> bytes = BytesOf(json))
    return Cat("b", JsonString(absl::Base64Escape(*bytes)));
  std::vector<std::string> parts;
  const Json* set = SetItems(json);
  for (const Json* item : (set != nullptr ? *set : json).Elements())
    parts.push_back(CanonicalText(*item));
  if (json.type() == JsonType::kArray) return Cat("[", absl::StrJoin(parts, ","), "]");
  for (const auto& [is_text, key, value] :
       set != nullptr ? std::vector<DictEntry>() : EntriesOf(json, true))
    parts.push_back(Cat(is_text ? JsonString(key) : key, ":", CanonicalText(*value)));
  std::ranges::sort(parts);
  return Cat(set != nullptr ? "set{" : "{", absl::StrJoin(parts, ","), "}");
}

}  // namespace tercet
