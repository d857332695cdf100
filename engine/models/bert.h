// BERT encoders.

#ifndef TERCET_ENGINE_MODELS_BERT_H_
#define TERCET_ENGINE_MODELS_BERT_H_

#include <memory>

#include "absl/status/statusor.h"
#include "base/json.h"
#include "engine/models/model.h"
#include "engine/models/tensors.h"

namespace tercet {

// What sentence-transformers' files add to config.json.
struct SentenceOptions {
  Pooling pooling = Pooling::kMean;
  bool normalize = false;
  size_t max_tokens = SIZE_MAX;  // The model's positions bound it too.
};

struct BertConfig {
  static absl::StatusOr<BertConfig> FromJson(const Json& config);

  int vocabulary;
  int width;
  int layers;
  int heads;
  int inner_width;
  int positions;
  int token_types = 2;
  float epsilon = 1e-12F;
  Activation activation = Activation::kGelu;
};

absl::StatusOr<std::unique_ptr<Model>> LoadBert(const BertConfig& config,
                                                const SentenceOptions& options,
                                                tokenizer::Tokenizer tokenizer,
                                                const Tensors& tensors);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_BERT_H_
