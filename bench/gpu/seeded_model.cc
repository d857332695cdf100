#include "bench/gpu/seeded_model.h"

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "bench/gpu/step.h"
#include "kernels/dtype.h"

namespace tercet::bench {
namespace {

// The deviation of a query's or a key's elements. That of a score is its square.
constexpr float kSharpness = 1.5F;

// A safetensors file in float16, so that both precisions start from the same values.
class Checkpoint {
 public:
  // Its rows are cut into equal parts, each of which multiplies its input's size by one of `gains`.
  void AddMatrix(const std::string& name, int rows, int columns, const std::vector<float>& gains) {
    std::vector<float> values(size_t{1} * rows * columns);
    const size_t part = values.size() / gains.size();
    for (size_t i = 0; i < gains.size(); ++i) {
      FillUniform(std::span(values).subspan(i * part, part),
                  gains[i] / std::sqrt(static_cast<float>(columns)), data_.size() + i);
    }
    Add(name + ".weight", Cat(rows, ",", columns), values);
  }

  void AddVector(const std::string& name, int size, float mean) {
    std::vector<float> values(size);
    FillUniform(values, 0.05F, data_.size());
    for (float& value : values) value += mean;
    Add(name, Cat(size), values);
  }

  std::string Finish() {
    std::string header = header_.Finish();
    header.resize(AlignUp(header.size(), 8), ' ');
    const uint64_t size = header.size();
    return Cat(std::string(reinterpret_cast<const char*>(&size), 8), header, data_);
  }

 private:
  void Add(const std::string& name, const std::string& shape, const std::vector<float>& values) {
    const size_t begin = data_.size();
    data_.resize(begin + 2 * values.size());
    ConvertFloats(values.data(), values.size(), DType::kFloat16, &data_[begin]);
    header_.AddRaw(name, Cat(R"({"dtype":"F16","shape":[)", shape, R"(],"data_offsets":[)", begin,
                             ",", data_.size(), "]}"));
  }

  JsonObject header_;
  std::string data_;
};

void AddBert(const ModelShape& shape, float queries, Checkpoint& out) {
  const int width = shape.width;
  const std::string root = shape.cross_encoder ? "bert." : "";
  const auto norm = [&](const std::string& name) {
    out.AddVector(name + ".LayerNorm.weight", width, 1);
    out.AddVector(name + ".LayerNorm.bias", width, 0);
  };
  const auto linear = [&](const std::string& name, int outputs, int inputs, float gain) {
    out.AddMatrix(name, outputs, inputs, {gain});
    out.AddVector(name + ".bias", outputs, 0);
  };
  out.AddMatrix(root + "embeddings.word_embeddings", kSeededVocabulary, width, {1});
  out.AddMatrix(root + "embeddings.position_embeddings", shape.max_tokens, width, {1});
  out.AddMatrix(root + "embeddings.token_type_embeddings", 2, width, {0.1F});
  norm(root + "embeddings");
  for (int i = 0; i < shape.layers; ++i) {
    const std::string layer = Cat(root, "encoder.layer.", i, ".");
    linear(layer + "attention.self.query", width, width, queries);
    linear(layer + "attention.self.key", width, width, kSharpness);
    linear(layer + "attention.self.value", width, width, 1);
    linear(layer + "attention.output.dense", width, width, 0.5F);
    norm(layer + "attention.output");
    linear(layer + "intermediate.dense", shape.inner_width, width, 1);
    linear(layer + "output.dense", width, shape.inner_width, 0.5F);
    norm(layer + "output");
  }
  if (!shape.cross_encoder) return;
  linear("bert.pooler.dense", width, width, 1);
  linear("classifier", 1, width, 1);
}

void AddModernBert(const ModelShape& shape, float queries, Checkpoint& out) {
  const int width = shape.width;
  out.AddMatrix("embeddings.tok_embeddings", kSeededVocabulary, width, {1});
  out.AddVector("embeddings.norm.weight", width, 1);
  for (int i = 0; i < shape.layers; ++i) {
    const std::string layer = Cat("layers.", i, ".");
    if (i > 0) out.AddVector(layer + "attn_norm.weight", width, 1);
    out.AddMatrix(layer + "attn.Wqkv", 3 * width, width, {queries, kSharpness, 1});
    out.AddMatrix(layer + "attn.Wo", width, width, {0.5F});
    out.AddVector(layer + "mlp_norm.weight", width, 1);
    out.AddMatrix(layer + "mlp.Wi", 2 * shape.inner_width, width, {1});
    out.AddMatrix(layer + "mlp.Wo", width, shape.inner_width, {0.5F});
  }
  out.AddVector("final_norm.weight", width, 1);
}

}  // namespace

absl::Status WriteSeededModel(const ModelShape& shape, bool zero_queries,
                              const std::string& folder) {
  JsonObject config;
  config.Add("model_type", shape.modern ? "modernbert" : "bert")
      .Add("vocab_size", kSeededVocabulary)
      .Add("pad_token_id", 0)
      .Add("max_position_embeddings", shape.max_tokens)
      .Add("hidden_size", shape.width)
      .Add("intermediate_size", shape.inner_width)
      .Add("num_hidden_layers", shape.layers)
      .Add("num_attention_heads", 12);
  if (shape.cross_encoder) {
    config.AddRaw("architectures", R"(["BertForSequenceClassification"])")
        .AddRaw("id2label", R"({"0": "score"})");
  }
  RETURN_IF_ERROR(WriteFile(folder + "/config.json", config.Finish()));
  RETURN_IF_ERROR(WriteFile(folder + "/vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"));
  Checkpoint checkpoint;
  (shape.modern ? AddModernBert : AddBert)(shape, zero_queries ? 0 : kSharpness, checkpoint);
  return WriteFile(folder + "/model.safetensors", checkpoint.Finish());
}

}  // namespace tercet::bench
