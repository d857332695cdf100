#include "engine/inputs/value.h"

#include <algorithm>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/inputs/patterns.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {

bool InBounds(const Value& value) {
  const Bounds& bounds = value.type->bounds;
  const Kind kind = value.type->kind;
  if (kind == Kind::kInt) {
    return value.integer >= bounds.least && value.integer <= bounds.most &&
           mpz_divisible_p(value.integer.get_mpz_t(), bounds.step.get_mpz_t()) != 0;
  }
  if (kind == Kind::kFloat) {
    if (std::isnan(value.real)) return bounds.nan;
    if (value.type->builtin == "numpy.float32" && static_cast<float>(value.real) != value.real)
      return false;
    return value.real >= bounds.low && value.real <= bounds.high;
  }
  if (!IsText(kind) && !IsCollection(kind)) return true;
  if (value.length() < bounds.min_length || value.length() > bounds.max_length) return false;
  if (IsText(kind) && bounds.pattern != nullptr && !bounds.pattern->IsFoundIn(value.text))
    return false;
  return kind != Kind::kStr || bounds.alphabet.empty() ||
         value.text.find_first_not_of(bounds.alphabet) == std::u32string::npos;
}

std::optional<std::string> KeyOf(const Value& item, Kind collection) {
  std::string key;
  bool nan = false;
  ForEachPart(collection == Kind::kDict ? item.items[0] : item, [&](const Value& part) {
    const bool real = part.type->kind == Kind::kFloat;
    nan = nan || (real && std::isnan(part.real));
    // In Python, 1, 1.0 and True are one key.
    std::string text = part.items.empty() ? ToJson(part) : Cat("(", part.items.size());
    if (real && std::isfinite(part.real) && part.real == std::floor(part.real))
      text = mpz_class(part.real).get_str();
    if (text == "true" || text == "false") text.assign(1, text == "true" ? '1' : '0');
    key += text + ",";
  });
  return nan ? std::nullopt : std::optional(key);
}

const Type& Smallest(const Type& type) {
  return type.kind == Kind::kUnion
             ? Smallest(**std::ranges::min_element(type.items, {}, &Type::least_size))
             : type;
}

mpz_class NearestInt(const Bounds& bounds, const mpz_class& wanted) {
  mpz_class nearest =
      std::max(bounds.least.value_or(wanted), std::min(wanted, bounds.most.value_or(wanted)));
  if (bounds.step == 1) return nearest;
  nearest -= nearest % bounds.step;
  if (nearest < bounds.least) nearest += bounds.step;
  if (bounds.most && nearest > bounds.most) nearest -= bounds.step;
  return nearest;
}

Value Simplest(const Type& type) {
  Value value = {&Smallest(type)};
  const Bounds& bounds = value.type->bounds;
  const Kind kind = value.type->kind;
  if (kind == Kind::kInt) value.integer = NearestInt(bounds, 0);
  if (kind == Kind::kFloat) {
    const double nearest = std::max(bounds.low, std::min(0.0, bounds.high));
    const double middle = bounds.low / 2 + bounds.high / 2;
    for (const double real : {nearest > 0 ? std::ceil(nearest) : std::floor(nearest), middle,
                              double{static_cast<float>(middle)}, nearest}) {
      value.real = real;
      if (InBounds(value)) break;
    }
  }
  if (IsText(kind))
    value.text.assign(bounds.min_length, bounds.alphabet.empty() ? 'a' : bounds.alphabet[0]);
  if (IsText(kind) && bounds.pattern != nullptr) value.text = bounds.pattern->example();
  if (IsCollection(kind) && bounds.min_length > 0)
    value.items.assign(bounds.min_length, Simplest(*value.type->items[0]));
  if (kind != Kind::kTuple && kind != Kind::kRecord) return value;
  for (const Type* item : value.type->items) value.items.push_back(Simplest(*item));
  return value;
}

std::u32string ToCodePoints(std::string_view utf8) {
  std::u32string text;
  for (size_t at = 0; at < utf8.size();) text.push_back(NextCodePoint(utf8, at));
  return text;
}

}  // namespace tercet::inputs
