#include "engine/inputs/numbers.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/number_text.h"
#include "base/status.h"

namespace tercet::inputs {
namespace {

enum IntStrategy : uint8_t {
  kTiny,
  kSmall,
  kRound,
  kPower,
  kSquare,
  kAnyWidth,
  kConstant,
  kRelated,
  kBound,
  kUniform
};
constexpr int kIntWeights[3][10] = {{70, 0, 0, 0, 0, 0, 10, 20, 2, 0},
                                    {22, 30, 8, 0, 0, 0, 22, 15, 3, 3},
                                    {14, 8, 5, 16, 4, 14, 12, 13, 10, 4}};

enum FloatStrategy : uint8_t {
  kFraction,
  kDecimal,
  kScaled,
  kSpecial,
  kAnyBits,
  kWhole,
  kFloatConstant,
  kFloatRelated,
  kFloatBound,
  kFloatUniform
};
constexpr int kFloatWeights[3][10] = {{65, 10, 0, 0, 0, 5, 8, 12, 1, 0},
                                      {14, 40, 12, 0, 0, 6, 14, 10, 2, 4},
                                      {8, 12, 18, 22, 8, 8, 8, 10, 4, 2}};

// The widths of machine integers, and of the integers that floats hold.
constexpr int kWidths[] = {7, 8, 15, 16, 24, 31, 31, 32, 32, 53, 53, 62, 63, 63, 64, 127, 128};

// The limits of number formats, the values at which printing turns to exponents, and those at which
// adding 0.5 rounds.
constexpr double kSpecialFloats[] = {
    0,        0,           0,       NAN,     NAN,          NAN,         HUGE_VAL,
    HUGE_VAL, HUGE_VAL,    DBL_MAX, DBL_MIN, DBL_TRUE_MIN, DBL_EPSILON, FLT_MAX,
    FLT_MIN,  FLT_EPSILON, 0x1p24,  0x1p31,  0x1p32,       0x1p52,      0x1p53,
    0x1p63,   0x1p64,      1e-7,    1e-5,    1e-4,         1e15,        1e16,
    1e17,     1e21,        1e22,    1e23,    1e154,        1e-162,      0.5,
    1,        0.1,         1.0 / 3};

// Correctly rounded, which std::pow is not everywhere.
double Decimal(int64_t digits, int exponent) { return ParseDouble(Cat(digits, "e", exponent)); }

size_t BitsOf(const mpz_class& value) { return mpz_sizeinbase(value.get_mpz_t(), 2); }

}  // namespace

mpz_class NumberGenerator::UniformInt(const mpz_class& least, const mpz_class& most) {
  const mpz_class count = most - least + 1;
  return least + random_.Bits(BitsOf(count) + 16) % count;
}

mpz_class NumberGenerator::Size(int strategy, size_t bits) {
  if (strategy == kSmall) return random_.Below(random_.Percent(50) ? 101 : 3000);
  if (strategy == kAnyWidth) return random_.Bits(1 + random_.Below(bits));
  mpz_class size;
  if (strategy == kRound) {
    mpz_ui_pow_ui(size.get_mpz_t(), 10,
                  random_.Below(style_.level == CaseStyle::kExtreme ? bits * 3 / 10 + 1 : 5));
    if (random_.Percent(60)) size *= 5 * random_.Between(1, 20);
  } else if (strategy == kPower) {
    size = mpz_class(1) << (random_.Percent(75) ? random_.Pick(kWidths) : random_.Below(bits + 1));
    if (random_.Percent(12)) size = sqrt(size);  // Where a product overflows.
  } else if (strategy == kSquare) {
    size = random_.Bits(1 + random_.Below(bits / 2 + 1));
    size *= size;
  } else {
    return random_.Below(random_.Percent(60) ? 4 : 13);
  }
  return size + random_.Between(-1, 1);
}

mpz_class NumberGenerator::Near(const std::vector<mpz_class>& others) {
  const mpz_class other = random_.Pick(others);
  mpz_class near = other;
  switch (random_.Weighted({60, 10, 14, 6, 4, 6})) {
    case 1: near = -other; break;
    case 2: near *= random_.Between(2, 20); break;
    case 3: near *= random_.Between(0, 9), near += other / 2; break;
    case 4: near *= random_.Pick(others); break;
    case 5: near += random_.Pick(others); break;
    default: break;
  }
  return near + Offset();
}

mpz_class NumberGenerator::Int(const mpz_class& least, const mpz_class& most) {
  const int strategy = style_.PickStrategy(random_, kIntWeights, int_strategy_);
  if (strategy == kConstant && !hints_.ints.empty()) {
    const mpz_class near = Near(hints_.ints);
    return random_.Percent(30) ? mpz_class(near * Sign()) : near;
  }
  if (strategy == kRelated && !ints_.empty()) return Near(ints_);
  const size_t bits = std::max(BitsOf(least), BitsOf(most));
  // The edges of a range that is only a machine integer's are used only in extreme cases.
  if ((strategy == kBound || strategy == kUniform) &&
      (style_.level == CaseStyle::kExtreme || bits < 31)) {
    if (strategy == kUniform) return UniformInt(least, most);
    const int inward = random_.Percent(70) ? 0 : random_.Between(1, 3);
    return style_.positive || random_.Percent(50) ? mpz_class(most - inward)
                                                  : mpz_class(least + inward);
  }
  mpz_class size = Size(strategy, bits);
  if (most <= 0 || (least < 0 && Sign() < 0)) size = -size;
  return size;
}

double NumberGenerator::UniformFloat(double low, double high) {
  if (low < -1e300) low = std::min(high, 0.0) - 1000;
  if (high > 1e300) high = std::max(low, 0.0) + 1000;
  return low + (high - low) * random_.Unit();
}

double NumberGenerator::Nudge(double value) {
  const int offset = Offset();
  return offset == 0 || std::isinf(value) ? value : std::nextafter(value, offset * HUGE_VAL);
}

double NumberGenerator::FloatSize(int strategy) {
  if (strategy == kSpecial) return Nudge(random_.Pick(kSpecialFloats));
  if (strategy == kAnyBits) return BitCast<double>(random_.Word() >> 1);
  if (strategy == kScaled) {
    const int exponent =
        style_.level == CaseStyle::kExtreme ? random_.Between(-25, 25) : random_.Between(-2, 6);
    return Decimal(1, exponent) * (random_.Percent(25) ? 1 : random_.Unit());
  }
  if (strategy == kDecimal) {
    const int digits = random_.Between(0, random_.Percent(50) ? 99 : 99'999);
    const int exponent = -random_.Between(1, 3);
    return random_.Percent(25) ? Decimal(digits * 10 + 5, exponent) : Decimal(digits, exponent);
  }
  const int eighths = random_.Between(0, 12);
  return std::ldexp(eighths, -random_.Weighted({4, 4, 1, 1}));
}

double NumberGenerator::Float(double low, double high) {
  const int strategy = style_.PickStrategy(random_, kFloatWeights, float_strategy_);
  if (strategy == kFloatUniform) return UniformFloat(low, high);
  if (strategy == kFloatBound && (style_.level == CaseStyle::kExtreme || high - low < 1e300))
    return Nudge(random_.Percent(50) ? low : high);
  if (strategy == kFloatConstant && !hints_.floats.empty() && random_.Percent(70)) {
    const double constant = Nudge(random_.Pick(hints_.floats));
    return random_.Percent(30) ? constant * Sign() : constant;
  }
  if (strategy == kFloatConstant && !hints_.ints.empty()) {
    const double constant = Near(hints_.ints).get_d();
    return random_.Percent(25) ? constant + 0.5 : Nudge(constant);
  }
  if (strategy == kFloatRelated && !floats_.empty()) {
    constexpr double kFactors[] = {1, 1, 1, -1, -1, 2, 0.5, 1.5, 3, 10, 1 + 1e-9, 1e-16};
    const double other = random_.Pick(floats_);
    return Nudge(other * random_.Pick(kFactors));
  }
  if (strategy == kWhole) return Int(INT64_MIN, INT64_MAX).get_d();
  const double size = FloatSize(strategy);
  return high <= 0 || (low < 0 && Sign() < 0) ? -size : size;
}

}  // namespace tercet::inputs
