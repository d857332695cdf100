#include "engine/models/load_model.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"
#include "engine/models/bert.h"
#include "engine/models/mock_model.h"
#include "engine/models/static_model.h"

namespace tercet {
namespace {

using tokenizer::Tokenizer;
using enum JsonType;

// Offsets of tokens in a batch are 32-bit.
constexpr int64_t kUnlimitedTokens = 1 << 30;

bool IsFolder(const std::string& spec) {
  std::error_code error;
  return std::filesystem::is_directory(spec, error);
}

// The steps in sentence-transformers' modules.json. Each path is "" or ends in "/".
struct Modules {
  bool is_static = false;
  std::string encoder;
  std::optional<std::string> pooling;
  bool normalize = false;
};

absl::StatusOr<Modules> ReadModules(ModelFiles& files) {
  RETURN_IF_ERROR(files.CheckKnown("modules.json"));
  ASSIGN_OR_RETURN(const JsonFile list, files.ReadJson("modules.json", {}, kArray));
  if (list.root().present() && list.root().Elements().empty())
    return Invalid("modules.json is not a list of modules");
  Modules modules;
  for (const Json* module : list.root().Elements()) {
    const std::string type = (*module)["type"].String();
    const std::string given = (*module)["path"].String();
    const std::string path = given.empty() || given == "." ? "" : given + "/";
    const auto is = [&](const char* name) {
      return type.starts_with("sentence_transformers.") && type.ends_with(name);
    };
    if (is(".Transformer") || is(".StaticEmbedding")) {
      modules.is_static = is(".StaticEmbedding");
      modules.encoder = path;
    } else if (is(".Pooling")) {
      modules.pooling = path;
    } else if (is(".Normalize")) {
      modules.normalize = true;
    } else {
      return absl::UnimplementedError(
          Cat("modules.json: the module '", type, "' is not supported"));
    }
  }
  return modules;
}

absl::StatusOr<Pooling> ReadPooling(const Json& config) {
  struct Mode {
    const char* name;
    const char* flag;  // Older files have one of these for each mode.
    Pooling pooling;
  };
  constexpr Mode kModes[] = {
      {"mean", "pooling_mode_mean_tokens", Pooling::kMean},
      {"cls", "pooling_mode_cls_token", Pooling::kFirst},
      {"max", "pooling_mode_max_tokens", Pooling::kMax},
      {"lasttoken", "pooling_mode_lasttoken", Pooling::kLast},
      {"mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens", Pooling::kMeanSqrt}};
  const auto flags = std::ranges::count_if(config.Members(), [](const Json::Member& member) {
    return member.key.starts_with("pooling_mode_") && member.value->Bool(false);
  });
  for (const Mode& mode : kModes) {
    if (config["pooling_mode"].String() == mode.name ||
        (flags == 1 && config[mode.flag].Bool(false)))
      return mode.pooling;
  }
  return absl::UnimplementedError(
      "the pooling must be exactly one of mean, cls, max, lasttoken and mean_sqrt_len_tokens");
}

absl::StatusOr<Tokenizer> ReadTokenizer(ModelFiles& files, const std::string& folder,
                                        const Json& config) {
  ASSIGN_OR_RETURN(const JsonFile file, files.ReadJson(folder + "tokenizer.json"));
  if (file.root().present())
    return Annotate(Tokenizer::FromJson(file.root(), config), "tokenizer.json");
  ASSIGN_OR_RETURN(const std::optional<std::string> path, files.Find(folder + "vocab.txt"));
  if (!path) return files.Require(folder + "tokenizer.json").status();
  ASSIGN_OR_RETURN(const std::string text, ReadFile(*path));
  std::vector<std::string> entries = absl::StrSplit(text, '\n');
  if (entries.back().empty()) entries.pop_back();
  for (std::string& entry : entries) std::erase(entry, '\r');
  return Annotate(Tokenizer::FromVocabulary(entries, config), "vocab.txt");
}

absl::StatusOr<std::unique_ptr<Tensors>> OpenWeights(ModelFiles& files, const std::string& folder) {
  ASSIGN_OR_RETURN(const std::string path, files.Require(folder + "model.safetensors"));
  return OpenSafetensors(path);
}

absl::StatusOr<std::unique_ptr<Model>> LoadStatic(ModelFiles& files, const Modules& modules,
                                                  const Json& config) {
  StaticConfig options;
  options.normalize = config["normalize"].Bool(modules.normalize);
  if (const Json& limit = config["max_length"]; limit.type() != JsonType::kMissing) {
    const int64_t tokens = limit.present() ? limit.Int().value_or(0) : kUnlimitedTokens;
    if (tokens < 1) return Invalid("max_length must be a positive integer or null");
    options.max_tokens = std::min(tokens, kUnlimitedTokens);
  }
  ASSIGN_OR_RETURN(Tokenizer tokenizer, ReadTokenizer(files, modules.encoder, Json()));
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
                                                       const Json& config) {
  ASSIGN_OR_RETURN(const BertConfig bert, Annotate(BertConfig::FromJson(config), "config.json"));
  // Without them the vectors would be different, and nothing would show it.
  for (const char* name : {"sentence_bert_config.json", "tokenizer_config.json"})
    RETURN_IF_ERROR(files.CheckKnown(modules.encoder + name));
  ASSIGN_OR_RETURN(const JsonFile sentence,
                   files.ReadJson(modules.encoder + "sentence_bert_config.json",
                                  {{"max_seq_length", kInt}, {"do_lower_case", kBool}}));
  ASSIGN_OR_RETURN(
      const JsonFile tokenizer_config,
      files.ReadJson(modules.encoder + "tokenizer_config.json", {{"model_max_length", kFloat},
                                                                 {"do_lower_case", kBool},
                                                                 {"strip_accents", kBool},
                                                                 {"tokenize_chinese_chars", kBool},
                                                                 {"truncation_side", kString}}));
  if (tokenizer_config["truncation_side"].String("right") != "right") {
    return absl::UnimplementedError("tokenizer_config.json: truncation_side must be right");
  }
  const double limit =
      sentence["max_seq_length"].Double(tokenizer_config["model_max_length"].Double(kInfinity));
  SentenceOptions options = {
      .normalize = modules.normalize,
      .max_tokens = static_cast<size_t>(std::fmin(std::fmax(limit, 0), kUnlimitedTokens))};
  if (modules.pooling) {
    const std::string name = *modules.pooling + "config.json";
    RETURN_IF_ERROR(files.Require(name).status());
    ASSIGN_OR_RETURN(const JsonFile pooling, files.ReadJson(name));
    ASSIGN_OR_RETURN(options.pooling, Annotate(ReadPooling(pooling.root()), name));
  }
  ASSIGN_OR_RETURN(Tokenizer tokenizer,
                   ReadTokenizer(files, modules.encoder, tokenizer_config.root()));
  if (sentence["do_lower_case"].Bool(false)) tokenizer.Lowercase();
  ASSIGN_OR_RETURN(const std::unique_ptr<Tensors> tensors, OpenWeights(files, modules.encoder));
  return LoadBert(bert, options, std::move(tokenizer), *tensors);
}

absl::StatusOr<std::unique_ptr<Model>> LoadFrom(ModelFiles& files) {
  ASSIGN_OR_RETURN(Modules modules, ReadModules(files));
  ASSIGN_OR_RETURN(const JsonFile config, files.ReadJson(modules.encoder + "config.json",
                                                         {{"model_type", kString},
                                                          {"hidden_act", kString},
                                                          {"layer_norm_eps", kFloat},
                                                          {"type_vocab_size", kInt},
                                                          {"position_embedding_type", kString},
                                                          {"is_decoder", kBool},
                                                          {"normalize", kBool}}));
  ASSIGN_OR_RETURN(const JsonFile sentence,
                   files.ReadJson("config_sentence_transformers.json", {{"normalize", kBool}}));
  if (sentence["truncate_dim"].present())
    return absl::UnimplementedError(
        "config_sentence_transformers.json: truncate_dim is not supported");
  if (!sentence["prompts"][sentence["default_prompt_name"].String()].String().empty()) {
    return absl::UnimplementedError(
        "config_sentence_transformers.json: a default prompt is not supported");
  }
  const std::string type = config["model_type"].String();
  if (type == "bert") return LoadTransformer(files, modules, config.root());
  if (!type.empty() && type != "model2vec") {
    return absl::UnimplementedError(
        Cat("config.json: model_type '", type, "' is not supported; only bert and model2vec are"));
  }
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

}  // namespace

bool IsMock(const std::string& spec) { return spec.starts_with("mock:"); }

std::string ModelName(const std::string& spec) {
  return IsFolder(spec) ? spec : spec.substr(0, spec.find('@'));
}

absl::StatusOr<std::unique_ptr<Model>> LoadModel(const std::string& spec, const HubOptions& hub) {
  if (IsMock(spec)) return LoadMockModel(spec.substr(5));
  if (IsFolder(spec)) return LoadFrom(*FolderFiles(spec));
  const std::string id = ModelName(spec);
  ASSIGN_OR_RETURN(const std::unique_ptr<ModelFiles> files,
                   HubFiles(hub, id, id == spec ? "main" : spec.substr(id.size() + 1)));
  ASSIGN_OR_RETURN(std::unique_ptr<Model> model, LoadFrom(*files));
  model->info().revision = files->revision();
  return model;
}

}  // namespace tercet
