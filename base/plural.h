// A count with its noun, for messages.

#ifndef TERCET_BASE_PLURAL_H_
#define TERCET_BASE_PLURAL_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

namespace tercet {

// "1 file", "2 files". Give `many` if the plural is not `one` with an s.
inline std::string Count(int64_t count, std::string_view one, std::string_view many = "") {
  if (count == 1) return Cat("1 ", one);
  return many.empty() ? Cat(count, " ", one, "s") : Cat(count, " ", many);
}

}  // namespace tercet

#endif  // TERCET_BASE_PLURAL_H_
