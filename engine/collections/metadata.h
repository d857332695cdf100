// Items' metadata, in a form that filters read without parsing.

#ifndef TERCET_ENGINE_COLLECTIONS_METADATA_H_
#define TERCET_ENGINE_COLLECTIONS_METADATA_H_

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/json.h"

namespace tercet {

// A key with a string, a number or a bool.
struct MetadataField {
  // Appends a field to the packed `fields`, unless `value` is of another type.
  static void Pack(std::string_view key, const Json& value, std::string& fields);
  // Removes the first of the packed `fields`, and returns it.
  static MetadataField Unpack(std::string_view& fields);

  // Values of different types are unordered. Integers compare exactly, within 64 bits.
  std::partial_ordering Compare(const MetadataField& other) const;

  uint64_t key;  // The key's hash.
  JsonType type;
  long double number;  // NOLINT(google-runtime-float): it holds any int64 and any double.
  std::string_view text;
};

// The first of the packed `fields` that has this key.
std::optional<MetadataField> FindField(std::string_view fields, std::string_view key);

// Packs the fields of a JSON object. A nested field is named like "a.b", and an array gives a field
// for each of its elements. If a key is repeated, all its values count.
absl::StatusOr<std::string> PackMetadata(std::string_view json);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_METADATA_H_
