// An embedding model: from text to token ids on the host, and from ids to vectors on a device.

#ifndef TERCET_ENGINE_MODELS_MODEL_H_
#define TERCET_ENGINE_MODELS_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/models/weights.h"
#include "engine/scheduler/workspace.h"
#include "engine/tokenizer/tokenizer.h"

namespace tercet {

struct ModelInfo {
  std::string architecture;  // "bert" or "static".
  int dimensions = 0;
  int vocabulary_size = 0;
  size_t max_tokens = 0;  // Special tokens count.
  Pooling pooling = Pooling::kMean;
  bool normalize = false;
  bool mock = false;
  std::string revision;
};

struct Sequence {
  std::vector<int32_t> ids;
  bool truncated = false;
};

// Thread-safe once its weights are on its devices.
class Model {
 public:
  // How a device's batches are sized, in tokens.
  struct Batching {
    size_t cpu_budget;
    size_t gpu_budget;
    size_t least_cost;    // Of one sequence. It bounds how many a batch holds.
    bool half_precision;  // Whether it gains from that on a GPU.
  };

  virtual ~Model() = default;

  const ModelInfo& info() const { return info_; }
  ModelInfo& info() { return info_; }
  Weights& weights() { return weights_; }

  // `text` is valid UTF-8.
  virtual Sequence Tokenize(std::string_view text) const = 0;
  // Cuts ids, which are within the vocabulary, to the model's length.
  virtual absl::StatusOr<Sequence> Accept(std::vector<int32_t> ids) const = 0;

  virtual Batching batching() const = 0;
  virtual MemoryNeed Need(size_t tokens, size_t sequences, DType type) const = 0;
  // Stages, uploads and enqueues a batch. Returns where Workspace::Finish will
  // leave the vectors, as [sequences, dimensions].
  virtual const float* Enqueue(std::span<const Sequence* const> sequences, size_t tokens,
                               DType type, Workspace& workspace) const = 0;

 protected:
  Model(ModelInfo info, tokenizer::Tokenizer tokenizer)
      : info_(std::move(info)), tokenizer_(std::move(tokenizer)) {}

  // The first token of each sequence, and the count of all.
  static const int32_t* StageOffsets(std::span<const Sequence* const> sequences,
                                     Workspace& workspace) {
    const Staged<int32_t> offsets = workspace.Stage<int32_t>(sequences.size() + 1);
    offsets.host[0] = 0;
    for (size_t i = 0; i < sequences.size(); ++i)
      offsets.host[i + 1] = offsets.host[i] + static_cast<int32_t>(sequences[i]->ids.size());
    return offsets.device;
  }

  // For two arrays of a word for each token, the offsets, and the vectors.
  size_t StagingBytes(size_t tokens, size_t sequences) const {
    return MemoryNeed::Arrays(4, 4 * (2 * tokens + sequences + 1 + sequences * info_.dimensions));
  }

  ModelInfo info_;
  const tokenizer::Tokenizer tokenizer_;
  Weights weights_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_MODEL_H_
