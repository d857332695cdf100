#include "engine/inputs/constraints.h"

#include <algorithm>
#include <cfloat>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/number_text.h"
#include "base/status.h"
#include "engine/inputs/patterns.h"

namespace tercet::inputs {
namespace {

constexpr int kMaxIntBits = 4096;

// Other names for the keywords that Narrow takes.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {{"min", "ge"},
                                                                       {"min_value", "ge"},
                                                                       {"minimum", "ge"},
                                                                       {"lo", "ge"},
                                                                       {"low", "ge"},
                                                                       {"max", "le"},
                                                                       {"max_value", "le"},
                                                                       {"maximum", "le"},
                                                                       {"hi", "le"},
                                                                       {"high", "le"},
                                                                       {"min_size", "min_length"},
                                                                       {"min_items", "min_length"},
                                                                       {"min_len", "min_length"},
                                                                       {"max_size", "max_length"},
                                                                       {"max_items", "max_length"},
                                                                       {"max_len", "max_length"}};

// The keywords that a call's positional arguments stand for.
struct Positional {
  std::string_view call;
  std::string_view keywords[2];
};
constexpr Positional kPositional[] = {{"Gt", {"gt"}},
                                      {"Ge", {"ge"}},
                                      {"Lt", {"lt"}},
                                      {"Le", {"le"}},
                                      {"Min", {"ge"}},
                                      {"Max", {"le"}},
                                      {"MultipleOf", {"multiple_of"}},
                                      {"MinLen", {"min_length"}},
                                      {"MaxLen", {"max_length"}},
                                      {"Len", {"min_length", "max_length"}},
                                      {"range", {"ge", "lt"}},
                                      {"Range", {"ge", "le"}},
                                      {"ValueRange", {"ge", "le"}},
                                      {"Between", {"ge", "le"}},
                                      {"Bounds", {"ge", "le"}}};

void MakeFinite(Bounds& bounds) {
  Intersect({.low = -DBL_MAX, .high = DBL_MAX, .nan = false}, bounds);
}

void Limit(const python::Literal& number, bool upper, bool strict, Bounds& bounds) {
  const double real = ParseDouble(number.value);
  const int inward = upper ? -1 : 1;
  Bounds limit = {.nan = false};
  (upper ? limit.high : limit.low) = strict ? std::nextafter(real, inward * HUGE_VAL) : real;
  std::optional<mpz_class>& whole = upper ? limit.most : limit.least;
  const double rounded = upper ? std::floor(real) : std::ceil(real);
  if (number.type == Tag::kInt) {
    whole = mpz_class(number.value) + (strict ? inward : 0);
  } else if (std::isfinite(real)) {
    whole = mpz_class(rounded) + (strict && rounded == real ? inward : 0);
  }
  Intersect(limit, bounds);
}

// Returns whether `keyword` is a constraint.
absl::StatusOr<bool> Narrow(const Module& module, std::string_view keyword, Expr value,
                            Bounds& bounds) {
  for (const auto& [synonym, name] : kSynonyms) {
    if (keyword == synonym) keyword = name;
  }
  if (value.tag() == Tag::kNoneValue) return false;
  if (keyword == "pattern" || keyword == "regex")
    return Invalid("strings cannot be made from the pattern ", value.Quote());
  // The port runner's stubs use this keyword. `pattern` itself stays a reason to skip a function,
  // since a client takes whatever is described here to be what its port implements.
  if (keyword == "search_pattern") {
    ASSIGN_OR_RETURN(bounds.pattern,
                     Annotate(Pattern::Compile(value.value()),
                              Cat("strings cannot be made from the pattern ", value.Quote())));
    return true;
  }
  if (keyword == "allow_inf_nan" && value.tag() == Tag::kFalse) {
    MakeFinite(bounds);
    return true;
  }
  const bool is_limit = keyword == "ge" || keyword == "gt" || keyword == "le" || keyword == "lt";
  if (!is_limit && keyword != "multiple_of" && keyword != "min_length" && keyword != "max_length")
    return false;
  const std::optional<python::Literal> number = module.Evaluate(value);
  if (!number || (number->type != Tag::kInt && number->type != Tag::kFloat) ||
      number->value == "nan")
    return Invalid("the bound ", value.Quote(), " is not a constant number");
  if (is_limit) {
    Limit(*number, /*upper=*/keyword[0] == 'l', /*strict=*/keyword[1] == 't', bounds);
    return true;
  }
  size_t count = 0;
  if (!absl::SimpleAtoi(number->value, &count) || (keyword == "multiple_of" && count == 0))
    return Invalid(keyword, " is ", value.Quote(), ", where a count is needed");
  Bounds limit;
  if (keyword == "multiple_of") limit.step = count;
  if (keyword == "min_length") limit.min_length = count;
  if (keyword == "max_length") limit.max_length = count;
  Intersect(limit, bounds);
  return true;
}

}  // namespace

