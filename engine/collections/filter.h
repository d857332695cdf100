// Conditions on metadata, such as {"kind": "method", "line": {"$lt": 100}}. docs/search.md has them
// all.

#ifndef TERCET_ENGINE_COLLECTIONS_FILTER_H_
#define TERCET_ENGINE_COLLECTIONS_FILTER_H_

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/collections/metadata.h"

namespace tercet {

class Filter {
 public:
  static absl::StatusOr<Filter> Parse(std::string_view json);

  // `fields` is from PackMetadata.
  bool Matches(std::string_view fields) const;

 private:
  enum class Op : uint8_t {
    kAll,
    kAny,
    kNone,
    kExists,
    kEqual,
    kLess,
    kAtMost,
    kGreater,
    kAtLeast,
    kPrefix
  };

  explicit Filter(Op op) : op_(op) {}
  static absl::StatusOr<Filter> FromObject(const Json& json);
  static absl::StatusOr<Filter> Combination(const std::string& name, const Json& operand);
  static absl::StatusOr<Filter> Condition(const std::string& key, const std::string& name,
                                          const Json& operand);
  static Filter Not(Filter inner);
  // Adds an alternative to a kAny. Equalities on one key become one lookup.
  void AddAlternative(Filter other);
  bool Holds(const MetadataField& field) const;

  Op op_;
  std::vector<Filter> inner_;
  std::vector<Filter> equalities_;  // Those of a kAny, in order of key. They are not in `inner_`.
  uint64_t key_ = 0;
  std::string operand_;  // A packed MetadataField.
  // Instead, kEqual has the values that it allows.
  std::set<std::string, std::less<>> texts_;
  std::set<std::pair<JsonType, decltype(MetadataField::number)>> numbers_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_FILTER_H_
