#include "engine/models/encoder/encoder_config.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

using LayerAttention = EncoderConfig::LayerAttention;

// Reads settings from config.json, and keeps the first error.
class Settings {
 public:
  explicit Settings(const Json& json) : json_(json) {}

  const Json& operator[](std::string_view key) const { return json_[key]; }
  const absl::Status& status() const { return status_; }

  // Of two names for one setting, the old one if the file has it, and otherwise the new.
  const char* Either(const char* old_key, const char* key) const {
    return json_[old_key].present() ? old_key : key;
  }

  // Reads an integer setting. It is required if `fallback` is below `least`.
  int Size(const char* key, int most, int fallback = 0, int least = 1) {
    const int64_t given = json_[key].present() ? json_[key].Int().value_or(-1) : fallback;
    if (given >= least && given <= most) return static_cast<int>(given);
    status_.Update(Invalid(key, " must be an integer from ", least, " to ", most));
    return least;
  }

  bool Flag(const char* key, bool fallback) {
    if (json_[key].present() && json_[key].type() != JsonType::kBool)
      status_.Update(Invalid(key, " must be true or false"));
    return json_[key].Bool(fallback);
  }

  float Epsilon(const char* key, double fallback) {
    const double given = json_[key].present() ? json_[key].Double(-1) : fallback;
    if (!(given >= 0 && given < 1)) status_.Update(Invalid(key, " must be a number from 0 to 1"));
    return static_cast<float>(given);
  }

  Activation ActivationOf(const char* key, const char* fallback) {
    const std::string name = json_[key].present() ? json_[key].String() : fallback;
    if (name == "gelu_new" || name == "gelu_pytorch_tanh" || name == "gelu_fast")
      return Activation::kGeluTanh;
    if (name == "relu") return Activation::kRelu;
    if (name == "silu" || name == "swish") return Activation::kSilu;
    if (name != "gelu") Refuse(key);
    return Activation::kGelu;
  }

  // `parameters` is the newer files' rope_parameters, and `key` the older ones' setting.
  double RotaryBase(const Json& parameters, const char* key, double fallback) {
    for (const Json* scaling : {&parameters, &json_["rope_scaling"]}) {
      const std::string type = (*scaling)["rope_type"].String((*scaling)["type"].String("default"));
      if (type != "default")
        status_.Update(absl::UnimplementedError(Cat("rope_type '", type, "' is not supported")));
    }
    if (parameters["partial_rotary_factor"].Double(1) != 1) Refuse("rope_parameters");
    Only("partial_rotary_factor", {"1", "1.0"});
    const Json& given = parameters["rope_theta"].present() ? parameters["rope_theta"] : json_[key];
    const double base = given.present() ? given.Double(0) : fallback;
    if (!(base >= 1 && base < 1e30)) status_.Update(Invalid(key, " must be a number from 1 up"));
    return base;
  }

  // The setting must be absent, or spelled as one of `allowed`.
  void Only(const char* key, std::initializer_list<std::string_view> allowed) {
    if (json_[key].present() && std::ranges::count(allowed, json_[key].text()) == 0) Refuse(key);
  }

  void Refuse(const char* key) {
    status_.Update(absl::UnimplementedError(Cat(key, " ", json_[key].text(), " is not supported")));
  }

 private:
  const Json& json_;
  absl::Status status_;
};

// NomicBERT's first files name the sizes as GPT-2 does.
void ReadSizes(Settings& in, EncoderConfig& out) {
  out.vocabulary = in.Size("vocab_size", 1 << 24);
  out.width = in.Size(in.Either("n_embd", "hidden_size"), 1 << 14);
  out.layers.resize(in.Size(in.Either("n_layer", "num_hidden_layers"), 1 << 10));
  out.heads = out.key_heads = in.Size(in.Either("n_head", "num_attention_heads"), 1 << 10);
  out.head_size = out.width % out.heads == 0 ? out.width / out.heads : 0;
  out.inner_width = in.Size(in.Either("n_inner", "intermediate_size"), 1 << 16);
  out.positions = in.Size(in.Either("n_positions", "max_position_embeddings"), 1 << 20);
  out.token_types = in.Size("type_vocab_size", 1 << 10, 2, 0);
}

