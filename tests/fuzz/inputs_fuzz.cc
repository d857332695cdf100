// Fuzzes the reading of annotations, of values that fit them, and of regular expressions.

#include <cstdint>
#include <string>

#include "base/utf8.h"
#include "engine/inputs/generator.h"
#include "engine/inputs/mutator.h"
#include "engine/inputs/patterns.h"
#include "engine/inputs/shrinker.h"
#include "engine/inputs/value_json.h"
#include "tests/fuzz/fuzz.h"

namespace tercet::inputs {
namespace {

using fuzz::Require;

// Whatever is generated must fit its type.
void CheckAnnotations(std::string_view bytes) {
  const std::string source(bytes);
  const absl::StatusOr<std::unique_ptr<Module>> module = Module::Parse(source);
  for (const Expr definition : module.ok() ? (*module)->Functions() : std::vector<Expr>()) {
    const absl::StatusOr<std::unique_ptr<Function>> function =
        ReadFunction(**module, definition, {});
    if (!function.ok() || (*function)->arguments->least_size > 1000) continue;
    std::vector<std::string> cases;
    for (int number = 0; number < 4; ++number) {
      const absl::StatusOr<Value> args =
          GenerateCase(**function, LearnSizeLimits(**function, cases), source.size(), number);
      if (!args.ok()) break;
      const std::optional<Value> value =
          FromJson(*(*function)->arguments, cases.emplace_back(ToJson(*args)));
      Require(value.has_value(), cases.back());
      MutateCase(**function, {{*args}, {{*args, (*function)->hints}}}, *args, source.size(),
                 number);
      if (value && cases.back().size() < 200)
        ProposeSimpler(*value, static_cast<int64_t>(source.size() % 50), 5);
    }
  }
}

// A module, then arguments for its functions. Those that are read can be written and read again.
void CheckArguments(std::string_view input) {
  const fuzz::Parts parts(input, 2);
  const absl::StatusOr<std::unique_ptr<Module>> module = Module::Parse(std::string(parts[0]));
  for (const Expr definition : module.ok() ? (*module)->Functions() : std::vector<Expr>()) {
    const absl::StatusOr<std::unique_ptr<Function>> function =
        ReadFunction(**module, definition, {});
    if (!function.ok()) continue;
    const Type& type = *(*function)->arguments;
    const std::optional<Value> value = FromJson(type, parts[1]);
    if (!value) continue;
    const std::string written = ToJson(*value);
    const std::optional<Value> again = FromJson(type, written);
    Require(again && ToJson(*again) == written, written);
    ProposeSimpler(*value, static_cast<int64_t>(input.size() % 50), 5);
  }
}

std::string MutateArguments(std::string_view input, fuzz::Random& random) {
  const fuzz::Parts parts(input, 2);
  return parts.With(1, fuzz::MutateJson(parts[1], random));
}

// Any text is a pattern, and its sample is made of characters.
void CheckPattern(std::string_view bytes) {
  const std::string text = RepairUtf8(bytes);
  std::u32string pattern;
  for (size_t at = 0; at < text.size();) pattern += NextCodePoint(text, at);
  Random random(bytes.size(), 0, 0);
  for (const char32_t c : SampleOfPattern(pattern, random)) Require(c <= 0x10FFFF);
}

const fuzz::Registration kInputsTargets = {{"inputs", CheckAnnotations},
                                           {"arguments", CheckArguments, MutateArguments},
                                           {"pattern", CheckPattern}};

}  // namespace
}  // namespace tercet::inputs
