#include "engine/models/bert.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"

namespace tercet {
namespace {

// Offsets into the weights.
struct Linear {
  size_t matrix;  // [inputs, outputs]: transposed from the file, which oneDNN takes faster.
  size_t bias;
};
struct Norm {
  size_t scale;
  size_t shift;
};
struct Layer {
  Linear qkv;
  Linear attention_out;
  Norm attention_norm;
  Linear up;
  Linear down;
  Norm out_norm;
};

class Bert : public Model {
 public:
  Bert(const BertConfig& config, const SentenceOptions& options, tokenizer::Tokenizer tokenizer)
      : Model({.architecture = "bert",
               .dimensions = config.width,
               .vocabulary_size = config.vocabulary,
               .max_tokens = std::min<size_t>(options.max_tokens, config.positions),
               .pooling = options.pooling,
               .normalize = options.normalize},
              std::move(tokenizer)),
        config_(config) {
    const size_t width = config.width;
    const auto linear = [&](size_t inputs, size_t outputs) {
      return Linear{weights_.Add(inputs * outputs), weights_.Add(outputs)};
    };
    const auto norm = [&] { return Norm{weights_.Add(width), weights_.Add(width)}; };
    words_ = weights_.Add(config.vocabulary * width);
    places_ = weights_.Add(config.positions * width);
    input_norm_ = norm();
    for (int i = 0; i < config.layers; ++i) {
      layers_.push_back({linear(width, 3 * width), linear(width, width), norm(),
                         linear(width, config.inner_width), linear(config.inner_width, width),
                         norm()});
    }
  }

  absl::Status Load(const Tensors& tensors) {
    RETURN_IF_ERROR(weights_.Allocate());
    const std::string root =
        tensors.ShapeOf("bert.embeddings.word_embeddings.weight") != nullptr ? "bert." : "";
    RETURN_IF_ERROR(LoadEmbeddings(tensors, root + "embeddings."));
    const int width = config_.width;
    for (size_t i = 0; i < layers_.size(); ++i) {
      const Layer& layer = layers_[i];
      const std::string name = Cat(root, "encoder.layer.", i, ".");
      size_t column = 0;
      for (const char* part : {"query", "key", "value"}) {
        const Linear slice = {layer.qkv.matrix + column, layer.qkv.bias + column};
        RETURN_IF_ERROR(LoadLinear(tensors, Cat(name, "attention.self.", part), width, width,
                                   3 * width, slice));
        column += width;
      }
      RETURN_IF_ERROR(LoadLinear(tensors, name + "attention.output.dense", width, width, width,
                                 layer.attention_out));
      RETURN_IF_ERROR(LoadNorm(tensors, name + "attention.output.LayerNorm", layer.attention_norm));
      RETURN_IF_ERROR(LoadLinear(tensors, name + "intermediate.dense", width, config_.inner_width,
                                 config_.inner_width, layer.up));
      RETURN_IF_ERROR(LoadLinear(tensors, name + "output.dense", config_.inner_width, width, width,
                                 layer.down));
      RETURN_IF_ERROR(LoadNorm(tensors, name + "output.LayerNorm", layer.out_norm));
      FoldValueBias(layer);
    }
    return absl::OkStatus();
  }

  Sequence Tokenize(std::string_view text) const override {
    const size_t room = info_.max_tokens - tokenizer_.prefix().size() - tokenizer_.suffix().size();
    std::vector<int32_t> ids = tokenizer_.Encode(text, room + 1);
    const bool truncated = ids.size() > room;
    if (truncated) ids.pop_back();
    ids.insert(ids.begin(), tokenizer_.prefix().begin(), tokenizer_.prefix().end());
    ids.insert(ids.end(), tokenizer_.suffix().begin(), tokenizer_.suffix().end());
    return {std::move(ids), truncated};
  }

  absl::StatusOr<Sequence> Accept(std::vector<int32_t> ids) const override {
    if (ids.empty()) return Invalid("token_ids is empty, and this model needs at least one token");
    if (ids.size() <= info_.max_tokens) return Sequence{std::move(ids), false};
    // A closing [SEP] stays, so the result is that of the same text.
    const std::vector<int32_t>& suffix = tokenizer_.suffix();
    const bool closed = std::equal(suffix.rbegin(), suffix.rend(), ids.rbegin());
    ids.resize(info_.max_tokens);
    if (closed) std::copy(suffix.rbegin(), suffix.rend(), ids.rbegin());
    return Sequence{std::move(ids), true};
  }

  // A core reaches its speed by 256 rows, and more only spills its cache.
  Batching batching() const override {
    return {.cpu_budget = 512, .gpu_budget = 32768, .least_cost = 8, .half_precision = true};
  }

