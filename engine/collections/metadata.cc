#include "engine/collections/metadata.h"

#include <cstring>

#include "base/hash.h"
#include "base/status.h"

namespace tercet {
namespace {

template <typename T>
void Put(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

template <typename T>
T Take(std::string_view& bytes) {
  T value;
  std::memcpy(&value, &bytes[0], sizeof(value));
  bytes.remove_prefix(sizeof(value));
  return value;
}

// A longer key is ignored: it would be costly to store, and no filter would name it.
constexpr size_t kMaxKeyBytes = 1024;

void PackAll(const std::string& key, const Json& value, std::string& fields) {
  if (key.size() > kMaxKeyBytes) return;
  MetadataField::Pack(key, value, fields);
  for (const Json* element : value.Elements()) PackAll(key, *element, fields);
  for (const auto& [name, member] : value.Members()) PackAll(Cat(key, ".", name), *member, fields);
}

}  // namespace

void MetadataField::Pack(std::string_view key, const Json& value, std::string& fields) {
  using enum JsonType;
  const JsonType type = value.type() == kInt && !value.Int() ? kFloat : value.type();
  if (type != kString && type != kBool && !value.is_number()) return;
  Put(Hash(key), fields);
  Put(type, fields);
  if (type == kString) {
    const std::string text = value.String();
    Put(static_cast<uint32_t>(text.size()), fields);
    fields += text;
  } else if (type == kFloat) {
    Put(value.Double(0), fields);
  } else {
    Put<int64_t>(value.Int().value_or(value.Bool(false) ? 1 : 0), fields);
  }
}

MetadataField MetadataField::Unpack(std::string_view& fields) {
  using enum JsonType;
  MetadataField scalar = {Take<uint64_t>(fields), Take<JsonType>(fields), 0, {}};
  if (scalar.type == kString) {
    const auto size = Take<uint32_t>(fields);
    scalar.text = fields.substr(0, size);
    fields.remove_prefix(size);
  } else if (scalar.type == kFloat) {
    scalar.number = Take<double>(fields);
  } else {
    scalar.number = static_cast<decltype(scalar.number)>(Take<int64_t>(fields));
  }
  if (scalar.type == kInt) scalar.type = kFloat;
  return scalar;
}

std::partial_ordering MetadataField::Compare(const MetadataField& other) const {
  if (type != other.type) return std::partial_ordering::unordered;
  if (type == JsonType::kString) return text <=> other.text;
  return number <=> other.number;
}

std::optional<MetadataField> FindField(std::string_view fields, std::string_view key) {
  for (const uint64_t hash = Hash(key); !fields.empty();) {
    if (const MetadataField field = MetadataField::Unpack(fields); field.key == hash) return field;
  }
  return std::nullopt;
}

absl::StatusOr<std::string> PackMetadata(std::string_view json) {
  std::string fields;
  if (json.empty()) return fields;
  ASSIGN_OR_RETURN(const JsonDocument document, Annotate(JsonDocument::Parse(json), "metadata"));
  if (document.root().type() != JsonType::kObject)
    return Invalid("metadata must be a JSON object, not ", TypeName(document.root().type()));
  for (const auto& [name, member] : document.root().Members()) PackAll(name, *member, fields);
  return fields;
}

}  // namespace tercet
