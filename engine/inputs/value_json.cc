#include "engine/inputs/value_json.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "base/checkpoint.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/tagged_json.h"
#include "base/utf8.h"
#include "engine/compare/python_values.h"

namespace tercet::inputs {
namespace {

std::string ToUtf8(const std::u32string& text) {
  std::string utf8;
  for (const char32_t code : text) AppendUtf8(code, utf8);
  return utf8;
}

bool IsPlainObject(const Value& dict) {
  const auto has_text_key = [](const Value& pair) {
    const Value& key = pair.items[0];
    return key.type->kind == Kind::kStr ||
           (key.type->kind == Kind::kChoice && key.type->class_name.empty() &&
            key.type->choices[key.choice][0] == '"');
  };
  if (dict.items.size() == 1 && IsTag(ToUtf8(dict.items[0].items[0].text))) return false;
  return std::ranges::all_of(dict.items, has_text_key);
}

void Append(const Value& value, std::string& out);

void AppendArray(const Value& value, std::string& out) {
  out += '[';
  for (const Value& item : value.items) {
    if (out.back() != '[') out += ',';
    Append(item, out);
  }
  out += ']';
}

void AppendTagged(std::string_view tag, const Value& value, std::string& out) {
  out += Cat("{\"", tag, "\":");
  AppendArray(value, out);
  out += '}';
}

void AppendObject(const Value& value, std::string& out) {
  const bool dict = value.type->kind == Kind::kDict;
  out += '{';
  for (size_t i = 0; i < value.items.size(); ++i) {
    const Value& item = value.items[i];
    if (item.type->kind == Kind::kAbsent) continue;
    if (out.back() != '{') out += ',';
    if (dict) {
      Append(item.items[0], out);
    } else {
      AppendJsonString(value.type->keys[i], out);
    }
    Append(dict ? item.items[1] : item, out += ':');
  }
  out += '}';
}

void Append(const Value& value, std::string& out) {
  Checkpoint();
  switch (value.type->kind) {
    case Kind::kChoice: out += value.type->choices[value.choice]; break;
    case Kind::kInt:
      out += value.integer.fits_slong_p() ? std::to_string(value.integer.get_si())
                                          : value.integer.get_str();
      break;
    case Kind::kFloat: out += JsonNumber(value.real); break;
    case Kind::kStr: AppendJsonString(ToUtf8(value.text), out); break;
    case Kind::kBytes: out += BytesToJson(std::string(value.text.begin(), value.text.end())); break;
    case Kind::kSet: AppendTagged(kSetTag, value, out); break;
    case Kind::kDict:
      if (IsPlainObject(value)) {
        AppendObject(value, out);
      } else {
        AppendTagged(kMapTag, value, out);
      }
      break;
    case Kind::kRecord: AppendObject(value, out); break;
    case Kind::kList:
    case Kind::kTuple: AppendArray(value, out); break;
    default: break;
  }
}

class Reader {
 public:
  // Unions in unions can take exponential time to rule out.
  explicit Reader(size_t bytes) : budget_(100 * static_cast<int64_t>(bytes) + 100'000) {}

  bool Read(const Type& type, const Json& json, Value& out) {
    Checkpoint();
    if (--budget_ < 0 || depth_ > 2 * kMaxJsonDepth) return false;
    ++depth_;
    out = {&type};
    const bool read = ReadContent(type, json, out) && InBounds(out);
    --depth_;
    return read;
  }

 private:
  bool ReadContent(const Type& type, const Json& json, Value& out) {
    switch (type.kind) {
      case Kind::kAbsent: return json.type() == JsonType::kMissing;
      case Kind::kChoice: {
        const std::string text =
            json.type() == JsonType::kString ? JsonString(json.String()) : std::string(json.text());
        out.choice = std::ranges::find(type.choices, text) - type.choices.begin();
        return out.choice < type.choices.size();
      }
      case Kind::kInt:
        return json.type() == JsonType::kInt &&
               out.integer.set_str(std::string(json.text()), 10) == 0;
      case Kind::kFloat: out.real = json.Double(0); return json.type() == JsonType::kFloat;
      case Kind::kStr:
        out.text = ToCodePoints(json.String());
        return json.type() == JsonType::kString;
      case Kind::kBytes: return ReadBytes(json, out);
      case Kind::kList:
      case Kind::kTuple: return ReadItems(&json, out);
      case Kind::kSet: return ReadItems(SetItems(json), out) && Distinct(out);
      case Kind::kDict: return ReadDict(json, out) && Distinct(out);
      case Kind::kRecord: return ReadRecord(json, out);
      case Kind::kUnion:
        return std::ranges::any_of(type.items,
                                   [&](const Type* item) { return Read(*item, json, out); });
    }
    return false;
  }

  static bool ReadBytes(const Json& json, Value& out) {
    const std::optional<std::string> bytes = BytesOf(json);
    if (!bytes) return false;
    for (const char byte : *bytes) out.text.push_back(static_cast<uint8_t>(byte));
    return true;
  }

  bool ReadItems(const Json* array, Value& out) {
    if (array == nullptr || array->type() != JsonType::kArray) return false;
    const std::vector<const Json*> elements = array->Elements();
    const bool fixed = out.type->kind == Kind::kTuple;
    if (fixed && elements.size() != out.type->items.size()) return false;
    for (size_t i = 0; i < elements.size(); ++i) {
      if (!Read(*out.type->items[fixed ? i : 0], *elements[i], out.items.emplace_back()))
        return false;
    }
    return true;
  }

  bool ReadDict(const Json& json, Value& out) {
    if (const Json* pairs = json.Sole(kMapTag)) return ReadItems(pairs, out);
    const Type& pair = *out.type->items[0];
    const std::vector<Json::Member> members = json.Members();
    if (members.size() == 1 && IsTag(members[0].key)) return false;
    for (const auto& [key, value] : members) {
      Value& item = out.items.emplace_back(Value{.type = &pair, .items = {{}, {}}});
      const std::string text = JsonString(key);
      if (!Read(*pair.items[0], JsonDocument::Parse(text)->root(), item.items[0]) ||
          !Read(*pair.items[1], *value, item.items[1]))
        return false;
    }
    return json.type() == JsonType::kObject;
  }

  bool ReadRecord(const Json& json, Value& out) {
    if (json.type() != JsonType::kObject) return false;
    size_t present = 0;
    for (size_t i = 0; i < out.type->keys.size(); ++i) {
      if (!Read(*out.type->items[i], json[out.type->keys[i]], out.items.emplace_back()))
        return false;
      present += out.items[i].type->kind == Kind::kAbsent ? 0 : 1;
    }
    return present == json.Members().size();
  }

  static bool Distinct(const Value& collection) {
    absl::flat_hash_set<std::string> seen;
    return std::ranges::all_of(collection.items, [&](const Value& item) {
      std::optional<std::string> key = KeyOf(item, collection.type->kind);
      return key && seen.insert(*std::move(key)).second;
    });
  }

  int64_t budget_;
  int depth_ = 0;
};

}  // namespace

std::string ToJson(const Value& value) {
  std::string out;
  Append(value, out);
  return out;
}

std::string BytesToJson(std::string_view bytes) {
  return JsonObject().Add(kBytesTag, absl::Base64Escape(ToAbsl(bytes))).Finish();
}

std::optional<Value> FromJson(const Type& type, std::string_view text) {
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(text);
  Value value;
  if (!document.ok() || !Reader(text.size()).Read(type, document->root(), value))
    return std::nullopt;
  return value;
}

}  // namespace tercet::inputs
