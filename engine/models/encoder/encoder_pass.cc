#include "engine/models/encoder/encoder_pass.h"

#include <algorithm>
#include <numeric>

namespace tercet {
namespace {

using Layer = EncoderWeights::Layer;
using Linear = EncoderWeights::Linear;

// The bytes of each array of scratch memory.
struct Layout {
  Layout(const EncoderGraph& graph, size_t tokens, size_t sequences, const DeviceInfo& device,
         DType type)
      : chunk(std::min(tokens, device.batch.rows_in_cache)) {
    const EncoderConfig& c = graph.config;
    const size_t size = SizeOf(type);
    state = tokens * c.width * size;
    normed = c.pre_norm ? state : 0;
    attended = tokens * c.attended_width() * size;
    wide = std::max(tokens * c.qkv_width(), chunk * c.up_width()) * size;
    gated = c.gated ? chunk * c.inner_width * size : 0;
    size_t columns = std::max(c.width, c.attended_width());
    for (const Linear& head : graph.weights.heads)
      columns = std::max<size_t>(columns, head.outputs);
    per_sequence = sequences * columns * sizeof(float);
  }

  size_t chunk;  // After attention, rows go through a layer this many at a time.
  size_t state;
  size_t normed;
  size_t attended;
  size_t wide;
  size_t gated;
  size_t per_sequence;  // Each of two arrays that have a row for each sequence.
};

// Counts the pairs of a query and a key on one side of it, at most `reach` tokens away.
int64_t PairsOnOneSide(int64_t length, int64_t reach) {
  reach = std::min(reach, length - 1);
  return reach * length - reach * (reach + 1) / 2;
}

class Pass {
 public:
  Pass(const EncoderGraph& graph, const ModelInfo& info, const std::vector<void*>& arrays,
       std::span<const Sequence> sequences, size_t tokens, DType type, Workspace& workspace)
      : graph_(graph),
        config_(graph.config),
        info_(info),
        arrays_(arrays),
        sequences_(sequences),
        tokens_(static_cast<int>(tokens)),
        count_(static_cast<int>(sequences.size())),
        type_(type),
        workspace_(workspace),
        layout_(graph, tokens, sequences.size(), workspace.device().info(), type) {}

  const float* Enqueue() {
    StageTokens();
    StagePooling();
    workspace_.Upload();
    const EncoderWeights& weights = graph_.weights;
    workspace_.Enqueue(GatherTokens{ids_, weights.position_table ? positions_ : nullptr,
                                    arrays_[weights.token_table], Optional(weights.position_table),
                                    tokens_, config_.width, state_, type_});
    const void* input = weights.keeps_input ? normed_ : state_;
    Normalize(state_, nullptr, weights.first_norm, tokens_, weights.keeps_input ? normed_ : state_);
    for (size_t i = 0; i < weights.layers.size(); ++i, input = normed_) {
      Attend(weights.layers[i], config_.layers[i], input);
      if (i + 1 == weights.layers.size() && PoolsOneToken()) KeepOnlyPooledRows();
      for (size_t row = 0; row < rows_; row += layout_.chunk) {
        workspace_.Yield();
        FinishLayer(weights.layers[i], row, static_cast<int>(std::min(layout_.chunk, rows_ - row)));
      }
      workspace_.Yield();
    }
    return PoolAndProject();
  }

 private:
  bool PoolsOneToken() const {
    return info_.pooling == Pooling::kFirst || info_.pooling == Pooling::kLast;
  }
  const void* Optional(std::optional<Weights::Id> id) const { return id ? arrays_[*id] : nullptr; }
  std::byte* Scratch(size_t bytes) { return workspace_.Scratch<std::byte>(bytes); }

  void StageTokens() {
    const Staged<int32_t> ids = workspace_.Stage<int32_t>(tokens_);
    const Staged<int32_t> positions = workspace_.Stage<int32_t>(tokens_);
    const int padding = config_.padding_id;
    const Staged<int32_t> offsets = workspace_.Stage<int32_t>(count_ + 1);
    offsets.host[count_] = tokens_;
    for (int32_t at = 0, index = 0; const Sequence& sequence : sequences_) {
      offsets.host[index++] = at;
      for (int position = padding; const int32_t id : sequence.ids) {
        ids.host[at] = id;
        positions.host[at++] = id == padding ? padding : ++position;
      }
      for (size_t i = sequence.second_type; i < sequence.ids.size(); ++i)
        positions.host[at - sequence.ids.size() + i] += config_.positions;
    }
    tile_count_ = ListQueryTiles(offsets.host, count_, nullptr);
    const Staged<QueryTile> tiles = workspace_.Stage<QueryTile>(tile_count_);
    ListQueryTiles(offsets.host, count_, tiles.host);
    tiles_ = tiles.device;
    offsets_ = offsets.device;
    ids_ = ids.device;
    positions_ = positions.device;
  }

