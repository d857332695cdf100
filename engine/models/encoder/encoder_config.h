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

// What a checkpoint calls its tensors, less ".weight". Null for one that it does not have.
struct TensorNames {
  const char* words;
  const char* places;
  const char* token_types;
  const char* input_norm;
  const char* final_norm;
  const char* layers;            // Then a layer's number, a dot, and one of those below.
  std::vector<const char*> qkv;  // One matrix, or its three parts.
  const char* attention_out;
  std::vector<const char*> up;  // One matrix, or the activated part and the other.
  const char* down;
  const char* attention_norm;
  const char* mlp_norm;
  std::vector<const char*> head_norms = {};  // Of queries and of keys.
  const char* distance_bias = nullptr;       // Not of a layer.
};

struct EncoderConfig {
  // How a layer attends.
  struct Reach {
    double rotary_base = 0;  // 0 for learned positions.
    int behind = kAnyDistance;
    int ahead = kAnyDistance;
  };

  static absl::StatusOr<EncoderConfig> FromJson(const Json& config);

  int attended_width() const { return heads * head_size; }
  int qkv_width() const { return (heads + 2 * key_heads) * head_size; }
  int up_width() const { return gated ? 2 * inner_width : inner_width; }

  std::string architecture;
  std::vector<TensorNames> namings;  // The checkpoint uses one of them.
  int vocabulary = 0;
  int width = 0;
  int heads = 0;
  int key_heads = 0;
  int head_size = 0;
  int inner_width = 0;
  int positions = 0;
  int token_types = 2;
  // RoBERTa's rule, unless it is -1: this token has this position, and the others count from the
  // next.
  int padding_id = -1;
  std::vector<Reach> layers;
  float epsilon = 1e-12F;
  Activation activation = Activation::kGelu;
  bool gated = false;
  bool pre_norm = false;     // A norm comes before its block, and the residual passes it by.
  bool centred = true;       // LayerNorm, not RMSNorm.
  bool needs_biases = true;  // Otherwise a bias that the checkpoint lacks is zero.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_ENCODER_ENCODER_CONFIG_H_
