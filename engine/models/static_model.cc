#include "engine/models/static_model.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

class StaticModel : public Model {
 public:
  StaticModel(const StaticConfig& config, tokenizer::Tokenizer tokenizer)
      : Model({.architecture = "static",
               .dimensions = static_cast<int>(config.shape[1]),
               .max_tokens = config.max_tokens,
               .normalize = config.normalize},
              std::move(tokenizer)),
        max_characters_(config.max_tokens * tokenizer_.MedianEntryLength()) {}

  absl::Status Load(const StaticConfig& config, const Tensors& tensors) {
    const Shape* mapping = tensors.ShapeOf("mapping");
    const int64_t vocabulary =
        mapping != nullptr && mapping->size() == 1 ? mapping->front() : config.shape[0];
    if (tokenizer_.id_count() > vocabulary) {
      return Invalid("the tokenizer has ", tokenizer_.id_count(), " ids, but the tensors cover ",
                     vocabulary);
    }
    info_.vocabulary_size = static_cast<int>(vocabulary);
    rows_.resize(vocabulary);
    std::iota(rows_.begin(), rows_.end(), 0);
    if (mapping != nullptr) {
      std::vector<float> stored(vocabulary);  // Exact, since there are at most 2^24 rows.
      RETURN_IF_ERROR(tensors.Read("mapping", {vocabulary}, stored.data()));
      if (std::ranges::any_of(stored, [&](double row) {
            return row < 0 || row >= static_cast<double>(config.shape[0]);
          })) {
        return absl::DataLossError("tensor mapping points outside the table");
      }
      std::ranges::transform(stored, rows_.begin(),
                             [](float row) { return static_cast<int32_t>(row); });
    }
    factors_.assign(vocabulary, 1);
    if (tensors.ShapeOf("weights") != nullptr)
      RETURN_IF_ERROR(tensors.Read("weights", {vocabulary}, factors_.data()));
    weights_.Add(config.shape[0] * config.shape[1]);
    RETURN_IF_ERROR(weights_.Allocate());
    return tensors.Read(config.table, config.shape, weights_.host());
  }

  // model2vec cuts the text by a guess at its token count, then cuts the tokens,
  // and only then drops the unknown ones.
  Sequence Tokenize(std::string_view text) const override {
    size_t end = text.size() <= max_characters_ ? text.size() : 0;
    for (size_t count = 0; end < text.size() && count < max_characters_; ++count)
      NextCodePoint(text, end);
    Sequence sequence = Cut(tokenizer_.Encode(text.substr(0, end), info_.max_tokens + 1));
    sequence.truncated = sequence.truncated || end < text.size();
    std::erase(sequence.ids, tokenizer_.unknown_id());
    return sequence;
  }

  absl::StatusOr<Sequence> Accept(std::vector<int32_t> ids) const override {
    return Cut(std::move(ids));
  }

  Batching batching() const override {
    return {
        .cpu_budget = 1 << 15, .gpu_budget = 1 << 19, .least_cost = 64, .half_precision = false};
  }

  MemoryNeed Need(size_t tokens, size_t sequences, DType /*type*/) const override {
    return {StagingBytes(tokens, sequences), 0};
  }

  const float* Enqueue(std::span<const Sequence* const> sequences, size_t tokens, DType /*type*/,
                       Workspace& workspace) const override {
    const Staged<int32_t> rows = workspace.Stage<int32_t>(tokens);
    const Staged<float> factors = workspace.Stage<float>(tokens);
    for (size_t at = 0; const Sequence* sequence : sequences) {
      for (const int32_t id : sequence->ids) {
        rows.host[at] = rows_[id];
        factors.host[at++] = factors_[id];
      }
    }
    const int32_t* offsets = StageOffsets(sequences, workspace);
    workspace.Upload();
    const Staged<float> out = workspace.Stage<float>(sequences.size() * info_.dimensions);
    workspace.Enqueue(Pool{weights_.On(workspace.device()), rows.device, factors.device, offsets,
                           static_cast<int>(sequences.size()), info_.dimensions, Pooling::kMean,
                           info_.normalize, out.device});
    return out.host;
  }

 private:
  Sequence Cut(std::vector<int32_t> ids) const {
    const bool truncated = ids.size() > info_.max_tokens;
    if (truncated) ids.resize(info_.max_tokens);
    return {std::move(ids), truncated};
  }

  const size_t max_characters_;
  std::vector<int32_t> rows_;   // By token id.
  std::vector<float> factors_;  // By token id.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> LoadStaticModel(const StaticConfig& config,
                                                       tokenizer::Tokenizer tokenizer,
                                                       const Tensors& tensors) {
  const Shape& shape = config.shape;
  if (shape.size() != 2 || shape[0] < 1 || shape[0] > (1 << 24) || shape[1] < 1 ||
      shape[1] > (1 << 16)) {
    return Invalid("tensor ", config.table,
                   " must be a matrix of at most 2^24 rows and 2^16 columns");
  }
  for (const std::string& name : tensors.Names()) {
    if (name != config.table && name != "mapping" && name != "weights") {
      return absl::UnimplementedError(
          Cat("the static model has a tensor that is not supported: ", name));
    }
  }
  auto model = std::make_unique<StaticModel>(config, std::move(tokenizer));
  RETURN_IF_ERROR(model->Load(config, tensors));
  return model;
}

}  // namespace tercet
