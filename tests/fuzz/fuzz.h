// What the fuzz targets share. They make one program, and TERCET_FUZZ_TARGET chooses among them.

#ifndef TERCET_TESTS_FUZZ_FUZZ_H_
#define TERCET_TESTS_FUZZ_FUZZ_H_

#include <cstddef>
#include <initializer_list>
#include <random>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace tercet::fuzz {

using Random = std::minstd_rand;

struct Target {
  const char* name;  // write_seeds.py has its seeds.
  void (*check)(std::string_view input);
  // Changes an input in a way that knows its structure. Without it, libFuzzer changes bytes.
  std::string (*mutate)(std::string_view input, Random& random) = nullptr;
};

// Each file of targets has one, as a global.
struct Registration {
  Registration(std::initializer_list<Target> targets);
};

// These end the program unless a property holds, or a status is OK.
void Require(bool holds, std::string_view detail = "",
             std::source_location at = std::source_location::current());
void Require(const absl::Status& status, std::source_location at = std::source_location::current());

// An input of several parts has this between them.
inline constexpr std::string_view kBetweenParts = "\n--8<--\n";
// With empty ones at the end, if there are fewer than `least`. Each has memory of just its size,
// so that the sanitizer sees a read past its end.
class Parts {
 public:
  explicit Parts(std::string_view input, size_t least = 1);
  size_t size() const { return parts_.size(); }
  std::string_view operator[](size_t i) const { return {parts_[i].data(), parts_[i].size()}; }
  // The input, with `part` in place of part `i`.
  std::string With(size_t i, std::string_view part) const;

 private:
  std::vector<std::vector<char>> parts_;
};

// By one of libFuzzer's own ways.
std::string MutateBytes(std::string_view bytes);
// Mostly changes one value of one part, so that JSON stays JSON.
std::string MutateJson(std::string_view input, Random& random);

// A path in a folder that is removed when the program ends.
std::string TemporaryPath(std::string_view name);
// The same, with a file there that holds `bytes`.
std::string TemporaryFile(std::string_view name, std::string_view bytes);

}  // namespace tercet::fuzz

#endif  // TERCET_TESTS_FUZZ_FUZZ_H_