  MemoryNeed Need(size_t tokens, size_t sequences, DType type) const override {
    return {StagingBytes(tokens, sequences),
            MemoryNeed::Arrays(
                3, tokens * (2 * size_t{1} * config_.width + WideColumns()) * SizeOf(type))};
  }

  const float* Enqueue(std::span<const Sequence* const> sequences, size_t tokens, DType type,
                       Workspace& workspace) const override {
    const Staged<int32_t> ids = workspace.Stage<int32_t>(tokens);
    const Staged<int32_t> positions = workspace.Stage<int32_t>(tokens);
    int max_length = 0;
    int64_t pairs = 0;
    for (size_t at = 0; const Sequence* sequence : sequences) {
      std::ranges::copy(sequence->ids, ids.host + at);
      std::iota(positions.host + at, positions.host + at + sequence->ids.size(), 0);
      at += sequence->ids.size();
      pairs += std::ssize(sequence->ids) * std::ssize(sequence->ids);
      max_length = std::max(max_length, static_cast<int>(sequence->ids.size()));
    }
    const int32_t* offsets = StageOffsets(sequences, workspace);
    workspace.Upload();

    const auto w = [&, base = weights_.On(workspace.device())](size_t offset) {
      return base + offset * SizeOf(type);
    };
    const int rows = static_cast<int>(tokens);
    const int count = static_cast<int>(sequences.size());
    const int width = config_.width;
    const int inner = config_.inner_width;
    void* state = workspace.Scratch<std::byte>(tokens * width * SizeOf(type));
    void* narrow = workspace.Scratch<std::byte>(tokens * width * SizeOf(type));
    void* wide = workspace.Scratch<std::byte>(tokens * WideColumns() * SizeOf(type));
    const auto add_norm = [&](const void* update, const void* bias, Norm norm) {
      workspace.Enqueue(AddNorm{state, update, bias, w(norm.scale), w(norm.shift), rows, width,
                                config_.epsilon, type});
    };
    workspace.Enqueue(GatherTokens{ids.device, positions.device, w(words_), w(places_), rows, width,
                                   state, type});
    add_norm(nullptr, nullptr, input_norm_);
    for (const Layer& layer : layers_) {
      workspace.Enqueue(MatMul{state, w(layer.qkv.matrix), rows, width, 3 * width, wide, type});
      workspace.Enqueue(Attention{wide, w(layer.qkv.bias), offsets, count, max_length, pairs,
                                  config_.heads, width / config_.heads, narrow, type});
      workspace.Enqueue(
          MatMul{narrow, w(layer.attention_out.matrix), rows, width, width, wide, type});
      add_norm(wide, w(layer.attention_out.bias), layer.attention_norm);
      workspace.Enqueue(MatMul{state, w(layer.up.matrix), rows, width, inner, wide, type});
      workspace.Enqueue(
          BiasActivation{wide, w(layer.up.bias), rows, inner, config_.activation, type});
      workspace.Enqueue(MatMul{wide, w(layer.down.matrix), rows, inner, width, narrow, type});
      add_norm(narrow, w(layer.down.bias), layer.out_norm);
    }
    const Staged<float> out = workspace.Stage<float>(sequences.size() * width);
    workspace.Enqueue(Pool{state, nullptr, nullptr, offsets, count, width, info_.pooling,
                           info_.normalize, out.device, type});
    return out.host;
  }

 private:
  size_t WideColumns() const { return std::max(3 * config_.width, config_.inner_width); }

  // Attention's weights add up to 1, so the values' bias passes through it unchanged and
  // can join the next bias. The keys' bias moves all of a query's scores alike, and is dropped.
  void FoldValueBias(const Layer& layer) {
    const size_t width = config_.width;
    float* w = weights_.host();
    for (size_t in = 0; in < width; ++in) {
      for (size_t out = 0; out < width; ++out) {
        w[layer.attention_out.bias + out] +=
            w[layer.qkv.bias + 2 * width + in] * w[layer.attention_out.matrix + in * width + out];
      }
    }
  }

  absl::Status LoadEmbeddings(const Tensors& tensors, const std::string& name) {
    const size_t width = config_.width;
    float* places = weights_.host() + places_;
    std::vector<float> types(config_.token_types * width);
    RETURN_IF_ERROR(tensors.Read(name + "word_embeddings.weight",
                                 {config_.vocabulary, config_.width}, weights_.host() + words_));
    RETURN_IF_ERROR(tensors.Read(name + "position_embeddings.weight",
                                 {config_.positions, config_.width}, places));
    RETURN_IF_ERROR(tensors.Read(name + "token_type_embeddings.weight",
                                 {config_.token_types, config_.width}, types.data()));
    // Every token has type 0, so that row is added to the positions once.
    for (size_t i = 0; i < config_.positions * width; ++i) places[i] += types[i % width];
    return LoadNorm(tensors, name + "LayerNorm", input_norm_);
  }

