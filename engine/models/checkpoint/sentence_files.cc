#include "engine/models/checkpoint/sentence_files.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

using enum JsonType;

// The setting must be absent, or be `allowed`.
absl::Status Only(const Json& config, const char* key, const char* allowed) {
  if (!config[key].present() || config[key].String() == allowed) return absl::OkStatus();
  return absl::UnimplementedError(Cat(key, " ", config[key].text(), " is not supported"));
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

absl::StatusOr<Activation> ReadActivation(const std::string& name) {
  constexpr std::pair<const char*, Activation> kNames[] = {{".Identity", Activation::kNone},
                                                           {".Tanh", Activation::kTanh},
                                                           {".GELU", Activation::kGelu},
                                                           {".ReLU", Activation::kRelu},
                                                           {".SiLU", Activation::kSilu}};
  for (const auto& [ending, activation] : kNames) {
    if (name.starts_with("torch.nn.") && name.ends_with(ending)) return activation;
  }
  return absl::UnimplementedError(Cat("activation_function '", name, "' is not supported"));
}

absl::Status CheckActsOnPooled(const Json& config) {
  for (const char* key : {"module_input_name", "module_output_name"})
    RETURN_IF_ERROR(Only(config, key, "sentence_embedding"));
  return absl::OkStatus();
}

absl::Status CheckLoadingArguments(const Json& settings) {
  // These say how PyTorch runs the model, and not what it computes.
  constexpr std::string_view kHarmless[] = {
      "add_pooling_layer", "attn_implementation", "device_map",  "dtype",
      "low_cpu_mem_usage", "padding_side",        "torch_dtype", "trust_remote_code",
      "use_fast",          "use_safetensors"};
  for (const std::string_view group : {"model_kwargs", "processor_kwargs", "config_kwargs"}) {
    for (const auto& [key, value] : settings[group].Members()) {
      const bool applied = group == "processor_kwargs" && key == "model_max_length" && value->Int();
      if (!applied && std::ranges::count(kHarmless, key) == 0)
        return absl::UnimplementedError(Cat(group, ".", key, " is not supported"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckTransformerSettings(const Json& settings, bool is_pooled) {
  RETURN_IF_ERROR(CheckLoadingArguments(settings));
  for (const char* key : {"model_args", "tokenizer_args", "config_args", "processing_kwargs",
                          "query_length", "document_length", "query_expansion"}) {
    const Json& value = settings[key];
    if (value.type() == kObject ? !value.Members().empty() : value.present() && value.Bool(true))
      return absl::UnimplementedError(Cat(key, " is not supported"));
  }
  if (settings["modality_config"]["message"].present())
    return absl::UnimplementedError("modality_config.message, a chat template, is not supported");
  const Json& text = settings["modality_config"]["text"];
  RETURN_IF_ERROR(Only(text, "method", "forward"));
  const bool scores =
      !is_pooled && settings["transformer_task"].String() == "sequence-classification";
  RETURN_IF_ERROR(Only(text, "method_output_name", scores ? "logits" : "last_hidden_state"));
  RETURN_IF_ERROR(Only(settings, "module_output_name", scores ? "scores" : "token_embeddings"));
  return scores ? absl::OkStatus() : Only(settings, "transformer_task", "feature-extraction");
}

absl::StatusOr<DenseHead> ReadDense(const Json& config) {
  const int64_t inputs = config["in_features"].Int().value_or(0);
  const int64_t outputs = config["out_features"].Int().value_or(0);
  if (std::min(inputs, outputs) < 1 || std::max(inputs, outputs) > (1 << 16))
    return Invalid("in_features and out_features must be integers from 1 to 65536");
  if (config["use_residual"].Bool(false))
    return absl::UnimplementedError("use_residual is not supported");
  RETURN_IF_ERROR(CheckActsOnPooled(config));
  ASSIGN_OR_RETURN(const Activation activation,
                   ReadActivation(config["activation_function"].String("torch.nn.Tanh")));
  return DenseHead{static_cast<int>(inputs), static_cast<int>(outputs), config["bias"].Bool(true),
                   activation};
}

}  // namespace

absl::StatusOr<Modules> Modules::Read(ModelFiles& files) {
  RETURN_IF_ERROR(files.CheckKnown("modules.json"));
  ASSIGN_OR_RETURN(const JsonFile list, files.ReadJson("modules.json", {}, kArray));
  if (list.root().present() && list.root().Elements().empty())
    return Invalid("modules.json is not a list of modules");
  Modules modules;
  for (bool first = true; const Json* module : list.root().Elements()) {
    const std::string type = (*module)["type"].String();
    const std::string given = (*module)["path"].String();
    const std::string path = given.empty() || given == "." ? "" : given + "/";
    const auto is = [&](const char* name) {
      return type.starts_with("sentence_transformers.") && type.ends_with(name);
    };
    bool in_place = !first;
    if (is(".Transformer") || is(".StaticEmbedding")) {
      in_place = first;
      modules.is_static = is(".StaticEmbedding");
      modules.encoder = path;
    } else if (is(".Pooling")) {
      in_place = !first && !modules.is_static && !modules.pooling && !modules.normalize;
      modules.pooling = path;
    } else if (is(".Dense")) {
      in_place = modules.pooling && !modules.normalize;
      modules.dense.push_back(path);
    } else if (is(".Normalize")) {
      modules.normalize = true;
      if (!path.empty()) {
        ASSIGN_OR_RETURN(const JsonFile config, files.ReadJson(path + "config.json"));
        RETURN_IF_ERROR(Annotate(CheckActsOnPooled(config.root()), path + "config.json"));
      }
    } else {
      return absl::UnimplementedError(
          Cat("modules.json: the module '", type, "' is not supported"));
    }
    if (!in_place)
      return absl::UnimplementedError(
          Cat("modules.json: the module '", type, "' is not supported in that place"));
    first = false;
  }
  return modules;
}

absl::StatusOr<JsonFile> ReadTransformerSettings(ModelFiles& files, const Modules& modules) {
  // Early versions named the file after the architecture.
  for (const char* kind :
       {"bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet"}) {
    const std::string name = Cat(modules.encoder, "sentence_", kind, "_config.json");
    ASSIGN_OR_RETURN(JsonFile settings,
                     files.ReadJson(name, {{"max_seq_length", kInt}, {"do_lower_case", kBool}}));
    RETURN_IF_ERROR(
        Annotate(CheckTransformerSettings(settings.root(), modules.pooling.has_value()), name));
    if (!settings.root().Members().empty() || !modules.pooling) return settings;
  }
  return JsonFile::Parse("{}");
}

absl::Status CheckTransformerModule(ModelFiles& files, const Modules& modules,
                                    const Json& tokenizer) {
  RETURN_IF_ERROR(Annotate(Only(tokenizer, "truncation_side", "right"), "tokenizer_config.json"));
  if (tokenizer["split_special_tokens"].Bool(false))
    return absl::UnimplementedError("tokenizer_config.json: split_special_tokens is not supported");
  ASSIGN_OR_RETURN(const auto adapter, files.Find(modules.encoder + "adapter_config.json"));
  if (adapter) {
    return absl::UnimplementedError(
        "adapter_config.json: an adapter is not supported; merge it into the weights");
  }
  if (modules.pooling) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto chat, files.Find(modules.encoder + "chat_template.jinja"));
  if (!chat && !tokenizer["chat_template"].present()) return absl::OkStatus();
  return absl::UnimplementedError(
      "a chat template, which sentence-transformers applies where there is no modules.json, is not "
      "supported");
}

absl::StatusOr<EncoderOptions> ReadPoolingAndHeads(ModelFiles& files, const Modules& modules) {
  EncoderOptions options = {.normalize = modules.normalize};
  if (modules.pooling) {
    const std::string name = *modules.pooling + "config.json";
    RETURN_IF_ERROR(files.Require(name).status());
    ASSIGN_OR_RETURN(const JsonFile pooling, files.ReadJson(name, {{"include_prompt", kBool}}));
    ASSIGN_OR_RETURN(options.pooling, Annotate(ReadPooling(pooling.root()), name));
    options.pools_prompt = pooling["include_prompt"].Bool(true);
  }
  for (const std::string& folder : modules.dense) {
    const std::string name = folder + "config.json";
    RETURN_IF_ERROR(files.Require(name).status());
    ASSIGN_OR_RETURN(const JsonFile config, files.ReadJson(name, {{"bias", kBool},
                                                                  {"activation_function", kString},
                                                                  {"use_residual", kBool}}));
    ASSIGN_OR_RETURN(options.heads.emplace_back(), Annotate(ReadDense(config.root()), name));
    ASSIGN_OR_RETURN(options.heads.back().tensors, OpenWeights(files, folder));
  }
  return options;
}

absl::Status ReadPrompts(const Json& config, ModelInfo& info) {
  for (const auto& [name, value] : config["prompts"].Members()) {
    if (value->present() && value->type() != kString)
      return Invalid("the prompt '", name, "' must be a string");
    info.prompts[RepairUtf8(name)] = RepairUtf8(value->String());
  }
  if (const Json& name = config["default_prompt_name"]; name.present()) {
    if (!info.prompts.contains(name.String()))
      return Invalid("default_prompt_name ", name.text(), " is not among the prompts");
    info.default_prompt = info.prompts[name.String()];
  }
  if (config["truncate_dim"].present()) {
    const int64_t kept = config["truncate_dim"].Int().value_or(0);
    if (kept < 1) return Invalid("truncate_dim must be a positive integer");
    if (kept < info.dimensions) info.kept_dimensions = static_cast<int>(kept);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Tensors>> OpenWeights(ModelFiles& files, const std::string& folder) {
  const absl::StatusOr<std::string> whole = files.Require(folder + "model.safetensors");
  if (whole.ok()) return OpenTensors({*whole});
  const std::string name = folder + "model.safetensors.index.json";
  ASSIGN_OR_RETURN(const JsonFile index, files.ReadJson(name));
  if (!index.root().present()) return whole.status();
  std::set<std::string> shards;
  for (const auto& [tensor, shard] : index["weight_map"].Members()) shards.insert(shard->String());
  if (shards.empty()) return Invalid(name, " has no weight_map");
  std::vector<std::string> paths;
  for (const std::string& shard : shards) {
    ASSIGN_OR_RETURN(paths.emplace_back(), files.Require(folder + shard));
  }
  return OpenTensors(paths);
}

}  // namespace tercet
