#include "engine/models/mock_model.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "engine/models/encoder/cross_encoder.h"
#include "engine/models/encoder/encoder.h"
#include "engine/models/static_model.h"

namespace tercet {
namespace {

constexpr int kVocabulary = 30522;  // BERT's, so that real token ids are accepted.

// Single characters and all three-letter pieces, which cuts code about as finely as BERT does.
absl::StatusOr<std::unique_ptr<tokenizer::Tokenizer>> MockTokenizer() {
  std::vector<std::string> entries = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"};
  for (char c = '!'; c <= '~'; ++c) entries.insert(entries.end(), {{c}, {'#', '#', c}});
  for (char a = 'a'; a <= 'z'; ++a) {
    for (char b = 'a'; b <= 'z'; ++b) {
      entries.push_back({a, b});
      for (char c = 'a'; c <= 'z'; ++c) entries.push_back({'#', '#', a, b, c});
    }
  }
  return tokenizer::Tokenizer::FromVocabulary(entries, Json());
}

absl::StatusOr<std::unique_ptr<Model>> Load(std::string_view shape, DType matrix_type) {
  ASSIGN_OR_RETURN(auto tokenizer, MockTokenizer());
  const auto bert = [&](int width, int layers, int heads,
                        size_t max_tokens) -> absl::StatusOr<std::unique_ptr<Model>> {
    JsonObject sizes;
    sizes.Add("model_type", "bert")
        .Add("vocab_size", kVocabulary)
        .Add("max_position_embeddings", 512);
    sizes.Add("hidden_size", width).Add("intermediate_size", 4 * width);
    const std::string text =
        sizes.Add("num_hidden_layers", layers).Add("num_attention_heads", heads).Finish();
    ASSIGN_OR_RETURN(const JsonDocument json, JsonDocument::Parse(text));
    ASSIGN_OR_RETURN(const EncoderConfig config, EncoderConfig::FromJson(json.root()));
    EncoderOptions options = {
        .normalize = shape != "reranker", .max_tokens = max_tokens, .matrix_type = matrix_type};
    const std::shared_ptr<const Tensors> tensors = MockTensors();
    if (shape == "reranker")
      RETURN_IF_ERROR(AddClassifier(config, Json(), Json(), tensors, options));
    return LoadEncoder(config, options, std::move(tokenizer), *tensors);
  };
  if (shape == "bert-tiny" || shape == "reranker") return bert(128, 2, 2, 512);
  if (shape == "minilm") return bert(384, 6, 12, 256);
  if (shape == "bert-base") return bert(768, 12, 12, 512);
  if (shape == "static")
    return LoadStaticModel({.shape = {kVocabulary, 256}, .normalize = true}, std::move(tokenizer),
                           *MockTensors());
  return Invalid("the mock shapes are bert-tiny, minilm, bert-base, reranker and static");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> LoadMockModel(std::string_view shape, DType matrix_type) {
  ASSIGN_OR_RETURN(std::unique_ptr<Model> model, Load(shape, matrix_type));
  model->info().mock = true;
  return model;
}

}  // namespace tercet
