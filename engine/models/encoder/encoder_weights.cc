#include "engine/models/encoder/encoder_weights.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

using Id = Weights::Id;
using Linear = EncoderWeights::Linear;
using Norm = EncoderWeights::Norm;

// The rotary cosines and sines, rounded at the same steps as in PyTorch.
void FillRotations(double base, size_t positions, size_t size, float* out) {
  for (size_t i = 0; i < size / 2; ++i) {
    const float exponent = static_cast<float>(2 * i) / static_cast<float>(size);
    const float frequency = 1 / std::pow(static_cast<float>(base), exponent);
    for (size_t position = 0; position < positions; ++position) {
      const float angle = static_cast<float>(position) * frequency;
      out[position * size + i] = std::cos(angle);
      out[position * size + size / 2 + i] = std::sin(angle);
    }
  }
}

// T5's 32 buckets: on each side, eight single distances and then two for each doubling.
int BucketOf(int distance) {
  const int size = std::abs(distance);
  int bucket = std::min(size, 8);
  while (bucket >= 8 && bucket < 15 && size * size >= 64 << (bucket - 7)) ++bucket;
  return distance > 0 ? 16 + bucket : bucket;
}

// Plans every array first, so that all can be one block, and keeps the steps that fill them.
class Loader {
 public:
  Loader(const EncoderConfig& config, const Tensors& tensors, Weights& weights)
      : config_(config), tensors_(tensors), weights_(weights) {
    // A checkpoint with a task's head has the encoder under a prefix.
    for (const TensorNames& names : config.name_sets) {
      for (const char* root : {"", "model.", "bert.", "roberta.", "mpnet.", "nomic_bert."}) {
        if (!Has(Cat(root, names.layers, "0.", names.qkv[0], ".weight"))) continue;
        names_ = &names;
        root_ = root;
      }
    }
  }

  EncoderWeights Plan(const std::vector<DenseHead>& heads, size_t max_tokens, DType matrix_type) {
    EncoderWeights out = {};
    PlanEmbeddings(out);
    std::map<double, Id> rotations;
    for (size_t i = 0; i < config_.layers.size(); ++i) {
      EncoderWeights::Layer& layer = out.layers.emplace_back(PlanLayer(i, matrix_type));
      const double base = config_.layers[i].rotary_base;
      if (base > 0 && !rotations.contains(base)) {
        rotations[base] = weights_.AddFloats(max_tokens * config_.head_size);
        Later([=, this, id = rotations[base]] {
          FillRotations(base, max_tokens, config_.head_size, weights_.floats(id));
          return absl::OkStatus();
        });
      }
      if (base > 0) layer.rotations = rotations[base];
    }
    for (const DenseHead& head : heads) {
      const Linear linear =
          out.heads.emplace_back(AddLinear(head.inputs, head.outputs, DType::kFloat32, true));
      Later([=, this] {
        return Annotate(
            ReadLinear(*head.tensors, head.name, linear, 0, head.outputs, head.has_bias),
            head.name == "linear" ? "a Dense module" : "the classifier");
      });
      out.head_norms.emplace_back();
      if (!head.norm.empty()) out.head_norms.back() = PlanNorm(head.norm, /*stays_float=*/true);
    }
    return out;
  }

  absl::Status Fill() {
    RETURN_IF_ERROR(weights_.Allocate());
    for (const auto& step : steps_) RETURN_IF_ERROR(step());
    return absl::OkStatus();
  }

 private:
  void Later(std::function<absl::Status()> step) { steps_.push_back(std::move(step)); }
  bool Has(const std::string& name) const { return tensors_.ShapeOf(name) != nullptr; }
  std::string InLayer(size_t index, const char* name) const {
    return Cat(root_, names_->layers, index, ".", name);
  }

  Id PlanTable(const char* name, int rows, size_t copies = 1) {
    const Id id = weights_.AddFloats(copies * rows * config_.width);
    Later([=, this] {
      return tensors_.Read(Cat(root_, name, ".weight"), {rows, config_.width}, weights_.floats(id));
    });
    return id;
  }

