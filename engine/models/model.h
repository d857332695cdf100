// An embedding model: from text to token ids on the host, and from ids to vectors on a device.

#ifndef TERCET_ENGINE_MODELS_MODEL_H_
#define TERCET_ENGINE_MODELS_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error_reason.h"
#include "base/status.h"
#include "engine/runtime/workspace.h"
#include "engine/tokenizer/tokenizer.h"
#include "kernels/weights.h"

namespace tercet {

struct ModelInfo {
  std::string architecture;  // A transformer's model_type, "static" or "matrix".
  int dimensions = 0;
  int vocabulary_size = 0;
  size_t max_tokens = 0;  // Special tokens count.
  Pooling pooling = Pooling::kMean;
  bool normalize = false;
  bool mock = false;
  DType matrix_type = DType::kFloat32;  // On the CPU.
  std::string revision;
  std::map<std::string, std::string> prompts;  // By name.
  std::string default_prompt;
  bool scores_pairs = false;  // It is a cross-encoder. Its "vector" is one score.
  bool sigmoid = false;       // That score then passes through a sigmoid.
  int kept_dimensions = 0;  // The dimensions to which the model's files truncate its vectors, or 0.
};

// Offsets of tokens in a batch are 32-bit.
inline constexpr size_t kUnlimitedTokens = size_t{1} << 30;

// What becomes of input past the model's length. The values are those of tercet.v1.Overflow.
enum class Overflow : uint8_t { kTruncate = 1, kRefuse, kWindows };

// One input, ready for the model.
struct Tokens {
  size_t windows() const { return ids.size() > window ? (ids.size() + window - 1) / window : 1; }

  std::vector<int32_t> ids;  // Its windows, back to back.
  bool truncated = false;
  size_t window = SIZE_MAX;  // The length of each window but the last.
  size_t frame = 0;          // How many of each window's tokens are special, or the prompt's.
  size_t unpooled = 0;       // How many tokens at the start of each window the pooling leaves out.
  size_t second_type = SIZE_MAX;  // The index of the first token of type 1.
};

// One window of an input. It gives one vector.
struct Sequence {
  std::span<const int32_t> ids;
  size_t unpooled;
  size_t second_type = SIZE_MAX;
};

// Thread-safe once its weights are on its devices.
class Model {
 public:
  // How a device's batches are sized, in tokens.
  struct Batching {
    size_t BatchSizes::* budget;  // Which of the device's batch sizes applies.
    size_t min_cost;  // The least that a sequence costs, which limits how many a batch holds.
    // Arithmetic limits its speed, not memory, so it gains from half precision and helper threads.
    bool compute_bound;
  };

  virtual ~Model() = default;

  const ModelInfo& info() const { return info_; }
  ModelInfo& info() { return info_; }
  Weights& weights() { return weights_; }
  // Null for a bare matrix.
  const tokenizer::Tokenizer* tokenizer() const { return tokenizer_.get(); }

  // `text` is valid UTF-8, and begins with `prompt`. Only for a model with a tokenizer.
  virtual absl::StatusOr<Tokens> FromText(std::string_view text, std::string_view prompt,
                                          Overflow overflow) const = 0;
  // `ids` are within the vocabulary.
  virtual absl::StatusOr<Tokens> FromIds(std::vector<int32_t> ids, Overflow overflow) const = 0;

  // Only for a model that `scores_pairs`. Both texts are valid UTF-8.
  virtual absl::StatusOr<Tokens> FromPair(std::string_view /*first*/,
                                          std::string_view /*second*/) const {
    return absl::UnimplementedError("this model takes no pairs");
  }

  // Whether truncation would cut `text` for its length in characters, before counting its tokens.
  virtual bool CutsText(std::string_view /*text*/) const { return false; }

  virtual Batching batching() const = 0;
  virtual MemoryNeed Need(size_t tokens, size_t sequences, const DeviceInfo& device,
                          DType type) const = 0;
  // Stages, uploads and enqueues a batch. Returns where Workspace::Finish will
  // leave the vectors, as [sequences, dimensions].
  virtual const float* Enqueue(std::span<const Sequence> sequences, size_t tokens, DType type,
                               Workspace& workspace) const = 0;

 protected:
  Model(ModelInfo info, std::unique_ptr<tokenizer::Tokenizer> tokenizer)
      : info_(std::move(info)), tokenizer_(std::move(tokenizer)) {}

  absl::Status TooLong(size_t tokens) const {
    return WithReason(ErrorReason::kInputTooLong,
                      Invalid("the input is too long: it has ", tokens,
                              " tokens, and the model takes at most ", info_.max_tokens));
  }

  // The staging memory for `arrays` per-token arrays, as many arrays of offsets, and the output
  // vectors.
  size_t StagingBytes(size_t arrays, size_t tokens, size_t sequences) const {
    return MemoryNeed::Arrays(
        2 * arrays + 1, 4 * (arrays * (tokens + sequences + 1) + sequences * info_.dimensions));
  }

  ModelInfo info_;
  const std::unique_ptr<const tokenizer::Tokenizer> tokenizer_;
  Weights weights_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_MODEL_H_