  void StagePooling() {
    const Staged<int32_t> rows = workspace_.Stage<int32_t>(tokens_);
    const Staged<int32_t> offsets = workspace_.Stage<int32_t>(count_ + 1);
    const Staged<int32_t> each = workspace_.Stage<int32_t>(count_ + 1);
    std::iota(each.host, each.host + count_ + 1, 0);
    offsets.host[0] = 0;
    for (int i = 0, start = 0; i < count_; ++i) {
      const int length = static_cast<int>(sequences_[i].ids.size());
      int first = std::min(static_cast<int>(sequences_[i].unpooled), length - 1);
      if (info_.pooling == Pooling::kLast) first = length - 1;
      offsets.host[i + 1] = offsets.host[i] + (PoolsOneToken() ? 1 : length - first);
      std::iota(rows.host + offsets.host[i], rows.host + offsets.host[i + 1], start + first);
      start += length;
    }
    pooled_rows_ = rows.device;
    pooled_offsets_ = offsets.device;
    each_ = each.device;
  }

  void Project(const void* x, const Linear& linear, int rows, void* out, bool accumulate = false) {
    workspace_.Enqueue(MatMul{x, arrays_[linear.matrix], rows, linear.inputs, linear.outputs, out,
                              type_, info_.matrix_type, /*transposed=*/false, accumulate});
  }

  void Normalize(void* state, const void* bias, EncoderWeights::Norm norm, int rows, void* out) {
    workspace_.Enqueue(AddNorm{state, bias, arrays_[norm.scale], arrays_[norm.shift], rows,
                               config_.width, config_.epsilon, config_.centred, out, type_});
  }

  // Ends a block: adds its last projection to the residual stream, and normalises that.
  void AddToState(const void* x, const Linear& linear, EncoderWeights::Norm norm, int rows,
                  void* state, void* normed) {
    Project(x, linear, rows, state, /*accumulate=*/true);
    Normalize(state, linear.has_bias ? arrays_[linear.bias] : nullptr, norm, rows, normed);
  }

  void Attend(const Layer& layer, const EncoderConfig::LayerAttention& attention,
              const void* input) {
    const EncoderConfig& c = config_;
    Project(input, layer.qkv, tokens_, wide_);
    if (layer.adds_qkv_bias) {
      workspace_.Enqueue(BiasActivation{wide_, arrays_[layer.qkv.bias], tokens_, c.qkv_width(),
                                        Activation::kNone, wide_, type_});
    }
    // Attention rotates as it reads, but does not normalise.
    if (layer.head_scales) {
      workspace_.Enqueue(Rotate{wide_, positions_, Optional(layer.rotations),
                                Optional(layer.head_scales), c.epsilon, tokens_, c.heads,
                                c.key_heads, c.head_size, type_});
    }
    int64_t pairs = tokens_;
    for (const Sequence& sequence : sequences_) {
      const int length = static_cast<int>(sequence.ids.size());
      pairs += PairsOnOneSide(length, attention.behind) + PairsOnOneSide(length, attention.ahead);
    }
    workspace_.Enqueue(
        Attention{wide_, layer.rotations ? nullptr : arrays_[layer.qkv.bias], offsets_, tiles_,
                  count_, tile_count_, tokens_, pairs, c.heads, c.key_heads, c.head_size, attended_,
                  type_, attention.behind, attention.ahead, Optional(graph_.weights.distance_bias),
                  layer.head_scales ? nullptr : Optional(layer.rotations), positions_});
  }

  // After the last attention no row depends on another.
  void KeepOnlyPooledRows() {
    workspace_.Enqueue(GatherTokens{pooled_rows_, nullptr, state_, nullptr, count_, config_.width,
                                    per_sequence_[0], type_});
    workspace_.Enqueue(GatherTokens{pooled_rows_, nullptr, attended_, nullptr, count_,
                                    config_.attended_width(), per_sequence_[1], type_});
    state_ = per_sequence_[0];
    attended_ = per_sequence_[1];
    if (!config_.pre_norm) normed_ = state_;
    rows_ = count_;
    pooled_rows_ = nullptr;
  }