void ReadBert(Settings& in, EncoderConfig& out) {
  in.Only("position_embedding_type", {R"("absolute")"});
  in.Only("is_decoder", {"false"});
  out.epsilon = in.Epsilon("layer_norm_eps", 1e-12);
  out.activation = in.ActivationOf("hidden_act", "gelu");
  out.name_sets = {{.token_table = "embeddings.word_embeddings",
                    .position_table = "embeddings.position_embeddings",
                    .token_types = "embeddings.token_type_embeddings",
                    .input_norm = "embeddings.LayerNorm",
                    .layers = "encoder.layer.",
                    .qkv = {"attention.self.query", "attention.self.key", "attention.self.value"},
                    .attention_out = "attention.output.dense",
                    .up = {"intermediate.dense"},
                    .down = "output.dense",
                    .attention_norm = "attention.output.LayerNorm",
                    .mlp_norm = "output.LayerNorm"}};
}

void ReadRoberta(Settings& in, EncoderConfig& out) {
  ReadBert(in, out);
  out.padding_id = in.Size("pad_token_id", out.positions - 1, 1, 0);
}

void ReadMpnet(Settings& in, EncoderConfig& out) {
  ReadBert(in, out);
  in.Only("relative_attention_num_buckets", {"32"});
  out.padding_id = 1;
  TensorNames& names = out.name_sets[0];
  names.token_types = nullptr;
  names.qkv = {"attention.attn.q", "attention.attn.k", "attention.attn.v"};
  names.attention_out = "attention.attn.o";
  names.attention_norm = "attention.LayerNorm";
  names.distance_bias = "encoder.relative_attention_bias";
}

