// Makes a Model of a transformer.

#ifndef TERCET_ENGINE_MODELS_ENCODER_ENCODER_H_
#define TERCET_ENGINE_MODELS_ENCODER_ENCODER_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/models/encoder/encoder_weights.h"
#include "engine/models/model.h"

namespace tercet {

// What sentence-transformers' files, and the server's flags, add to config.json.
struct EncoderOptions {
  Pooling pooling = Pooling::kMean;
  bool pools_prompt = true;
  std::vector<DenseHead> heads;
  bool normalize = false;
  size_t max_tokens = SIZE_MAX;  // The model's positions bound it too.
  DType matrix_type = DType::kFloat32;
  bool scores_pairs = false;
  bool sigmoid = false;
};

absl::StatusOr<std::unique_ptr<Model>> LoadEncoder(const EncoderConfig& config,
                                                   const EncoderOptions& options,
                                                   std::unique_ptr<tokenizer::Tokenizer> tokenizer,
                                                   const Tensors& tensors);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_ENCODER_ENCODER_H_
