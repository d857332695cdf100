#include "engine/python/parse/arithmetic.h"

#include <gmpxx.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "base/number_text.h"
#include "base/status.h"

namespace tercet::python {
namespace {

using enum Tag;
using Result = std::optional<Literal>;

size_t Bits(const mpz_class& x) { return mpz_sizeinbase(x.get_mpz_t(), 2); }

Result Int(const mpz_class& x) {
  return Bits(x) > kMaxFoldedSize ? Result() : Literal{kInt, x.get_str()};
}
Result Float(double x) { return Literal{kFloat, FloatRepr(x)}; }
Result Finite(double x) { return std::isfinite(x) ? Float(x) : Result(); }

// strtod rounds correctly, as Python's `float` does, and reads the `inf` and `nan` of a repr.
double ToDouble(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

// The result is rounded only once: the quotient gets extra bits, and the last is set for any
// remainder.
Result TrueDivide(const mpz_class& a, const mpz_class& b) {
  const size_t shift = Bits(b) + 64;
  const mpz_class scaled = abs(a) << shift;
  const mpz_class quotient = scaled / abs(b) * 2 + (scaled % b != 0 ? 1 : 0);
  return Finite(
      ToDouble(Cat((a < 0) != (b < 0) ? "-0x" : "0x", quotient.get_str(16), "p-", shift + 1)));
}

Result OnFloats(Tag op, double a, double b) {
  switch (op) {
    case kAdd: return Float(a + b);
    case kSub: return Float(a - b);
    case kMult: return Float(a * b);
    case kDiv: return b == 0 ? Result() : Float(a / b);
    // Python raises, or gives a complex number, exactly where std::pow's result is not finite.
    case kPow: return Finite(std::pow(a, b));
    case kMod:
    case kFloorDiv: break;
    default: return std::nullopt;
  }
  if (b == 0 || !std::isfinite(a) || !std::isfinite(b)) return std::nullopt;
  // The remainder has the divisor's sign.
  const double truncated = std::fmod(a, b);
  const bool wraps = truncated != 0 && (truncated < 0) != (b < 0);
  if (op == kMod) return Float(wraps ? truncated + b : std::copysign(truncated, b));
  const double quotient = (a - truncated) / b - (wraps ? 1 : 0);
  if (quotient == 0) return Float(std::copysign(0.0, a / b));
  const double whole = std::floor(quotient);
  return Float(quotient - whole > 0.5 ? whole + 1 : whole);
}

Result OnIntegers(Tag op, const mpz_class& a, const mpz_class& b) {
  mpz_class out;
  const bool small = b >= 0 && b <= kMaxFoldedSize;
  switch (op) {
    case kAdd: return Int(a + b);
    case kSub: return Int(a - b);
    case kMult: return Int(a * b);
    case kBitAnd: return Int(a & b);
    case kBitOr: return Int(a | b);
    case kBitXor: return Int(a ^ b);
    case kLShift: return small ? Int(a << b.get_ui()) : Result();
    case kRShift: return small ? Int(a >> b.get_ui()) : Result();
    case kDiv: return b == 0 ? Result() : TrueDivide(a, b);
    case kFloorDiv:
    case kMod:
      if (b == 0) return std::nullopt;
      (op == kMod ? mpz_fdiv_r : mpz_fdiv_q)(out.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
      return Int(out);
    case kPow:
      if (!small || (Bits(a) - 1) * b.get_ui() > kMaxFoldedSize) return std::nullopt;
      mpz_pow_ui(out.get_mpz_t(), a.get_mpz_t(), b.get_ui());
      return Int(out);
    default: return std::nullopt;
  }
}

Result Repeat(const Literal& text, const mpz_class& count) {
  if (abs(count) > kMaxFoldedSize || count * text.value.size() > kMaxFoldedSize)
    return std::nullopt;
  Literal out = {text.type, ""};
  for (int64_t i = text.value.empty() ? 0 : count.get_si(); i > 0; --i) out.value += text.value;
  return out;
}

bool IsText(const Literal& x) { return x.type == kStr || x.type == kBytes; }

}  // namespace

std::optional<Literal> ApplyUnary(Tag op, const Literal& operand) {
  if (IsText(operand) || op == kNot) return std::nullopt;
  if (op == kUAdd) return operand;
  if (operand.type == kFloat) return op == kUSub ? Float(-ToDouble(operand.value)) : Result();
  return Int(-mpz_class(operand.value, 10) - (op == kInvert ? 1 : 0));
}

std::optional<Literal> ApplyBinary(Tag op, const Literal& left, const Literal& right) {
  if (IsText(left) || IsText(right)) {
    if (op == kMult && left.type == kInt) return Repeat(right, mpz_class(left.value, 10));
    if (op == kMult && right.type == kInt) return Repeat(left, mpz_class(right.value, 10));
    const bool joins = op == kAdd && left.type == right.type &&
                       left.value.size() + right.value.size() <= kMaxFoldedSize;
    return joins ? Literal{left.type, left.value + right.value} : Result();
  }
  if (left.type == kInt && right.type == kInt && !(op == kPow && right.value[0] == '-'))
    return OnIntegers(op, mpz_class(left.value, 10), mpz_class(right.value, 10));
  const double a = ToDouble(left.value);
  const double b = ToDouble(right.value);
  // An integer that no float holds is an OverflowError.
  if ((left.type == kInt && std::isinf(a)) || (right.type == kInt && std::isinf(b)))
    return std::nullopt;
  return OnFloats(op, a, b);
}

}  // namespace tercet::python
