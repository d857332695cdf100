#include "engine/inputs/simpler_values.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_format.h"
#include "base/number_text.h"
#include "base/status.h"
#include "kernels/dtype.h"

namespace tercet::inputs {
namespace {

// From the simplest on, with one character of each length in UTF-8.
constexpr std::u32string_view kPlainCharacters = U"ab01A \u00e9\u20ac\U0001F600";

size_t RankOf(char32_t c) {
  return std::min(kPlainCharacters.find(c), kPlainCharacters.size() + c);
}

void AddFloat(double value, std::vector<mpz_class>& scalars) {
  const double size = std::abs(value);
  // A float is simpler if it is shorter to write, then if it is whole, then if it is not tiny, then
  // if it is smaller.
  scalars.emplace_back(std::isfinite(value) ? FloatRepr(size).size()
                                            : 100 + (std::isnan(value) ? 1 : 0));
  scalars.emplace_back(
      size == std::floor(size) || std::isnan(size) ? 0 : 1 + std::max(0, -4 - std::ilogb(size)));
  scalars.emplace_back(BitCast<uint64_t>(size) * 2 + (std::signbit(value) ? 1 : 0));
}

}  // namespace

Complexity::Complexity(const Value& value) {
  ForEachPart(value, [&](const Value& part) {
    const Kind kind = part.type->kind;
    // A choice, such as None, is simpler than any number.
    size += part.text.size() + (kind == Kind::kAbsent ? 0 : (kind == Kind::kChoice ? 1 : 2));
    if (kind == Kind::kChoice) scalars.emplace_back(part.choice);
    if (kind == Kind::kInt)
      scalars.emplace_back(abs(part.integer) * 2 + (part.integer < 0 ? 1 : 0));
    if (kind == Kind::kFloat) AddFloat(part.real, scalars);
    for (const char32_t c : part.text) scalars.emplace_back(kind == Kind::kBytes ? c : RankOf(c));
  });
}

std::vector<mpz_class> SimplerInts(const mpz_class& value, const Bounds& bounds) {
  const mpz_class origin = NearestInt(bounds, 0);
  const mpz_class distance = (value - origin) / bounds.step;
  const int sign = sgn(distance);
  std::vector<mpz_class> steps = {0, 1, -1, 2 * sign, 3 * sign};
  const size_t bits = mpz_sizeinbase(distance.get_mpz_t(), 2);
  // The low bits alone keep the value's remainder, and the high bits alone its magnitude.
  for (size_t kept = 2; kept < bits; kept *= 2)
    steps.emplace_back(distance % (mpz_class(1) << kept));
  for (size_t kept = 2; kept < bits; kept *= 2)
    steps.emplace_back(distance / (mpz_class(1) << (bits - kept)));
  steps.emplace_back(distance / 10);
  for (mpz_class less = distance / 2; less != 0; less /= 2) steps.emplace_back(distance - less);
  for (const int less : {1, 2, 10, 100}) steps.emplace_back(distance - less * sign);
  steps.emplace_back(-distance);
  for (mpz_class& step : steps) step = origin + step * bounds.step;
  return steps;
}

std::vector<double> SimplerFloats(double value) {
  std::vector<double> values;
  for (const double plain : {0.0, 1.0, 0.5, 2.0, 1.5, 2.5, 0.1, 0.2, 0.3, 1e16, 1e308, HUGE_VAL}) {
    values.push_back(plain);
    if (std::signbit(value)) values.push_back(-plain);
  }
  if (!std::isfinite(value)) return values;
  values.insert(values.end(),
                {-value, std::trunc(value), std::ceil(value), value - std::trunc(value),
                 std::fmod(value, 2), std::fmod(value, 10), value / 2});
  for (int digits = 0; digits < 16; ++digits)
    values.push_back(ParseDouble(absl::StrFormat("%.*e", digits, value)));
  // The same digits, with an exponent that is nearer to 0.
  const std::string text = absl::StrFormat("%.16e", value);
  const size_t mark = text.find('e');
  const int exponent = std::stoi(text.substr(mark + 1));
  const int shortest = static_cast<int>(std::min<size_t>(FloatRepr(value).size(), 16));
  for (int less = exponent; less != 0; less /= 2) {
    const double scaled = ParseDouble(Cat(text.substr(0, mark + 1), exponent - less));
    values.push_back(ParseDouble(absl::StrFormat("%.*g", shortest, scaled)));
    values.push_back(std::copysign(ParseDouble(Cat("1e", exponent - less)), value));
  }
  values.push_back(std::copysign(ParseDouble(Cat("1e", exponent + 1)), value));
  return values;
}

std::u32string SimplerCharacters(char32_t value, const Type& type) {
  if (type.kind == Kind::kBytes)
    return {0, 1, 'a', 0x80, value / 2, value - value / 8, value - (value > 0 ? 1 : 0)};
  if (!type.bounds.alphabet.empty()) return type.bounds.alphabet.substr(0, 4) + U"a0";
  std::u32string plain(kPlainCharacters.substr(0, RankOf(value)));
  if (value < 0x80) std::erase_if(plain, [](char32_t c) { return c >= 0x80; });
  return plain;
}

}  // namespace tercet::inputs
