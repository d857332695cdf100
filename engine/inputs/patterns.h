// Generates text for regular expressions.

#ifndef TERCET_ENGINE_INPUTS_PATTERNS_H_
#define TERCET_ENGINE_INPUTS_PATTERNS_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/inputs/random.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace tercet::inputs {

// Accepts any text as a pattern of Python's `re`. Anchors, lookarounds and backreferences are
// ignored, so a match is not certain.
std::u32string SampleOfPattern(std::u32string_view pattern, Random& random);

// A bound on strings. RE2 checks it, in time that is linear in the text.
class Pattern {
 public:
  // Fails for what RE2 lacks, such as lookarounds, and if no sample matches.
  static absl::StatusOr<std::shared_ptr<const Pattern>> Compile(std::string_view pattern);

  // As Python's re.search.
  bool IsFoundIn(std::u32string_view text) const;
  std::u32string Sample(Random& random) const { return SampleOfPattern(source_, random); }
  // A short text that matches.
  const std::u32string& example() const { return example_; }

 private:
  std::u32string source_;
  std::u32string example_;
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_PATTERNS_H_
