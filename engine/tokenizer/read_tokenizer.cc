// Builds a Tokenizer from a model's files.

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/tokenizer/tokenizer.h"

namespace tercet::tokenizer {
namespace {

// Old files give no type.
std::string TypeOf(const Json& model) {
  if (model["type"].present()) return model["type"].String();
  if (model["merges"].present()) return "BPE";
  if (model["vocab"].type() == JsonType::kArray) return "Unigram";
  return model["max_input_chars_per_word"].present() ? "WordPiece" : "";
}

}  // namespace

absl::StatusOr<std::unique_ptr<Tokenizer>> Tokenizer::FromJson(const Json& file, const Json& config,
                                                               bool lowercase) {
  std::unique_ptr<Tokenizer> tokenizer(new Tokenizer);
  RETURN_IF_ERROR(tokenizer->normalizer_.Add(file["normalizer"], config));
  if (lowercase) tokenizer->normalizer_.Lowercase();
  RETURN_IF_ERROR(tokenizer->pre_tokenizer_.Add(file["pre_tokenizer"], config));
  RETURN_IF_ERROR(tokenizer->ReadModel(file["model"]));
  RETURN_IF_ERROR(tokenizer->ReadPostProcessor(file["post_processor"], config));
  std::vector<AddedToken> tokens;
  for (const Json* entry : file["added_tokens"].Elements()) {
    const Json& token = *entry;
    const std::string content = RepairUtf8(token["content"].String());
    ASSIGN_OR_RETURN(const int32_t id, tokenizer->ReadId(token["id"], content));
    tokens.push_back({content, id, token["normalized"].Bool(false),
                      token["single_word"].Bool(false), token["lstrip"].Bool(false),
                      token["rstrip"].Bool(false)});
  }
  tokenizer->SetAddedTokens(std::move(tokens));
  return tokenizer;
}

absl::StatusOr<std::unique_ptr<Tokenizer>> Tokenizer::FromVocabulary(
    std::span<const std::string> entries, const Json& config, bool lowercase) {
  std::unique_ptr<Tokenizer> tokenizer(new Tokenizer);
  tokenizer->normalizer_.AddBert(Json(), config);
  if (lowercase) tokenizer->normalizer_.Lowercase();
  tokenizer->pre_tokenizer_.steps.emplace_back(SplitRule::kBert);
  std::vector<AddedToken> tokens;
  const auto find = [&](const std::string& content) -> absl::StatusOr<int32_t> {
    const auto found = std::find(entries.rbegin(), entries.rend(), content);
    if (found == entries.rend()) return Invalid("the vocabulary lacks '", content, "'");
    return static_cast<int32_t>(entries.rend() - found - 1);
  };
  const auto special = [&](const char* key, const char* usual) {
    const std::string content = config[key].String(config[key]["content"].String(usual));
    absl::StatusOr<int32_t> id = find(content);
    if (id.ok()) tokens.push_back({content, *id});
    return id;
  };
  ASSIGN_OR_RETURN(const int32_t unknown, special("unk_token", "[UNK]"));
  ASSIGN_OR_RETURN(tokenizer->prefix_.emplace_back(), special("cls_token", "[CLS]"));
  ASSIGN_OR_RETURN(tokenizer->suffix_.emplace_back(), special("sep_token", "[SEP]"));
  tokenizer->separator_ = {tokenizer->suffix_, true};
  special("pad_token", "[PAD]").IgnoreError();
  special("mask_token", "[MASK]").IgnoreError();
  for (const auto& [id, token] : config["added_tokens_decoder"].Members()) {
    if (!(*token)["special"].Bool(false) || !find((*token)["content"].String()).ok())
      return absl::UnimplementedError("a tokenizer with added tokens needs a tokenizer.json");
  }
  tokenizer->SetAddedTokens(std::move(tokens));
  Vocabulary vocabulary;
  for (const std::string& entry : entries)
    vocabulary.push_back({entry, static_cast<int32_t>(vocabulary.size())});
  RETURN_IF_ERROR(tokenizer->Measure(vocabulary));
  ASSIGN_OR_RETURN(tokenizer->model_,
                   NewWordPiece(Json(), std::move(vocabulary), entries[unknown]));
  return tokenizer;
}

void Tokenizer::SetAddedTokens(std::vector<AddedToken> tokens) {
  std::vector<AddedToken> groups[2];
  Rewriter buffers[2];
  for (AddedToken& token : tokens) {
    if (token.normalized)
      token.content =
          std::string(normalizer_.Apply({token.content, nullptr, nullptr, true}, buffers).text);
    groups[token.normalized ? 1 : 0].push_back(std::move(token));
  }
  raw_tokens_ = AddedTokens(std::move(groups[0]));
  normalized_tokens_ = AddedTokens(std::move(groups[1]));
}

absl::StatusOr<int32_t> Tokenizer::ReadId(const Json& id, std::string_view of) {
  const int64_t value = id.Int().value_or(-1);
  if (value < 0 || value >= kMaxIds) return Invalid("the token '", of, "' has no valid id");
  id_count_ = std::max(id_count_, static_cast<int32_t>(value) + 1);
  return static_cast<int32_t>(value);
}

absl::Status Tokenizer::Measure(const Vocabulary& vocabulary) {
  if (vocabulary.empty() || vocabulary.size() > kMaxIds)
    return Invalid("the vocabulary must have from 1 to ", kMaxIds, " entries");
  std::vector<size_t> lengths;
  for (const auto& [text, id] : vocabulary) {
    if (FindInvalidUtf8(text) != std::string::npos)
      return Invalid("entry ", id, " of the vocabulary is not UTF-8");
    lengths.push_back(CountCodePoints(text));
    id_count_ = std::max(id_count_, id + 1);
  }
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  median_entry_length_ = *middle;
  return absl::OkStatus();
}

absl::Status Tokenizer::ReadModel(const Json& json) {
  const std::string type = TypeOf(json);
  if (type != "WordPiece" && type != "BPE" && type != "Unigram")
    return UnsupportedStep("tokenizer model", json);
  if (pre_tokenizer_.byte_level != (type == "BPE")) {
    return absl::UnimplementedError(Cat("the tokenizer model '", type, "' is not supported with",
                                        type == "BPE" ? "out" : "",
                                        " the pre_tokenizer ByteLevel"));
  }
  Vocabulary vocabulary;
  for (const auto& [entry, value] : json["vocab"].Members()) {
    ASSIGN_OR_RETURN(const int32_t id, ReadId(*value, entry));
    vocabulary.push_back({entry, id});
  }
  for (const Json* entry : json["vocab"].Elements()) {
    const std::vector<const Json*> pair = entry->Elements();
    vocabulary.push_back(
        {pair.empty() ? "" : pair[0]->String(), static_cast<int32_t>(vocabulary.size())});
  }
  RETURN_IF_ERROR(Measure(vocabulary));
  if (type == "BPE") {
    ASSIGN_OR_RETURN(model_, NewByteLevelBpe(json, std::move(vocabulary)));
  } else if (type == "Unigram") {
    ASSIGN_OR_RETURN(model_, NewUnigram(json, std::move(vocabulary)));
  } else {
    ASSIGN_OR_RETURN(model_,
                     NewWordPiece(json, std::move(vocabulary), json["unk_token"].String("[UNK]")));
  }
  return absl::OkStatus();
}

absl::Status Tokenizer::ReadPostProcessor(const Json& json, const Json& config) {
  if (!json.present()) return absl::OkStatus();
  const std::string type = json["type"].String();
  if (type == "ByteLevel" || type == "RobertaProcessing") {
    trims_offsets_ = json["trim_offsets"].Bool(true);
    keeps_first_space_ = config["add_prefix_space"].Bool(json["add_prefix_space"].Bool(true));
  }
  if (type == "ByteLevel") return absl::OkStatus();
  if (type == "Sequence") {
    for (const Json* step : json["processors"].Elements())
      RETURN_IF_ERROR(ReadPostProcessor(*step, config));
    return absl::OkStatus();
  }
  if (!prefix_.empty() || !suffix_.empty())
    return absl::UnimplementedError("a second post_processor that adds tokens is not supported");
  if (type == "TemplateProcessing") return ReadTemplate(json);
  if (type != "BertProcessing" && type != "RobertaProcessing")
    return UnsupportedStep("post_processor", json);
  for (const auto& [key, ids] : {std::pair("cls", &prefix_), std::pair("sep", &suffix_)}) {
    const std::vector<const Json*> pair = json[key].Elements();
    if (pair.size() != 2) return Invalid("post_processor.", key, " is not a token and its id");
    ASSIGN_OR_RETURN(ids->emplace_back(), ReadId(*pair[1], key));
  }
  const bool is_bert = type == "BertProcessing";
  separator_ = {std::vector(is_bert ? 1 : 2, suffix_[0]), is_bert};
  return absl::OkStatus();
}

absl::Status Tokenizer::ReadTemplate(const Json& json) {
  int texts = 0;
  for (const Json* part : json["single"].Elements()) {
    const bool is_text = (*part)["Sequence"].present();
    const Json& piece = (*part)[is_text ? "Sequence" : "SpecialToken"];
    if (piece["type_id"].Int().value_or(0) != 0)
      return absl::UnimplementedError("token types other than 0 are not supported");
    texts += is_text ? 1 : 0;
    const std::string name = piece["id"].String();
    const std::vector<const Json*> ids = json["special_tokens"][name]["ids"].Elements();
    if (!is_text && ids.empty()) return Invalid("the post_processor has no ids for '", name, "'");
    for (size_t i = 0; i < ids.size() && !is_text; ++i) {
      ASSIGN_OR_RETURN((texts == 0 ? prefix_ : suffix_).emplace_back(), ReadId(*ids[i], name));
    }
  }
  if (texts != 1)
    return absl::UnimplementedError("a post_processor must hold the text exactly once");
  ReadPairTemplate(json);
  return absl::OkStatus();
}

// A pair must begin and end as a single text does, and change type only at its second text. Any
// other template leaves the tokenizer unable to make pairs.
void Tokenizer::ReadPairTemplate(const Json& json) {
  std::vector<std::vector<int32_t>> runs(1);  // The special tokens around the texts.
  int64_t second_type = 0;
  for (const Json* part : json["pair"].Elements()) {
    const bool is_text = (*part)["Sequence"].present();
    const Json& piece = (*part)[is_text ? "Sequence" : "SpecialToken"];
    const int64_t type = piece["type_id"].Int().value_or(0);
    if (is_text) {
      if (piece["id"].String() != (runs.size() == 1 ? "A" : "B")) return;
      if (runs.size() == 2) second_type = type;
      runs.emplace_back();
    }
    if (type != second_type) return;
    for (const Json* id :
         json["special_tokens"][is_text ? "" : piece["id"].String()]["ids"].Elements()) {
      const int64_t value = id->Int().value_or(-1);
      if (value < 0 || value >= id_count_) return;
      runs.back().push_back(static_cast<int32_t>(value));
    }
  }
  if (runs.size() == 3 && runs[0] == prefix_ && runs[2] == suffix_ && (second_type | 1) == 1)
    separator_ = {runs[1], second_type == 1};
}

}  // namespace tercet::tokenizer
