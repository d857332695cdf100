// The types that inputs are made from, and their values.

#ifndef TERCET_ENGINE_INPUTS_VALUE_H_
#define TERCET_ENGINE_INPUTS_VALUE_H_

#include <gmpxx.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/checkpoint.h"

namespace tercet::inputs {

// The values are those of tercet.v1.ValueKind.
enum class Kind : uint8_t {
  kChoice = 1,
  kInt,
  kFloat,
  kStr,
  kBytes,
  kList,
  kSet,
  kDict,
  kTuple,
  kRecord,
  kUnion,
  kAbsent,
};

constexpr bool IsText(Kind kind) { return kind == Kind::kStr || kind == Kind::kBytes; }
constexpr bool IsCollection(Kind kind) { return kind >= Kind::kList && kind <= Kind::kDict; }

// The most values and characters that a case may be made to have.
inline constexpr size_t kMaxValues = 1'000'000;

class Pattern;

// All bounds are inclusive. A type uses those that suit its kind.
struct Bounds {
  std::optional<mpz_class> least;  // For an int, ReadFunction fills in both ends.
  std::optional<mpz_class> most;
  mpz_class step = 1;
  int int_bits = 64;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool nan = true;
  size_t min_length = 0;
  size_t max_length = SIZE_MAX;
  std::u32string alphabet;                 // Empty for any character.
  std::shared_ptr<const Pattern> pattern;  // What a string must match, if it is set.
};

// A type, with the fields of tercet.v1.ValueType. Types may refer to each other in cycles.
struct Type {
  Kind kind;
  std::string class_name;
  std::string builtin;
  std::vector<const Type*> items;
  std::vector<std::string> keys;
  std::vector<std::string> choices;
  std::vector<std::string> defaults;  // For each of `keys`: JSON, or nothing.
  Bounds bounds;
  int index = 0;
  double least_size = HUGE_VAL;  // How many parts its smallest value has.
};

struct Value {
  size_t length() const { return IsText(type->kind) ? text.size() : items.size(); }

  const Type* type = nullptr;  // Never a union.
  size_t choice = 0;
  mpz_class integer;
  double real = 0;
  std::u32string text;  // A string's code points, or the values of bytes.
  std::vector<Value> items;
  [[no_unique_address]] CheckpointOnCopy checkpoint = {};
};

// Calls `visit` with `value` and everything in it, parents first.
template <typename V, typename Visit>
void ForEachPart(V& value, const Visit& visit) {
  Checkpoint();
  visit(value);
  for (V& item : value.items) ForEachPart<V>(item, visit);
}

// Whether the value itself is within its type's bounds. Its items are not looked at.
bool InBounds(const Value& value);

// A key that is equal for two items if a set or a dict cannot hold both. It is nullopt for a NaN,
// which Python matches only by identity.
std::optional<std::string> KeyOf(const Value& item, Kind collection);

// Follows unions to the alternative that has the smallest value. It ends even for recursive types.
const Type& Smallest(const Type& type);

// The int within `bounds` that is nearest to `wanted`.
mpz_class NearestInt(const Bounds& bounds, const mpz_class& wanted);

// The simplest value of a type. A set's items may repeat.
Value Simplest(const Type& type);

std::u32string ToCodePoints(std::string_view utf8);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_VALUE_H_