  // The matrix's rows are `stride` apart.
  absl::Status LoadLinear(const Tensors& tensors, const std::string& name, int inputs, int outputs,
                          int stride, Linear linear) {
    std::vector<float> stored(static_cast<size_t>(inputs) * outputs);
    RETURN_IF_ERROR(tensors.Read(name + ".weight", {outputs, inputs}, stored.data()));
    float* matrix = weights_.host() + linear.matrix;
    for (ptrdiff_t in = 0; in < inputs; ++in) {
      for (ptrdiff_t out = 0; out < outputs; ++out)
        matrix[in * stride + out] = stored[out * inputs + in];
    }
    return tensors.Read(name + ".bias", {outputs}, weights_.host() + linear.bias);
  }

  absl::Status LoadNorm(const Tensors& tensors, const std::string& name, Norm norm) {
    const bool old_names = tensors.ShapeOf(name + ".gamma") != nullptr;
    RETURN_IF_ERROR(tensors.Read(name + (old_names ? ".gamma" : ".weight"), {config_.width},
                                 weights_.host() + norm.scale));
    return tensors.Read(name + (old_names ? ".beta" : ".bias"), {config_.width},
                        weights_.host() + norm.shift);
  }

  const BertConfig config_;
  size_t words_ = 0;
  size_t places_ = 0;
  Norm input_norm_ = {};
  std::vector<Layer> layers_;
};

absl::StatusOr<Activation> ReadActivation(const std::string& name) {
  if (name == "gelu") return Activation::kGelu;
  if (name == "gelu_new" || name == "gelu_pytorch_tanh" || name == "gelu_fast")
    return Activation::kGeluTanh;
  if (name == "relu") return Activation::kRelu;
  return absl::UnimplementedError(Cat("hidden_act '", name, "' is not supported"));
}

}  // namespace

absl::StatusOr<BertConfig> BertConfig::FromJson(const Json& config) {
  BertConfig bert = {};
  struct Size {
    const char* key;
    int* value;
    int most;
  };
  for (const auto& [key, value, most] :
       {Size{"vocab_size", &bert.vocabulary, 1 << 24}, Size{"hidden_size", &bert.width, 1 << 14},
        Size{"num_hidden_layers", &bert.layers, 1 << 10},
        Size{"num_attention_heads", &bert.heads, 1 << 10},
        Size{"intermediate_size", &bert.inner_width, 1 << 16},
        Size{"max_position_embeddings", &bert.positions, 1 << 20},
        Size{"type_vocab_size", &bert.token_types, 1 << 10}}) {
    const int64_t given = config[key].Int().value_or(*value);
    if (given < 1 || given > most) return Invalid(key, " must be an integer from 1 to ", most);
    *value = static_cast<int>(given);
  }
  if (bert.width % bert.heads != 0 || bert.width / bert.heads > kMaxHeadSize) {
    return Invalid("hidden_size must be num_attention_heads times a head size of at most ",
                   kMaxHeadSize);
  }
  if (const std::string type = config["position_embedding_type"].String("absolute");
      type != "absolute") {
    return absl::UnimplementedError(Cat("position_embedding_type '", type, "' is not supported"));
  }
  if (config["is_decoder"].Bool(false))
    return absl::UnimplementedError("is_decoder is not supported");
  bert.epsilon = static_cast<float>(config["layer_norm_eps"].Double(bert.epsilon));
  if (!(bert.epsilon >= 0 && bert.epsilon < 1))
    return Invalid("layer_norm_eps must be from 0 to 1");
  ASSIGN_OR_RETURN(bert.activation, ReadActivation(config["hidden_act"].String("gelu")));
  return bert;
}

absl::StatusOr<std::unique_ptr<Model>> LoadBert(const BertConfig& config,
                                                const SentenceOptions& options,
                                                tokenizer::Tokenizer tokenizer,
                                                const Tensors& tensors) {
  if (tokenizer.id_count() > config.vocabulary) {
    return Invalid("the tokenizer has ", tokenizer.id_count(), " ids, but vocab_size is ",
                   config.vocabulary);
  }
  const size_t specials = tokenizer.prefix().size() + tokenizer.suffix().size();
  if (specials == 0) return Invalid("the tokenizer's post_processor adds no [CLS] or [SEP]");
  auto model = std::make_unique<Bert>(config, options, std::move(tokenizer));
  if (model->info().max_tokens <= specials)
    return Invalid("max_seq_length leaves no room for text");
  RETURN_IF_ERROR(model->Load(tensors));
  return model;
}

}  // namespace tercet