  void PlanEmbeddings(EncoderWeights& out) {
    out.token_table = PlanTable(names_->token_table, config_.vocabulary);
    if (names_->position_table != nullptr)
      out.position_table =
          PlanTable(names_->position_table, config_.positions, config_.has_second_type ? 2 : 1);
    // The types' rows are added once, to the smaller table.
    if (names_->token_types != nullptr) {
      const size_t rows = out.position_table ? config_.positions : config_.vocabulary;
      Later([=, this, table = out.position_table.value_or(out.token_table)] {
        return AddTokenType(table, rows);
      });
    }
    out.keeps_input = names_->input_norm == nullptr;
    out.first_norm =
        PlanNorm(out.keeps_input ? InLayer(0, names_->attention_norm) : root_ + names_->input_norm);
    if (names_->distance_bias == nullptr) return;
    out.distance_bias = weights_.AddFloats(BiasIndex(config_.heads - 1, kBiasDistance) + 1);
    Later([this, id = *out.distance_bias] { return ReadDistanceBias(weights_.floats(id)); });
  }

  absl::Status AddTokenType(Id table, size_t rows) {
    const size_t width = config_.width;
    std::vector<float> types(config_.token_types * width);
    RETURN_IF_ERROR(tensors_.Read(Cat(root_, names_->token_types, ".weight"),
                                  {config_.token_types, config_.width}, types.data()));
    for (size_t i = 0; i < rows; ++i) {
      float* const row = weights_.floats(table) + i * width;
      if (config_.has_second_type)
        std::transform(row, row + width, &types[width], row + rows * width, std::plus());
      std::transform(row, row + width, types.begin(), row, std::plus());
    }
    return absl::OkStatus();
  }

  absl::Status ReadDistanceBias(float* out) const {
    std::vector<float> buckets(size_t{32} * config_.heads);
    RETURN_IF_ERROR(tensors_.Read(Cat(root_, names_->distance_bias, ".weight"), {32, config_.heads},
                                  buckets.data()));
    for (int head = 0; head < config_.heads; ++head) {
      for (int distance = -kBiasDistance; distance <= kBiasDistance; ++distance)
        out[BiasIndex(head, distance)] = buckets[BucketOf(distance) * config_.heads + head];
    }
    return absl::OkStatus();
  }

  EncoderWeights::Layer PlanLayer(size_t index, DType matrix_type) {
    const EncoderConfig& c = config_;
    const int keys = c.key_heads * c.head_size;
    EncoderWeights::Layer layer = {};
    layer.qkv =
        PlanLinear(index, names_->qkv, c.width, {c.attended_width(), keys, keys}, matrix_type);
    layer.attention_out =
        PlanLinear(index, {names_->attention_out}, c.attended_width(), {c.width}, matrix_type);
    if (c.layers[index].rotary_base > 0) {
      layer.adds_qkv_bias = Has(InLayer(index, names_->qkv[0]) + ".bias");
    } else {
      Later([=, this] { return FoldValueBias(layer); });
    }
    layer.up = PlanLinear(index, names_->up, c.width, std::vector(c.gated ? 2 : 1, c.inner_width),
                          matrix_type);
    layer.down = PlanLinear(index, {names_->down}, c.inner_width, {c.width}, matrix_type);
    layer.after_attention =
        PlanNorm(InLayer(index, c.pre_norm ? names_->mlp_norm : names_->attention_norm));
    if (!c.pre_norm) {
      layer.after_mlp = PlanNorm(InLayer(index, names_->mlp_norm));
    } else {
      layer.after_mlp =
          PlanNorm(index + 1 < c.layers.size() ? InLayer(index + 1, names_->attention_norm)
                                               : root_ + names_->final_norm);
    }
    if (!names_->head_norms.empty())
      layer.head_scales = weights_.AddFloats(size_t{2} * c.head_size);
    for (size_t i = 0; layer.head_scales && i < 2; ++i) {
      Later([=, this, id = *layer.head_scales] {
        return tensors_.Read(InLayer(index, names_->head_norms[i]) + ".weight", {config_.head_size},
                             weights_.floats(id) + i * config_.head_size);
      });
    }
    return layer;
  }

