// The numbers of one case.

#ifndef TERCET_ENGINE_INPUTS_NUMBERS_H_
#define TERCET_ENGINE_INPUTS_NUMBERS_H_

#include <gmpxx.h>

#include <vector>

#include "engine/inputs/dice.h"
#include "engine/inputs/hints.h"

namespace tercet::inputs {

// They heed no bounds, so a caller tries again.
class Numbers {
 public:
  Numbers(Dice& dice, const Mood& mood, const Hints& hints)
      : dice_(dice), mood_(mood), hints_(hints) {}

  mpz_class Int(const mpz_class& least, const mpz_class& most);
  double Float(double low, double high);

  // Later numbers may be related to these.
  void Remember(const mpz_class& value) {
    if (ints_.size() < kRemembered) ints_.push_back(value);
  }
  void RememberFloat(double value) {
    if (floats_.size() < kRemembered) floats_.push_back(value);
  }
  const std::vector<mpz_class>& remembered() const { return ints_; }

  mpz_class UniformInt(const mpz_class& least, const mpz_class& most);
  double UniformFloat(double low, double high);

 private:
  static constexpr size_t kRemembered = 32;

  mpz_class Size(int way, size_t bits);
  mpz_class Near(const std::vector<mpz_class>& others);
  double FloatSize(int way);
  double Nudge(double value);
  int Sign() {
    return !mood_.positive && dice_.Percent(mood_.level == Mood::kWild ? 45 : 30) ? -1 : 1;
  }
  int Offset() { return dice_.Percent(50) ? 0 : dice_.Between(-1, 1); }

  Dice& dice_;
  const Mood& mood_;
  const Hints& hints_;
  std::vector<mpz_class> ints_;
  std::vector<double> floats_;
  int int_way_ = -1;
  int float_way_ = -1;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_NUMBERS_H_
