// Reads a checkpoint into the arrays that the encoder's ops take.

#ifndef TERCET_ENGINE_MODELS_ENCODER_ENCODER_WEIGHTS_H_
#define TERCET_ENGINE_MODELS_ENCODER_ENCODER_WEIGHTS_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/models/checkpoint/tensors.h"
#include "engine/models/encoder/encoder_config.h"
#include "kernels/weights.h"

namespace tercet {

// A layer after the pooling: one of sentence-transformers' Dense modules, or part of a classifier.
struct DenseHead {
  int inputs;
  int outputs;
  bool has_bias;
  Activation activation;
  std::shared_ptr<const Tensors> tensors;
  std::string name = "linear";
  std::string
      norm;  // The name of a norm that follows it, if any. It is among the encoder's tensors.
};

struct EncoderWeights {
  using Id = Weights::Id;
  struct Linear {
    Id matrix;
    Id bias;
    int inputs;
    int outputs;
    bool has_bias = true;  // If false, `bias` is zeros.
  };
  struct Norm {
    Id scale;
    Id shift;
  };
  // A layer's norms are those that follow its two blocks. With pre_norm, the second is really the
  // next layer's first.
  struct Layer {
    Linear qkv;
    bool adds_qkv_bias = false;  // If false, Attention adds the only part of it that matters.
    std::optional<Id> rotations;
    std::optional<Id> head_scales;
    Linear attention_out;
    Norm after_attention;
    Linear up;
    Linear down;
    Norm after_mlp;
  };

  // `max_tokens` is the longest sequence. The layers' matrices are rounded to `matrix_type`.
  static absl::StatusOr<EncoderWeights> Load(const EncoderConfig& config, const Tensors& tensors,
                                             const std::vector<DenseHead>& heads, size_t max_tokens,
                                             DType matrix_type, Weights& weights);

  Id token_table;
  std::optional<Id> position_table;
  Norm first_norm;
  bool keeps_input = false;  // The residual stream starts before first_norm, not after it.
  std::optional<Id> distance_bias;
  std::vector<Layer> layers;
  std::vector<Linear> heads;
  std::vector<std::optional<Norm>> head_norms;  // One for each head.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_ENCODER_ENCODER_WEIGHTS_H_
