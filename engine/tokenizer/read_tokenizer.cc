// Builds a Tokenizer from a model's files.

#include <algorithm>
#include <optional>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/tokenizer/tokenizer.h"

namespace tercet::tokenizer {
namespace {

absl::Status Unsupported(std::string_view step, const Json& value, std::string_view supported) {
  return absl::UnimplementedError(Cat("the ", step, " '", value["type"].String("none"),
                                      "' is not supported; only ", supported, " is"));
}

}  // namespace

absl::StatusOr<Tokenizer> Tokenizer::FromJson(const Json& file, const Json& config) {
  Tokenizer tokenizer;
  RETURN_IF_ERROR(tokenizer.ReadModel(file["model"]));
  RETURN_IF_ERROR(tokenizer.ReadNormalizer(file["normalizer"], config));
  if (const Json& step = file["pre_tokenizer"]; step["type"].String() != "BertPreTokenizer") {
    return Unsupported("pre_tokenizer", step, "BertPreTokenizer");
  }
  RETURN_IF_ERROR(tokenizer.ReadPostProcessor(file["post_processor"]));
  for (const Json* token : file["added_tokens"].Elements()) {
    const std::string content = RepairUtf8((*token)["content"].String());
    ASSIGN_OR_RETURN(const int32_t id, tokenizer.ReadId((*token)["id"], content));
    const bool single_word = (*token)["single_word"].Bool(false);
    if ((*token)["normalized"].Bool(false)) {
      tokenizer.normalized_tokens_.Add(tokenizer.normalizer_.Apply(content), id, single_word);
    } else {
      tokenizer.raw_tokens_.Add(content, id, single_word);
    }
  }
  return tokenizer;
}

absl::StatusOr<Tokenizer> Tokenizer::FromVocabulary(std::span<const std::string> entries,
                                                    const Json& config) {
  Tokenizer tokenizer;
  for (const std::string& entry : entries) tokenizer.AddEntry(entry, tokenizer.id_count_++);
  const bool lowercase = config["do_lower_case"].Bool(true);
  tokenizer.normalizer_ = {true, config["tokenize_chinese_chars"].Bool(true),
                           config["strip_accents"].Bool(lowercase), lowercase};
  const auto special = [&](const char* key, const char* usual) {
    const std::string content = config[key].String(config[key]["content"].String(usual));
    absl::StatusOr<int32_t> id = tokenizer.Lookup(content);
    if (id.ok()) tokenizer.raw_tokens_.Add(content, *id, false);
    return id;
  };
  ASSIGN_OR_RETURN(tokenizer.unknown_id_, special("unk_token", "[UNK]"));
  ASSIGN_OR_RETURN(tokenizer.prefix_.emplace_back(), special("cls_token", "[CLS]"));
  ASSIGN_OR_RETURN(tokenizer.suffix_.emplace_back(), special("sep_token", "[SEP]"));
  special("pad_token", "[PAD]").IgnoreError();
  special("mask_token", "[MASK]").IgnoreError();
  for (const auto& [id, token] : config["added_tokens_decoder"].Members()) {
    if (!(*token)["special"].Bool(false) || !tokenizer.Lookup((*token)["content"].String()).ok()) {
      return absl::UnimplementedError("a tokenizer with added tokens needs a tokenizer.json");
    }
  }
  return tokenizer;
}

absl::StatusOr<int32_t> Tokenizer::ReadId(const Json& id, std::string_view of) {
  const int64_t value = id.Int().value_or(-1);
  if (value < 0 || value >= (1 << 24)) return Invalid("the token '", of, "' has no valid id");
  id_count_ = std::max(id_count_, static_cast<int32_t>(value) + 1);
  return static_cast<int32_t>(value);
}

absl::StatusOr<int32_t> Tokenizer::Lookup(const std::string& entry) const {
  const auto found = entries_.find(entry);
  if (found == entries_.end()) return Invalid("the vocabulary lacks '", entry, "'");
  return found->second;
}

void Tokenizer::AddEntry(const std::string& entry, int32_t id) {
  entries_[entry] = id;
  if (entry.starts_with(continuation_prefix_))
    continuations_[entry.substr(continuation_prefix_.size())] = id;
  longest_entry_ = std::max(longest_entry_, entry.size());
}

absl::Status Tokenizer::ReadModel(const Json& model) {
  // Old files give no type.
  const bool word_piece = model["type"].present() ? model["type"].String() == "WordPiece"
                                                  : model["max_input_chars_per_word"].present();
  if (!word_piece) return Unsupported("tokenizer model", model, "WordPiece");
  continuation_prefix_ = model["continuing_subword_prefix"].String("##");
  max_word_characters_ = model["max_input_chars_per_word"].Int().value_or(100);
  for (const auto& [entry, value] : model["vocab"].Members()) {
    ASSIGN_OR_RETURN(const int32_t id, ReadId(*value, entry));
    AddEntry(entry, id);
  }
  ASSIGN_OR_RETURN(unknown_id_, Lookup(model["unk_token"].String("[UNK]")));
  return absl::OkStatus();
}

absl::Status Tokenizer::ReadNormalizer(const Json& normalizer, const Json& config) {
  if (!normalizer.present()) return absl::OkStatus();
  if (normalizer["type"].String() != "BertNormalizer")
    return Unsupported("normalizer", normalizer, "BertNormalizer");
  const bool lowercase = config["do_lower_case"].Bool(normalizer["lowercase"].Bool(true));
  normalizer_ = {
      normalizer["clean_text"].Bool(true),
      config["tokenize_chinese_chars"].Bool(normalizer["handle_chinese_chars"].Bool(true)),
      config["strip_accents"].Bool(normalizer["strip_accents"].Bool(lowercase)), lowercase};
  return absl::OkStatus();
}

absl::Status Tokenizer::ReadPostProcessor(const Json& processor) {
  if (!processor.present()) return absl::OkStatus();
  if (processor["type"].String() == "BertProcessing") {
    for (const auto& [key, ids] : {std::pair("cls", &prefix_), std::pair("sep", &suffix_)}) {
      const std::vector<const Json*> pair = processor[key].Elements();
      if (pair.size() != 2) return Invalid("post_processor.", key, " is not a token and its id");
      ASSIGN_OR_RETURN(ids->emplace_back(), ReadId(*pair[1], key));
    }
    return absl::OkStatus();
  }
  if (processor["type"].String() != "TemplateProcessing") {
    return Unsupported("post_processor", processor, "TemplateProcessing or BertProcessing");
  }
  std::vector<int32_t>* ids = &prefix_;
  for (const Json* part : processor["single"].Elements()) {
    const bool is_text = (*part)["Sequence"].present();
    const Json& piece = (*part)[is_text ? "Sequence" : "SpecialToken"];
    if (piece["type_id"].Int().value_or(0) != 0)
      return absl::UnimplementedError("token types other than 0 are not supported");
    if (is_text) ids = &suffix_;
    const std::string name = piece["id"].String();
    for (const Json* id : processor["special_tokens"][name]["ids"].Elements()) {
      ASSIGN_OR_RETURN(ids->emplace_back(), ReadId(*id, name));
    }
  }
  return absl::OkStatus();
}

}  // namespace tercet::tokenizer
