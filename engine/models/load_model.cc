#include "engine/models/load_model.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/models/checkpoint/sentence_files.h"
#include "engine/models/encoder/cross_encoder.h"
#include "engine/models/mock_model.h"
#include "engine/models/static_model.h"

namespace tercet {
namespace {

using tokenizer::Tokenizer;
using enum JsonType;

bool IsFolder(const std::string& spec) {
  std::error_code error;
  return std::filesystem::is_directory(spec, error);
}

bool IsFile(const std::string& spec) {
  std::error_code error;
  return std::filesystem::is_regular_file(spec.substr(0, spec.rfind('#')), error) ||
         std::filesystem::is_regular_file(spec, error);
}

absl::StatusOr<std::unique_ptr<Tokenizer>> ReadTokenizer(ModelFiles& files,
                                                         const std::string& folder,
                                                         const Json& config, bool lowercase) {
  ASSIGN_OR_RETURN(const JsonFile file, files.ReadJson(folder + "tokenizer.json"));
  // transformers builds most tokenizers anew from their settings, but takes these as they are.
  const std::string kind = config["tokenizer_class"].String();
  const bool as_is = kind == "PreTrainedTokenizerFast" || kind == "TokenizersBackend";
  const Json none;
  if (file.root().present()) {
    return Annotate(Tokenizer::FromJson(file.root(), as_is ? none : config, lowercase),
                    "tokenizer.json");
  }
  ASSIGN_OR_RETURN(const std::optional<std::string> path, files.Find(folder + "vocab.txt"));
  if (!path) return files.Require(folder + "tokenizer.json").status();
  ASSIGN_OR_RETURN(const std::string text, ReadFile(*path));
  std::vector<std::string> entries = absl::StrSplit(text, '\n');
  if (entries.back().empty()) entries.pop_back();
  for (std::string& entry : entries) std::erase(entry, '\r');
  return Annotate(Tokenizer::FromVocabulary(entries, config, lowercase), "vocab.txt");
}

// `spec` is FILE, or FILE#TENSOR.
absl::StatusOr<std::unique_ptr<Model>> LoadMatrix(const std::string& spec) {
  std::error_code error;
  const size_t mark = std::filesystem::exists(spec, error) ? std::string::npos : spec.rfind('#');
  ASSIGN_OR_RETURN(const std::unique_ptr<Tensors> tensors, OpenTensors({spec.substr(0, mark)}));
  const std::vector<std::string> names = tensors->Names();
  const bool named = mark != std::string::npos;
  const std::string name = named ? spec.substr(mark + 1) : absl::StrJoin(names, "");
  if (tensors->ShapeOf(name) == nullptr) {
    return Invalid("the file has ", names.size(), " tensors",
                   named ? Cat(", none named ", name) : "",
                   "; choose one with FILE#NAME, or give a whole model's folder. They are: ",
                   Utf8Prefix(absl::StrJoin(names, ", "), 500));
  }
  return LoadStaticModel({name, *tensors->ShapeOf(name), kUnlimitedTokens}, nullptr, *tensors);
}

absl::StatusOr<std::unique_ptr<Model>> LoadStatic(ModelFiles& files, const Modules& modules,
                                                  const Json& config) {
  StaticConfig options;
  options.normalize = config["normalize"].Bool(modules.normalize);
  if (const Json& limit = config["max_length"]; limit.type() != JsonType::kMissing) {
    const int64_t tokens = limit.present() ? limit.Int().value_or(0) : INT64_MAX;
    if (tokens < 1) return Invalid("max_length must be a positive integer or null");
    options.max_tokens = std::min<size_t>(tokens, kUnlimitedTokens);
  }
  ASSIGN_OR_RETURN(auto tokenizer, ReadTokenizer(files, modules.encoder, Json(), false));
  ASSIGN_OR_RETURN(const std::unique_ptr<Tensors> tensors, OpenWeights(files, modules.encoder));
  for (const char* name : {"embeddings", "embedding.weight", "0"}) {
    if (const Shape* shape = tensors->ShapeOf(name)) {
      options.table = name;
      options.shape = *shape;
      return LoadStaticModel(options, std::move(tokenizer), *tensors);
    }
  }
  return Invalid(
      "model.safetensors has no tensor named embeddings or embedding.weight, and config.json gives "
      "no model_type");
}

absl::StatusOr<std::unique_ptr<Model>> LoadTransformer(ModelFiles& files, const Modules& modules,
                                                       const Json& config, const Json& whole_model,
                                                       DType matrix_type) {
  ASSIGN_OR_RETURN(const EncoderConfig encoder,
                   Annotate(EncoderConfig::FromJson(config), "config.json"));
  // Without these files the vectors would be different, and nothing would show it.
  for (const char* name : {"sentence_bert_config.json", "tokenizer_config.json"})
    RETURN_IF_ERROR(files.CheckKnown(modules.encoder + name));
  ASSIGN_OR_RETURN(const JsonFile sentence, ReadTransformerSettings(files, modules));
  ASSIGN_OR_RETURN(
      const JsonFile tokenizer_config,
      files.ReadJson(modules.encoder + "tokenizer_config.json", {{"model_max_length", kFloat},
                                                                 {"do_lower_case", kBool},
                                                                 {"strip_accents", kBool},
                                                                 {"tokenize_chinese_chars", kBool},
                                                                 {"truncation_side", kString}}));
  RETURN_IF_ERROR(CheckTransformerModule(files, modules, tokenizer_config.root()));
  const double limit = sentence["processor_kwargs"]["model_max_length"].Double(
      sentence["max_seq_length"].Double(tokenizer_config["model_max_length"].Double(kInfinity)));
  ASSIGN_OR_RETURN(EncoderOptions options, ReadPoolingAndHeads(files, modules));
  options.max_tokens = static_cast<size_t>(std::fmin(std::fmax(limit, 0), kUnlimitedTokens));
  options.matrix_type = matrix_type;
  const std::vector<const Json*> classes = config["architectures"].Elements();
  // With no modules, sentence-transformers pools a language model's last token.
  if (!modules.pooling && !classes.empty() && classes[0]->String().ends_with("ForCausalLM") &&
      config["is_causal"].Bool(true))
    options.pooling = Pooling::kLast;
  ASSIGN_OR_RETURN(auto tokenizer, ReadTokenizer(files, modules.encoder, tokenizer_config.root(),
                                                 sentence["do_lower_case"].Bool(false)));
  ASSIGN_OR_RETURN(const std::shared_ptr<const Tensors> tensors,
                   OpenWeights(files, modules.encoder));
  if (!modules.pooling && !classes.empty() &&
      classes[0]->String().ends_with("ForSequenceClassification"))
    RETURN_IF_ERROR(AddClassifier(encoder, config, whole_model, tensors, options));
  return LoadEncoder(encoder, options, std::move(tokenizer), *tensors);
}

absl::StatusOr<std::unique_ptr<Model>> LoadEither(ModelFiles& files, const JsonFile& sentence,
                                                  DType matrix_type) {
  ASSIGN_OR_RETURN(Modules modules, Modules::Read(files));
  ASSIGN_OR_RETURN(const JsonFile config,
                   files.ReadJson(modules.encoder + "config.json",
                                  {{"model_type", kString}, {"normalize", kBool}}));
  if (const std::string type = config["model_type"].String(); !type.empty() && type != "model2vec")
    return LoadTransformer(files, modules, config.root(), sentence.root(), matrix_type);
  if (config.root().present()) return LoadStatic(files, modules, config.root());
  if (!modules.is_static) {
    // model2vec also reads sentence-transformers' layouts with no modules.json.
    ASSIGN_OR_RETURN(const std::optional<std::string> nested,
                     files.Find("0_StaticEmbedding/tokenizer.json"));
    if (nested) modules.encoder = "0_StaticEmbedding/";
    if (!sentence.root().present()) return files.Require(modules.encoder + "config.json").status();
  }
  return LoadStatic(files, modules, sentence.root());
}

absl::StatusOr<std::unique_ptr<Model>> LoadFrom(ModelFiles& files, DType matrix_type) {
  constexpr char kName[] = "config_sentence_transformers.json";
  ASSIGN_OR_RETURN(
      const JsonFile sentence,
      files.ReadJson(
          kName, {{"normalize", kBool}, {"prompts", kObject}, {"default_prompt_name", kString}}));
  ASSIGN_OR_RETURN(std::unique_ptr<Model> model, LoadEither(files, sentence, matrix_type));
  if (model->batching().compute_bound) RETURN_IF_ERROR(files.CheckKnown(kName));
  RETURN_IF_ERROR(Annotate(ReadPrompts(sentence.root(), model->info()), kName));
  model->info().revision = files.revision();
  return model;
}

}  // namespace

bool IsMock(const std::string& spec) { return spec.starts_with("mock:"); }

bool IsOnHub(const std::string& spec) { return !IsMock(spec) && !IsFolder(spec) && !IsFile(spec); }

std::string ModelName(const std::string& spec) {
  return IsOnHub(spec) ? spec.substr(0, spec.find('@')) : spec;
}

absl::StatusOr<std::unique_ptr<Model>> LoadModel(const std::string& spec, const HubOptions& hub,
                                                 DType matrix_type) {
  if (IsMock(spec)) return LoadMockModel(spec.substr(5), matrix_type);
  if (IsFolder(spec)) return LoadFrom(*FolderFiles(spec), matrix_type);
  if (IsFile(spec)) return LoadMatrix(spec);
  if (spec.ends_with(".npy") || spec.find(".safetensors") != std::string::npos)
    return absl::NotFoundError("there is no such file");
  const std::string id = ModelName(spec);
  ASSIGN_OR_RETURN(const std::unique_ptr<ModelFiles> files,
                   HubFiles(hub, id, id == spec ? "main" : spec.substr(id.size() + 1)));
  absl::StatusOr<std::unique_ptr<Model>> model = LoadFrom(*files, matrix_type);
  if (!absl::IsDataLoss(model.status())) return model;
  return absl::DataLossError(
      Cat(model.status().message(), "; to fetch the model anew, delete its folder in ", hub.cache));
}

}  // namespace tercet
