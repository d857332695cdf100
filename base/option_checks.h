// Checks of command-line values, for both programs.

#ifndef TERCET_BASE_OPTION_CHECKS_H_
#define TERCET_BASE_OPTION_CHECKS_H_

#include <functional>
#include <string>

#include "absl/strings/numbers.h"
#include "base/status.h"

namespace tercet {

// Gives CLI11 an error, or "". Its own Range lets NaN through.
inline std::function<std::string(const std::string&)> Between(double least, double most) {
  return [=](const std::string& text) {
    double value = 0;
    if (absl::SimpleAtod(text, &value) && value >= least && value <= most) return std::string();
    return Cat("it must be a number from ", least, " to ", static_cast<int64_t>(most));
  };
}

}  // namespace tercet

#endif  // TERCET_BASE_OPTION_CHECKS_H_