  // Attention's weights add up to 1, so the values' bias passes through unchanged, and can be
  // folded into the next bias. The keys' bias shifts all of a query's scores alike, and is dropped.
  // This must run just after attention_out is read, while `stored_` holds its matrix.
  absl::Status FoldValueBias(const EncoderWeights::Layer& layer) {
    const size_t width = config_.width;
    const float* values = weights_.floats(layer.qkv.bias) + 2 * width;
    float* bias = weights_.floats(layer.attention_out.bias);
    for (size_t i = 0; i < width; ++i)
      bias[i] = std::inner_product(values, values + width, &stored_[i * width], bias[i]);
    return absl::OkStatus();
  }

  Linear AddLinear(int inputs, int outputs, DType matrix_type, bool stays_float) {
    return {weights_.AddMatrix(inputs, outputs, matrix_type, stays_float),
            weights_.AddFloats(outputs, stays_float), inputs, outputs};
  }

  // `names` has a name for each of the parts in `widths`, or one name for them all.
  Linear PlanLinear(size_t index, const std::vector<const char*>& names, int inputs,
                    const std::vector<int>& widths, DType matrix_type) {
    Linear linear =
        AddLinear(inputs, std::accumulate(widths.begin(), widths.end(), 0), matrix_type, false);
    linear.has_bias = config_.needs_biases || Has(InLayer(index, names[0]) + ".bias");
    for (size_t i = 0, first = 0; i < names.size(); first += widths[i++]) {
      const std::string name = InLayer(index, names[i]);
      Later([=, this, count = names.size() == 1 ? linear.outputs : widths[i]] {
        return ReadLinear(tensors_, name, linear, first, count,
                          config_.needs_biases || Has(name + ".bias"));
      });
    }
    return linear;
  }

  absl::Status ReadLinear(const Tensors& tensors, const std::string& name, const Linear& linear,
                          size_t first, int count, bool has_bias) {
    stored_.resize(static_cast<size_t>(count) * linear.inputs);
    RETURN_IF_ERROR(tensors.Read(name + ".weight", {count, linear.inputs}, stored_.data()));
    weights_.SetColumns(linear.matrix, first, count, stored_.data());
    if (!has_bias) return absl::OkStatus();
    return tensors.Read(name + ".bias", {count}, weights_.floats(linear.bias) + first);
  }

  Norm PlanNorm(const std::string& name, bool stays_float = false) {
    const Norm norm = {weights_.AddFloats(config_.width, stays_float),
                       weights_.AddFloats(config_.width, stays_float)};
    Later([=, this]() -> absl::Status {
      const bool old_names = Has(name + ".gamma");
      const std::string shift = name + (old_names ? ".beta" : ".bias");
      RETURN_IF_ERROR(tensors_.Read(name + (old_names ? ".gamma" : ".weight"), {config_.width},
                                    weights_.floats(norm.scale)));
      if (!config_.needs_biases && !Has(shift)) return absl::OkStatus();
      return tensors_.Read(shift, {config_.width}, weights_.floats(norm.shift));
    });
    return norm;
  }

  const EncoderConfig& config_;
  const Tensors& tensors_;
  Weights& weights_;
  const TensorNames* names_ = config_.name_sets.data();
  std::string root_;
  std::vector<std::function<absl::Status()>> steps_;
  std::vector<float> stored_;  // The matrix that was read last.
};

}  // namespace

absl::StatusOr<EncoderWeights> EncoderWeights::Load(const EncoderConfig& config,
                                                    const Tensors& tensors,
                                                    const std::vector<DenseHead>& heads,
                                                    size_t max_tokens, DType matrix_type,
                                                    Weights& weights) {
  Loader loader(config, tensors, weights);
  EncoderWeights planned = loader.Plan(heads, max_tokens, matrix_type);
  RETURN_IF_ERROR(loader.Fill());
  return planned;
}

}  // namespace tercet
