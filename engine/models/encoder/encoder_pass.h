// One batch's way through the encoder, as ops.

#ifndef TERCET_ENGINE_MODELS_ENCODER_ENCODER_PASS_H_
#define TERCET_ENGINE_MODELS_ENCODER_ENCODER_PASS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "engine/models/encoder/encoder_weights.h"
#include "engine/models/model.h"

namespace tercet {

// What a pass needs to know of its model.
struct EncoderGraph {
  EncoderConfig config;
  EncoderWeights weights;
  std::vector<Activation> head_activations;
};

// A core reaches its speed by this many rows, and more only spill its cache. A multiple of its
// tiles'.
inline constexpr size_t kCpuRows = 480;
// How many arrays of a word for each token, and of offsets, a pass stages.
inline constexpr size_t kEncoderArrays = 3;

size_t EncoderScratchBytes(const EncoderGraph& graph, size_t tokens, size_t sequences,
                           const DeviceInfo& device, DType type);

// As Model::Enqueue. `arrays` are the weights on the workspace's device.
const float* EnqueueEncoder(const EncoderGraph& graph, const ModelInfo& info,
                            const std::vector<void*>& arrays, std::span<const Sequence> sequences,
                            size_t tokens, DType type, Workspace& workspace);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_ENCODER_ENCODER_PASS_H_
