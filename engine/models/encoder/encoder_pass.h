// Turns one batch's forward pass through the encoder into ops.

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

// A pass stages this many per-token arrays, as many arrays of offsets, and its QueryTiles.
inline constexpr size_t kEncoderArrays = 3;

size_t EncoderScratchBytes(const EncoderGraph& graph, size_t tokens, size_t sequences,
                           const DeviceInfo& device, DType type);

// Stages, uploads and enqueues a batch. Returns where Workspace::Finish will leave the vectors.
// `arrays` are the weights on the workspace's device.
const float* EnqueueEncoder(const EncoderGraph& graph, const ModelInfo& info,
                            const std::vector<void*>& arrays, std::span<const Sequence> sequences,
                            size_t tokens, DType type, Workspace& workspace);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_ENCODER_ENCODER_PASS_H_
