// Static models, in which a text's vector is the mean of its tokens' rows, as in model2vec.

#ifndef TERCET_ENGINE_MODELS_STATIC_MODEL_H_
#define TERCET_ENGINE_MODELS_STATIC_MODEL_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/models/checkpoint/tensors.h"
#include "engine/models/model.h"

namespace tercet {

struct StaticConfig {
  std::string table = "embeddings";  // The tensor's name.
  Shape shape;                       // [rows, dimensions]
  size_t max_tokens = 512;
  bool normalize = false;
};

// With no tokenizer, it is a bare matrix: it takes only token ids, and other tensors are ignored.
absl::StatusOr<std::unique_ptr<Model>> LoadStaticModel(
    const StaticConfig& config, std::unique_ptr<tokenizer::Tokenizer> tokenizer,
    const Tensors& tensors);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_STATIC_MODEL_H_