void ReadModernBert(Settings& in, EncoderConfig& out) {
  out.gated = out.pre_norm = true;
  out.needs_biases = false;
  out.epsilon = in.Epsilon("norm_eps", 1e-5);
  out.activation = in.ActivationOf("hidden_activation", "gelu");
  const int window = in.Size("local_attention", 1 << 20, 128) / 2;
  const Json& rotary = in["rope_parameters"];
  const LayerAttention global = {
      in.RotaryBase(rotary["full_attention"], "global_rope_theta", 160'000)};
  const LayerAttention local = {
      in.RotaryBase(rotary["sliding_attention"], "local_rope_theta", 10'000), window, window};
  const int period = in.Size("global_attn_every_n_layers", 1 << 10, 3);
  const std::vector<const Json*> types = in["layer_types"].Elements();
  for (size_t i = 0; i < out.layers.size(); ++i) {
    const std::string type = i < types.size() ? types[i]->String() : "";
    if (!types.empty() && type != "full_attention" && type != "sliding_attention")
      in.Refuse("layer_types");
    out.layers[i] = (types.empty() ? i % period == 0 : type == "full_attention") ? global : local;
  }
  out.name_sets = {{.token_table = "embeddings.tok_embeddings",
                    .input_norm = "embeddings.norm",
                    .final_norm = "final_norm",
                    .layers = "layers.",
                    .qkv = {"attn.Wqkv"},
                    .attention_out = "attn.Wo",
                    .up = {"mlp.Wi"},
                    .down = "mlp.Wo",
                    .attention_norm = "attn_norm",
                    .mlp_norm = "mlp_norm"}};
}

void ReadNomicBert(Settings& in, EncoderConfig& out) {
  for (const char* key : {"prenorm", "causal", "parallel_block", "use_rms_norm",
                          "rotary_emb_interleaved", "scale_attn_by_inverse_layer_idx"})
    in.Only(key, {"false"});
  for (const char* key : {"rotary_scaling_factor", "rotary_emb_scale_base", "moe_every_n_layers"})
    in.Only(key, {"0"});
  in.Only("rotary_emb_fraction", {"1", "1.0"});
  in.Only("activation_function", {R"("swiglu")"});
  out.gated = true;
  out.needs_biases = false;
  out.head_size = in["head_dim"].present() ? in.Size("head_dim", kMaxHeadSize) : out.head_size;
  out.epsilon = in.Epsilon(in.Either("layer_norm_epsilon", "layer_norm_eps"), 1e-12);
  out.activation = in.ActivationOf("hidden_act", "silu");
  std::ranges::fill(
      out.layers, LayerAttention{in.RotaryBase(in["rope_parameters"],
                                               in.Either("rope_theta", "rotary_emb_base"), 1000)});
  out.name_sets = {
      {.token_table = "embeddings.word_embeddings",
       .token_types = out.token_types > 0 ? "embeddings.token_type_embeddings" : nullptr,
       .input_norm = "emb_ln",
       .layers = "encoder.layers.",
       .qkv = {"attn.Wqkv"},
       .attention_out = "attn.out_proj",
       .up = {"mlp.fc12", "mlp.fc11"},
       .down = "mlp.fc2",
       .attention_norm = "norm1",
       .mlp_norm = "norm2"}};
  // As transformers names them in memory.
  TensorNames names = out.name_sets[0];
  names.input_norm = "embeddings.LayerNorm";
  names.layers = "layers.";
  names.qkv = {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"};
  names.attention_out = "self_attn.o_proj";
  names.up = {"mlp.gate_proj", "mlp.up_proj"};
  names.down = "mlp.down_proj";
  names.attention_norm = "post_attention_layernorm";
  names.mlp_norm = "post_mlp_layernorm";
  out.name_sets.push_back(names);
}

void ReadQwen3(Settings& in, EncoderConfig& out) {
  in.Only("use_sliding_window", {"false"});
  out.gated = out.pre_norm = true;
  out.centred = out.needs_biases = false;
  out.head_size = in.Size("head_dim", kMaxHeadSize, 128);
  out.key_heads = in.Size("num_key_value_heads", out.heads, out.heads);
  out.epsilon = in.Epsilon("rms_norm_eps", 1e-6);
  out.activation = in.ActivationOf("hidden_act", "silu");
  std::ranges::fill(
      out.layers,
      LayerAttention{.rotary_base = in.RotaryBase(in["rope_parameters"], "rope_theta", 10'000),
                     .ahead = in.Flag("is_causal", true) ? 0 : kAnyDistance});
  out.name_sets = {{.token_table = "embed_tokens",
                    .final_norm = "norm",
                    .layers = "layers.",
                    .qkv = {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"},
                    .attention_out = "self_attn.o_proj",
                    .up = {"mlp.gate_proj", "mlp.up_proj"},
                    .down = "mlp.down_proj",
                    .attention_norm = "input_layernorm",
                    .mlp_norm = "post_attention_layernorm",
                    .head_norms = {"self_attn.q_norm", "self_attn.k_norm"}}};
}

struct Architecture {
  std::string_view type;
  void (*read)(Settings&, EncoderConfig&);
};
constexpr Architecture kArchitectures[] = {
    {"bert", ReadBert},   {"roberta", ReadRoberta},       {"xlm-roberta", ReadRoberta},
    {"mpnet", ReadMpnet}, {"modernbert", ReadModernBert}, {"nomic_bert", ReadNomicBert},
    {"qwen3", ReadQwen3}};

}  // namespace

absl::StatusOr<EncoderConfig> EncoderConfig::FromJson(const Json& config) {
  EncoderConfig out = {.architecture = config["model_type"].String()};
  const auto* found = std::ranges::find(kArchitectures, out.architecture, &Architecture::type);
  if (found == std::end(kArchitectures)) {
    std::string known;
    for (const Architecture& one : kArchitectures) known += Cat(one.type, ", ");
    return absl::UnimplementedError(Cat("model_type '", out.architecture,
                                        "' is not supported; only ", known, "and model2vec are"));
  }
  Settings in(config);
  if (config["quantization_config"].present())
    return absl::UnimplementedError("quantization_config is not supported");
  // Custom model code may give the same tensors another meaning. Only NomicBERT's is known.
  if (out.architecture != "nomic_bert" && config["auto_map"]["AutoModel"].present()) {
    return absl::UnimplementedError(Cat("auto_map: the model's own code, ",
                                        config["auto_map"]["AutoModel"].text(),
                                        ", is not supported"));
  }
  if (out.architecture != "qwen3") in.Only("is_causal", {"false"});
  ReadSizes(in, out);
  found->read(in, out);
  RETURN_IF_ERROR(in.status());
  if (out.head_size < 1 || out.head_size > kMaxHeadSize)
    return Invalid("hidden_size must be num_attention_heads times a head size of at most ",
                   kMaxHeadSize);
  if (out.heads % out.key_heads != 0)
    return Invalid("num_key_value_heads must divide num_attention_heads");
  if (out.layers[0].rotary_base > 0 && out.head_size % 2 != 0)
    return Invalid("rotary positions need an even head size");
  if (out.name_sets[0].token_types != nullptr && out.token_types == 0)
    return Invalid("type_vocab_size must be at least 1");
  return out;
}

}  // namespace tercet
