// Fuzzes the reading of annotations. Whatever is generated, or proposed as simpler, must fit its
// type.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "engine/inputs/generator.h"
#include "engine/inputs/shrinker.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

void Check(const std::string& source) {
  const absl::StatusOr<std::unique_ptr<Module>> module = Module::Parse(source);
  for (const Expr definition : module.ok() ? (*module)->Functions() : std::vector<Expr>()) {
    const absl::StatusOr<std::unique_ptr<Function>> function =
        ReadFunction(**module, definition, {});
    if (!function.ok() || (*function)->arguments->least_size > 1000) continue;
    std::vector<std::string> cases;
    for (int number = 0; number < 4; ++number) {
      const absl::StatusOr<std::string> args =
          GenerateCase(**function, LearnCeilings(**function, cases), source.size(), number);
      if (!args.ok()) break;
      const std::optional<Value> value =
          FromJson(*(*function)->arguments, cases.emplace_back(*args));
      if (!value) std::abort();
      if (args->size() < 200) ProposeSimpler(*value, static_cast<int64_t>(source.size() % 50), 5);
    }
  }
}

}  // namespace

}  // namespace tercet::inputs

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tercet::inputs::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
