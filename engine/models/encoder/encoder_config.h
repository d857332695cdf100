// Each transformer architecture, as a configuration of one encoder.

#ifndef TERCET_ENGINE_MODELS_ENCODER_ENCODER_CONFIG_H_
#define TERCET_ENGINE_MODELS_ENCODER_ENCODER_CONFIG_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/json.h"
#include "kernels/op.h"

namespace tercet {

// A checkpoint's names for its tensors, without ".weight". A null name means that it has no such
// tensor.
struct TensorNames {
  const char* token_table;
  const char* position_table;
  const char* token_types;
  const char* input_norm;
  const char* final_norm;
  const char* layers;  // A layer's tensor is named by this, its number, a dot, and a name below.
  std::vector<const char*> qkv;  // One matrix, or its three parts.
  const char* attention_out;
  std::vector<const char*> up;  // One matrix, or the gate's and then the other.
  const char* down;
  const char* attention_norm;
  const char* mlp_norm;
  std::vector<const char*> head_norms = {};  // The norms of queries and of keys.
  const char* distance_bias = nullptr;       // A whole name, since all layers share it.
};

struct EncoderConfig {
  // How a layer attends.
  struct LayerAttention {
    double rotary_base = 0;  // 0 for learned positions.
    int behind = kAnyDistance;
    int ahead = kAnyDistance;
  };

  static absl::StatusOr<EncoderConfig> FromJson(const Json& config);

  int attended_width() const { return heads * head_size; }
  int qkv_width() const { return (heads + 2 * key_heads) * head_size; }
  int up_width() const { return gated ? 2 * inner_width : inner_width; }

  std::string architecture;
  std::vector<TensorNames> name_sets;  // Alternatives, of which a checkpoint uses one.
  int vocabulary = 0;
  int width = 0;
  int heads = 0;
  int key_heads = 0;
  int head_size = 0;
  int inner_width = 0;
  int positions = 0;
  int token_types = 2;
  // The position table then holds every position again, for tokens of type 1.
  bool has_second_type = false;
  // Unless it is -1, positions follow RoBERTa's rule: the padding token's position is its id, and
  // the other tokens count up from the next.
  int padding_id = -1;
  std::vector<LayerAttention> layers;
  float epsilon = 1e-12F;
  Activation activation = Activation::kGelu;
  bool gated = false;
  bool pre_norm = false;     // Each norm comes before its block, and the residual bypasses it.
  bool centred = true;       // LayerNorm, not RMSNorm.
  bool needs_biases = true;  // If false, a bias that the checkpoint lacks is zero.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_ENCODER_ENCODER_CONFIG_H_
