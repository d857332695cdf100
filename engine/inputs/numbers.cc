#include "engine/inputs/numbers.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/number_text.h"
#include "base/status.h"

namespace tercet::inputs {
namespace {

enum IntWay : uint8_t {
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

enum FloatWay : uint8_t {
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

// Where formats end, where text turns to exponents, and where adding a half rounds.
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

mpz_class Numbers::UniformInt(const mpz_class& least, const mpz_class& most) {
  const mpz_class count = most - least + 1;
  return least + dice_.Bits(BitsOf(count) + 16) % count;
}

mpz_class Numbers::Size(int way, size_t bits) {
  if (way == kSmall) return dice_.Below(dice_.Percent(50) ? 101 : 3000);
  if (way == kAnyWidth) return dice_.Bits(1 + dice_.Below(bits));
  mpz_class size;
  if (way == kRound) {
    mpz_ui_pow_ui(size.get_mpz_t(), 10,
                  dice_.Below(mood_.level == Mood::kWild ? bits * 3 / 10 + 1 : 5));
    if (dice_.Percent(60)) size *= 5 * dice_.Between(1, 20);
  } else if (way == kPower) {
    size = mpz_class(1) << (dice_.Percent(75) ? dice_.Pick(kWidths) : dice_.Below(bits + 1));
    if (dice_.Percent(12)) size = sqrt(size);  // Where a product overflows.
  } else if (way == kSquare) {
    size = dice_.Bits(1 + dice_.Below(bits / 2 + 1));
    size *= size;
  } else {
    return dice_.Below(dice_.Percent(60) ? 4 : 13);
  }
  return size + dice_.Between(-1, 1);
}

mpz_class Numbers::Near(const std::vector<mpz_class>& others) {
  const mpz_class other = dice_.Pick(others);
  mpz_class near = other;
  switch (dice_.Weighted({60, 10, 14, 6, 4, 6})) {
    case 1: near = -other; break;
    case 2: near *= dice_.Between(2, 20); break;
    case 3: near *= dice_.Between(0, 9), near += other / 2; break;
    case 4: near *= dice_.Pick(others); break;
    case 5: near += dice_.Pick(others); break;
    default: break;
  }
  return near + Offset();
}

mpz_class Numbers::Int(const mpz_class& least, const mpz_class& most) {
  const int way = mood_.Way(dice_, kIntWeights, int_way_);
  if (way == kConstant && !hints_.ints.empty()) {
    const mpz_class near = Near(hints_.ints);
    return dice_.Percent(30) ? mpz_class(near * Sign()) : near;
  }
  if (way == kRelated && !ints_.empty()) return Near(ints_);
  const size_t bits = std::max(BitsOf(least), BitsOf(most));
  // A range that is merely a machine's has edges only for wild cases.
  if ((way == kBound || way == kUniform) && (mood_.level == Mood::kWild || bits < 31)) {
    if (way == kUniform) return UniformInt(least, most);
    const int inward = dice_.Percent(70) ? 0 : dice_.Between(1, 3);
    return mood_.positive || dice_.Percent(50) ? mpz_class(most - inward)
                                               : mpz_class(least + inward);
  }
  mpz_class size = Size(way, bits);
  if (most <= 0 || (least < 0 && Sign() < 0)) size = -size;
  return size;
}

double Numbers::UniformFloat(double low, double high) {
  if (low < -1e300) low = std::min(high, 0.0) - 1000;
  if (high > 1e300) high = std::max(low, 0.0) + 1000;
  return low + (high - low) * dice_.Unit();
}

double Numbers::Nudge(double value) {
  const int offset = Offset();
  return offset == 0 || std::isinf(value) ? value : std::nextafter(value, offset * HUGE_VAL);
}

double Numbers::FloatSize(int way) {
  if (way == kSpecial) return Nudge(dice_.Pick(kSpecialFloats));
  if (way == kAnyBits) return BitCast<double>(dice_.Word() >> 1);
  if (way == kScaled) {
    const int exponent = mood_.level == Mood::kWild ? dice_.Between(-25, 25) : dice_.Between(-2, 6);
    return Decimal(1, exponent) * (dice_.Percent(25) ? 1 : dice_.Unit());
  }
  if (way == kDecimal) {
    const int digits = dice_.Between(0, dice_.Percent(50) ? 99 : 99'999);
    const int exponent = -dice_.Between(1, 3);
    return dice_.Percent(25) ? Decimal(digits * 10 + 5, exponent) : Decimal(digits, exponent);
  }
  const int eighths = dice_.Between(0, 12);
  return std::ldexp(eighths, -dice_.Weighted({4, 4, 1, 1}));
}

double Numbers::Float(double low, double high) {
  const int way = mood_.Way(dice_, kFloatWeights, float_way_);
  if (way == kFloatUniform) return UniformFloat(low, high);
  if (way == kFloatBound && (mood_.level == Mood::kWild || high - low < 1e300))
    return Nudge(dice_.Percent(50) ? low : high);
  if (way == kFloatConstant && !hints_.floats.empty() && dice_.Percent(70)) {
    const double constant = Nudge(dice_.Pick(hints_.floats));
    return dice_.Percent(30) ? constant * Sign() : constant;
  }
  if (way == kFloatConstant && !hints_.ints.empty()) {
    const double constant = Near(hints_.ints).get_d();
    return dice_.Percent(25) ? constant + 0.5 : Nudge(constant);
  }
  if (way == kFloatRelated && !floats_.empty()) {
    constexpr double kFactors[] = {1, 1, 1, -1, -1, 2, 0.5, 1.5, 3, 10, 1 + 1e-9, 1e-16};
    const double other = dice_.Pick(floats_);
    return Nudge(other * dice_.Pick(kFactors));
  }
  if (way == kWhole) return Int(INT64_MIN, INT64_MAX).get_d();
  const double size = FloatSize(way);
  return high <= 0 || (low < 0 && Sign() < 0) ? -size : size;
}

}  // namespace tercet::inputs