  void FinishLayer(const Layer& layer, size_t first, int rows) {
    const EncoderConfig& c = config_;
    const size_t size = SizeOf(type_);
    std::byte* const state = state_ + first * c.width * size;
    std::byte* const normed = normed_ + first * c.width * size;
    AddToState(attended_ + first * c.attended_width() * size, layer.attention_out,
               layer.after_attention, rows, state, normed);
    Project(normed, layer.up, rows, wide_);
    std::byte* const activated = c.gated ? gated_ : wide_;
    workspace_.Enqueue(BiasActivation{wide_, arrays_[layer.up.bias], rows, c.inner_width,
                                      c.activation, activated, type_, c.gated});
    AddToState(activated, layer.down, layer.after_mlp, rows, state, normed);
  }

  const float* PoolAndProject() {
    const Staged<float> out = workspace_.Stage<float>(sequences_.size() * info_.dimensions);
    const std::vector<Linear>& heads = graph_.weights.heads;
    // per_sequence_[0] may still hold the rows to pool, so the result goes in the other.
    auto* x = reinterpret_cast<float*>(per_sequence_[1]);
    auto* y = reinterpret_cast<float*>(per_sequence_[0]);
    workspace_.Enqueue(Pool{normed_, pooled_rows_, nullptr, pooled_offsets_, count_, config_.width,
                            info_.pooling, heads.empty() && info_.normalize,
                            heads.empty() ? out.device : x, type_});
    for (size_t i = 0; i < heads.size(); ++i, std::swap(x, y)) {
      workspace_.Enqueue(
          MatMul{x, arrays_[heads[i].matrix], count_, heads[i].inputs, heads[i].outputs, y});
      workspace_.Enqueue(BiasActivation{y, arrays_[heads[i].bias], count_, heads[i].outputs,
                                        graph_.head_activations[i], y});
      if (const std::optional<EncoderWeights::Norm> norm = graph_.weights.head_norms[i]) {
        workspace_.Enqueue(AddNorm{y, nullptr, arrays_[norm->scale], arrays_[norm->shift], count_,
                                   heads[i].outputs, config_.epsilon, config_.centred, y});
      }
    }
    if (!heads.empty()) {
      workspace_.Enqueue(Pool{x, nullptr, nullptr, each_, count_, info_.dimensions, Pooling::kFirst,
                              info_.normalize, out.device});
    }
    return out.host;
  }

  const EncoderGraph& graph_;
  const EncoderConfig& config_;
  const ModelInfo& info_;
  const std::vector<void*>& arrays_;
  const std::span<const Sequence> sequences_;
  const int tokens_;
  const int count_;
  const DType type_;
  Workspace& workspace_;
  const Layout layout_;
  size_t rows_ = tokens_;  // The rows that still need computing.

  const int32_t* offsets_ = nullptr;
  const QueryTile* tiles_ = nullptr;
  int tile_count_ = 0;
  const int32_t* ids_ = nullptr;
  const int32_t* positions_ = nullptr;
  const int32_t* pooled_rows_ = nullptr;
  const int32_t* pooled_offsets_ = nullptr;
  const int32_t* each_ = nullptr;  // Offsets for one row a sequence.

  std::byte* state_ = Scratch(layout_.state);
  std::byte* normed_ = config_.pre_norm ? Scratch(layout_.normed) : state_;
  std::byte* attended_ = Scratch(layout_.attended);
  std::byte* const wide_ = Scratch(layout_.wide);
  std::byte* const gated_ = Scratch(layout_.gated);
  std::byte* const per_sequence_[2] = {Scratch(layout_.per_sequence),
                                       Scratch(layout_.per_sequence)};
};

}  // namespace

size_t EncoderScratchBytes(const EncoderGraph& graph, size_t tokens, size_t sequences,
                           const DeviceInfo& device, DType type) {
  const Layout l(graph, tokens, sequences, device, type);
  return MemoryNeed::Arrays(
      7, l.state + l.normed + l.attended + l.wide + l.gated + 2 * l.per_sequence);
}

const float* EnqueueEncoder(const EncoderGraph& graph, const ModelInfo& info,
                            const std::vector<void*>& arrays, std::span<const Sequence> sequences,
                            size_t tokens, DType type, Workspace& workspace) {
  return Pass(graph, info, arrays, sequences, tokens, type, workspace).Enqueue();
}

}  // namespace tercet
