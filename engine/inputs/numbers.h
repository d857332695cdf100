// Generates the numbers of one case.

#ifndef TERCET_ENGINE_INPUTS_NUMBERS_H_
#define TERCET_ENGINE_INPUTS_NUMBERS_H_

#include <gmpxx.h>

#include <vector>

#include "engine/inputs/hints.h"
#include "engine/inputs/random.h"

namespace tercet::inputs {

// The results may fall outside the bounds, so the caller must check them and retry.
class NumberGenerator {
 public:
  NumberGenerator(Random& random, const CaseStyle& style, const Hints& hints)
      : random_(random), style_(style), hints_(hints) {}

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

  mpz_class Size(int strategy, size_t bits);
  mpz_class Near(const std::vector<mpz_class>& others);
  double FloatSize(int strategy);
  double Nudge(double value);
  int Sign() {
    return !style_.positive && random_.Percent(style_.level == CaseStyle::kExtreme ? 45 : 30) ? -1
                                                                                              : 1;
  }
  int Offset() { return random_.Percent(50) ? 0 : random_.Between(-1, 1); }

  Random& random_;
  const CaseStyle& style_;
  const Hints& hints_;
  std::vector<mpz_class> ints_;
  std::vector<double> floats_;
  int int_strategy_ = -1;
  int float_strategy_ = -1;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_NUMBERS_H_