void Intersect(const Bounds& other, Bounds& bounds) {
  if (other.least > bounds.least) bounds.least = other.least;
  if (other.most && (!bounds.most || other.most < bounds.most)) bounds.most = other.most;
  bounds.step = lcm(bounds.step, other.step);
  bounds.low = std::max(bounds.low, other.low);
  bounds.high = std::min(bounds.high, other.high);
  bounds.nan = bounds.nan && other.nan;
  bounds.min_length = std::max(bounds.min_length, other.min_length);
  bounds.max_length = std::min(bounds.max_length, other.max_length);
  if (bounds.alphabet.empty()) bounds.alphabet = other.alphabet;
  if (bounds.pattern == nullptr) bounds.pattern = other.pattern;
}

GivenBounds MergeBounds(std::span<const GivenBounds> all, std::string_view function,
                        std::string_view parameter) {
  GivenBounds merged;
  for (const GivenBounds& given : all) {
    if ((!given.function.empty() && given.function != function) ||
        (!given.parameter.empty() && given.parameter != parameter))
      continue;
    const auto take_one = [&](auto field) {
      if (given.*field) merged.*field = given.*field;
    };
    const auto take = [&](auto... fields) { (take_one(fields), ...); };
    take(&GivenBounds::annotation, &GivenBounds::min, &GivenBounds::max, &GivenBounds::int_bits,
         &GivenBounds::finite, &GivenBounds::alphabet, &GivenBounds::min_length,
         &GivenBounds::max_length);
  }
  return merged;
}

absl::StatusOr<Bounds> ReadBounds(Module& module, const GivenBounds& given) {
  Bounds bounds = {.int_bits = given.int_bits.value_or(Bounds().int_bits)};
  if (bounds.int_bits < 2 || bounds.int_bits > kMaxIntBits)
    return Invalid("int_bits is ", bounds.int_bits, ", but must be from 2 to ", kMaxIntBits);
  for (const auto& [keyword, text] : {std::pair("ge", given.min), std::pair("le", given.max)}) {
    if (!text) continue;
    ASSIGN_OR_RETURN(const Expr number, module.ParseExpression(*text));
    RETURN_IF_ERROR(Narrow(module, keyword, number, bounds).status());
  }
  if (given.finite.value_or(false)) MakeFinite(bounds);
  if (given.alphabet == "") return Invalid("alphabet is empty");
  bounds.alphabet = ToCodePoints(given.alphabet.value_or(""));
  if (given.min_length.value_or(0) < 0 || given.max_length.value_or(0) < 0)
    return Invalid("a length is negative");
  bounds.min_length = given.min_length.value_or(0);
  if (given.max_length) bounds.max_length = *given.max_length;
  return bounds;
}

absl::StatusOr<bool> ApplyMetadata(const Module& module, Expr item, Bounds& bounds) {
  if (item.Is(NodeKind::kName) && module.Find(item.value()).Is(NodeKind::kCall))
    item = module.Find(item.value());
  std::string_view name = module.ExternalName(item);
  if (name.empty()) name = item[Field::kFunc].value();  // A module may define its own.
  if (name == "IsFinite" || (name == "AllowInfNan" && item[Field::kArgs].tag() == Tag::kFalse)) {
    MakeFinite(bounds);
    return true;
  }
  if (name == "Predicate" || name.ends_with("Validator"))
    return Invalid("values cannot be made to meet ", item.Quote());
  std::vector<std::pair<std::string_view, Expr>> given;
  const std::vector<Expr> arguments = item.All(Field::kArgs);
  if (const auto* known = std::ranges::find(kPositional, name, &Positional::call);
      known != std::end(kPositional)) {
    if (arguments.size() > 2) return Invalid("values cannot be made to meet ", item.Quote());
    for (size_t i = 0; i < arguments.size(); ++i)
      given.emplace_back(known->keywords[i], arguments[i]);
  }
  if (name == "range" && given.size() == 1) {
    given[0].first = "lt";
    Limit({Tag::kInt, "0"}, false, false, bounds);
  }
  for (const Expr keyword : item.All(Field::kKeywords))
    given.emplace_back(keyword[Field::kArg].value(), keyword[Field::kValue]);
  bool any = false;
  for (const auto& [keyword, value] : given) {
    ASSIGN_OR_RETURN(const bool applied, Narrow(module, keyword, value, bounds));
    any = any || applied;
  }
  return any;
}

}  // namespace tercet::inputs
