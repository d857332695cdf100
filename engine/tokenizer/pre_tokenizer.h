// The `pre_tokenizer` of a tokenizer.json.

#ifndef TERCET_ENGINE_TOKENIZER_PRE_TOKENIZER_H_
#define TERCET_ENGINE_TOKENIZER_PRE_TOKENIZER_H_

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "base/json.h"
#include "engine/tokenizer/split.h"

namespace tercet::tokenizer {

// Writes spaces as `mark`, and may put one before the text.
struct MarkSpaces {
  enum Lead : uint8_t { kNever, kFirst, kAlways };

  // Gives `out` the marked text.
  void Apply(const TextView& view, Rewriter& out) const;

  std::string mark;
  Lead lead;
  bool split;  // A word then begins at each mark.
};

struct PreTokenizer {
  // Adds the steps of `json`. As in transformers, `add_prefix_space` in
  // tokenizer_config.json, `config`, outranks that of a ByteLevel.
  absl::Status Add(const Json& json, const Json& config);

  std::vector<std::variant<SplitRule, MarkSpaces>> steps;
  bool byte_level = false;  // The vocabulary spells bytes, not characters.
};

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_PRE_TOKENIZER_H_
