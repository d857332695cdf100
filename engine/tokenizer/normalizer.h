// The `normalizer` of a tokenizer.json.

#ifndef TERCET_ENGINE_TOKENIZER_NORMALIZER_H_
#define TERCET_ENGINE_TOKENIZER_NORMALIZER_H_

#include <functional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/json.h"
#include "engine/tokenizer/text.h"

namespace tercet::tokenizer {

class Normalizer {
 public:
  // Adds the steps of `json`. As in transformers, the settings of tokenizer_config.json,
  // `config`, outrank those of a BertNormalizer.
  absl::Status Add(const Json& json, const Json& config);
  // Adds a BertNormalizer, with its defaults where `json` and `config` give no setting.
  void AddBert(const Json& json, const Json& config);
  // Adds lowercasing as the first step, which is where sentence-transformers puts it.
  void Lowercase();

  // The result is `text` or lies in `buffers`.
  TextView Apply(TextView text, Rewriter (&buffers)[2]) const;

 private:
  struct Step {
    std::function<void(std::string_view, Rewriter&)> rewrite;
    bool changes_ascii = true;
  };

  absl::Status AddReplace(const Json& json);

  std::vector<Step> steps_;
};

// The error for a step of tokenizer.json, such as its "normalizer", of an unknown type.
absl::Status UnsupportedStep(std::string_view part, const Json& step);

}  // namespace tercet::tokenizer

#endif  // TERCET_ENGINE_TOKENIZER_NORMALIZER_H_
