// Reads the classifier that makes a transformer a cross-encoder, which scores a pair of texts.

#ifndef TERCET_ENGINE_MODELS_ENCODER_CROSS_ENCODER_H_
#define TERCET_ENGINE_MODELS_ENCODER_CROSS_ENCODER_H_

#include <memory>

#include "absl/status/status.h"
#include "base/json.h"
#include "engine/models/encoder/encoder.h"

namespace tercet {

// Sets the options' pooling, heads and activation. `config` is config.json, and `sentence` is
// config_sentence_transformers.json.
absl::Status AddClassifier(const EncoderConfig& encoder, const Json& config, const Json& sentence,
                           const std::shared_ptr<const Tensors>& tensors, EncoderOptions& options);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_ENCODER_CROSS_ENCODER_H_
