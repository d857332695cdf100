// Reads sentence-transformers' files, which describe the steps before and after a model.

#ifndef TERCET_ENGINE_MODELS_CHECKPOINT_SENTENCE_FILES_H_
#define TERCET_ENGINE_MODELS_CHECKPOINT_SENTENCE_FILES_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/models/checkpoint/model_files.h"
#include "engine/models/encoder/encoder.h"

namespace tercet {

// The steps in modules.json. Each path is "" or ends in "/".
struct Modules {
  static absl::StatusOr<Modules> Read(ModelFiles& files);

  bool is_static = false;
  std::string encoder;
  std::optional<std::string> pooling;
  std::vector<std::string> dense;
  bool normalize = false;
};

// These two refuse any setting with which sentence-transformers would do more than run the
// transformer on a text. The first reads sentence_bert_config.json. `tokenizer` is
// tokenizer_config.json.
absl::StatusOr<JsonFile> ReadTransformerSettings(ModelFiles& files, const Modules& modules);
absl::Status CheckTransformerModule(ModelFiles& files, const Modules& modules,
                                    const Json& tokenizer);

// Sets every option but max_tokens and matrix_type.
absl::StatusOr<EncoderOptions> ReadPoolingAndHeads(ModelFiles& files, const Modules& modules);

// Takes the prompts and truncate_dim from config_sentence_transformers.json.
absl::Status ReadPrompts(const Json& config, ModelInfo& info);

// Opens a folder's model.safetensors, or the shards that its index names.
absl::StatusOr<std::unique_ptr<Tensors>> OpenWeights(ModelFiles& files, const std::string& folder);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_CHECKPOINT_SENTENCE_FILES_H_
