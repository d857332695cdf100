#include "engine/models/static_model.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/tokenizer/characters.h"

namespace tercet {
namespace {

// Where the first `characters` of `text` end.
size_t Utf8Offset(std::string_view text, size_t characters) {
  size_t end = std::min(characters, tokenizer::SkipAscii(text.substr(0, characters), 0));
  for (size_t count = end; end < text.size() && count < characters; ++count)
    NextCodePoint(text, end);
  return end;
}

class StaticModel : public Model {
 public:
  StaticModel(const StaticConfig& config, std::unique_ptr<tokenizer::Tokenizer> tokenizer)
      : Model({.architecture = "static",
               .dimensions = static_cast<int>(config.shape[1]),
               .max_tokens = config.max_tokens,
               .normalize = config.normalize},
              std::move(tokenizer)),
        max_characters_(tokenizer_ ? config.max_tokens * tokenizer_->median_entry_length() : 0) {
    if (!tokenizer_) info_.architecture = "matrix";
  }

  absl::Status Load(const StaticConfig& config, const Tensors& tensors) {
    const Shape* mapping = tokenizer_ ? tensors.ShapeOf("mapping") : nullptr;
    const int64_t vocabulary =
        mapping != nullptr && mapping->size() == 1 ? mapping->front() : config.shape[0];
    if (tokenizer_ && tokenizer_->id_count() > vocabulary) {
      return Invalid("the tokenizer has ", tokenizer_->id_count(), " ids, but the tensors cover ",
                     vocabulary);
    }
    info_.vocabulary_size = static_cast<int>(vocabulary);
    if (mapping != nullptr) {
      rows_.resize(vocabulary);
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
    if (tokenizer_ && tensors.ShapeOf("weights") != nullptr) {
      factors_.resize(vocabulary);
      RETURN_IF_ERROR(tensors.Read("weights", {vocabulary}, factors_.data()));
    }
    table_ = weights_.AddFloats(config.shape[0] * config.shape[1]);
    RETURN_IF_ERROR(weights_.Allocate());
    return tensors.Read(config.table, config.shape, weights_.floats(table_));
  }

  // model2vec cuts the text by a guess at its token count, then cuts the tokens,
  // and only then drops the unknown ones.
  absl::StatusOr<Tokens> FromText(std::string_view text, std::string_view /*prompt*/,
                                  Overflow overflow) const override {
    const bool cuts = overflow == Overflow::kTruncate;
    size_t end = text.size();
    if (cuts && end > max_characters_) end = Utf8Offset(text, max_characters_);
    ASSIGN_OR_RETURN(
        Tokens tokens,
        FromIds(tokenizer_->Encode(text.substr(0, end), cuts ? info_.max_tokens + 1 : SIZE_MAX),
                overflow));
    tokens.truncated = tokens.truncated || end < text.size();
    const int32_t unknown = tokenizer_->unknown_id();
    if (std::ranges::count(tokens.ids, unknown) > 0) std::erase(tokens.ids, unknown);
    return tokens;
  }

  bool CutsText(std::string_view text) const override {
    return text.size() > max_characters_ && Utf8Offset(text, max_characters_) < text.size();
  }

  // A mean can take any number of tokens, so with kWindows one window holds them all.
  absl::StatusOr<Tokens> FromIds(std::vector<int32_t> ids, Overflow overflow) const override {
    if (ids.size() <= info_.max_tokens || overflow == Overflow::kWindows)
      return Tokens{std::move(ids)};
    if (overflow == Overflow::kRefuse) return TooLong(ids.size());
    ids.resize(info_.max_tokens);
    return Tokens{std::move(ids), true};
  }

  Batching batching() const override {
    const size_t least = std::max(64, info_.dimensions / 4);
    return {.budget = &BatchSizes::pooled_tokens, .min_cost = least, .compute_bound = false};
  }

  MemoryNeed Need(size_t tokens, size_t sequences, const DeviceInfo& /*device*/,
                  DType /*type*/) const override {
    return {StagingBytes(2, tokens, sequences), 0};
  }

  const float* Enqueue(std::span<const Sequence> sequences, size_t tokens, DType /*type*/,
                       Workspace& workspace) const override {
    const Staged<int32_t> rows = workspace.Stage<int32_t>(tokens);
    const Staged<float> factors = workspace.Stage<float>(tokens);
    const Staged<int32_t> offsets = workspace.Stage<int32_t>(sequences.size() + 1);
    offsets.host[0] = 0;
    for (size_t i = 0; i < sequences.size(); ++i) {
      const int32_t at = offsets.host[i];
      offsets.host[i + 1] = at + StageDistinct(sequences[i].ids, rows.host + at, factors.host + at);
    }
    workspace.Upload();
    const Staged<float> out = workspace.Stage<float>(sequences.size() * info_.dimensions);
    workspace.Enqueue(Pool{weights_.On(workspace.device())[table_], rows.device, factors.device,
                           offsets.device, static_cast<int>(sequences.size()), info_.dimensions,
                           Pooling::kMean, info_.normalize, out.device});
    return out.host;
  }

 private:
  // Most of a function's tokens are repeats, so each row is read once, and weighed by its count.
  int32_t StageDistinct(std::span<const int32_t> ids, int32_t* rows, float* factors) const {
    thread_local std::vector<int32_t> storage;  // All zeros between calls.
    storage.resize(std::max<size_t>(storage.size(), info_.vocabulary_size));
    int32_t* const counts = storage.data();
    int32_t distinct = 0;
    for (const int32_t id : ids) {
      rows[distinct] = id;
      distinct += counts[id]++ == 0 ? 1 : 0;
    }
    const double share = static_cast<double>(distinct) / static_cast<double>(ids.size());
    for (int32_t i = 0; i < distinct; ++i) {
      const int32_t id = rows[i];
      if (!rows_.empty()) rows[i] = rows_[id];
      factors[i] = static_cast<float>(std::exchange(counts[id], 0) * share);
      if (!factors_.empty()) factors[i] *= factors_[id];
    }
    return distinct;
  }

  const size_t max_characters_;
  Weights::Id table_ = 0;
  // This and `factors_` are indexed by token id, and are empty if the model has no such tensor.
  std::vector<int32_t> rows_;
  std::vector<float> factors_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> LoadStaticModel(
    const StaticConfig& config, std::unique_ptr<tokenizer::Tokenizer> tokenizer,
    const Tensors& tensors) {
  const Shape& shape = config.shape;
  if (shape.size() != 2 || shape[0] < 1 || shape[0] > (1 << 24) || shape[1] < 1 ||
      shape[1] > (1 << 20)) {
    return Invalid("tensor ", config.table,
                   " must be a matrix of at most 2^24 rows and 2^20 columns");
  }
  for (const std::string& name : tensors.Names()) {
    if (tokenizer && name != config.table && name != "mapping" && name != "weights") {
      return absl::UnimplementedError(
          Cat("the static model has a tensor that is not supported: ", name));
    }
  }
  auto model = std::make_unique<StaticModel>(config, std::move(tokenizer));
  RETURN_IF_ERROR(model->Load(config, tensors));
  return model;
}

}  // namespace tercet
