// Reads JSON as Python's `json` module does. The usual libraries refuse or round
// what it writes: NaN, Infinity, integers of any size, and lone surrogates.

#ifndef TERCET_BASE_JSON_H_
#define TERCET_BASE_JSON_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

inline constexpr int kMaxJsonDepth = 1000;

enum class JsonType : uint8_t { kMissing, kNull, kBool, kInt, kFloat, kString, kArray, kObject };

// Such as "an integer".
const char* TypeName(JsonType type);

// A value of a JsonDocument. Lookups that find nothing give a missing value, so they chain.
class Json {
 public:
  struct Member;

  JsonType type() const { return type_; }
  bool present() const { return type_ != JsonType::kMissing && type_ != JsonType::kNull; }
  bool is_number() const { return type_ == JsonType::kInt || type_ == JsonType::kFloat; }
  // The value as it is spelled in the text.
  std::string_view text() const { return text_; }

  // For a value of another type, these return `otherwise`, or nullopt.
  bool Bool(bool otherwise) const { return type_ == JsonType::kBool ? text_[0] == 't' : otherwise; }
  double Double(double otherwise) const;
  std::optional<int64_t> Int() const;
  std::string String(std::string_view otherwise = "") const;

  // Empty unless this is an array.
  std::vector<const Json*> Elements() const;
  // The members in the text's order, repeated keys included. Empty unless this is an object.
  std::vector<Member> Members() const;
  // If the key is repeated, the last value wins.
  const Json& operator[](std::string_view key) const;
  // The value of `key` if that is this object's only member, and otherwise null.
  const Json* Sole(std::string_view key) const;

  // Visits the children without allocating:
  //   for (const Json* child = first(); child != next(); child = child->next())
  // An object's children are its keys and values, alternating.
  const Json* first() const { return this + 1; }
  const Json* next() const { return this + size_; }

 private:
  friend class JsonReader;

  JsonType type_ = JsonType::kMissing;
  uint32_t size_ = 1;  // The values in its subtree, which is stored in pre-order.
  std::string_view text_;
};

struct Json::Member {
  std::string key;
  const Json* value;
};

class JsonDocument {
 public:
  // `text` must outlive the document. An error gives the line and column.
  static absl::StatusOr<JsonDocument> Parse(std::string_view text);

  const Json& root() const { return values_.front(); }

 private:
  std::vector<Json> values_;
};

}  // namespace tercet

#endif  // TERCET_BASE_JSON_H_
