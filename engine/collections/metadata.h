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

// A string, a number or a bool.
struct MetadataField {
  // Appends it as a field. Anything else adds nothing.
  static void Pack(std::string_view key, const Json& value, std::string& fields);
  // Takes the first of the packed `fields`.
  static MetadataField Unpack(std::string_view& fields);

  // Values of different types are unordered. Integers compare exactly, within 64 bits.
  std::partial_ordering Compare(const MetadataField& other) const;

  uint64_t key;  // Its hash.
  JsonType type;
  long double number;  // NOLINT(google-runtime-float): it holds any int64 and any double.
  std::string_view text;
};

// The fields of a JSON object. A nested one is named as in "a.b", and an array gives a field for
// each of its elements. Of a repeated key, all the values count.
absl::StatusOr<std::string> PackMetadata(std::string_view json);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_METADATA_H_
