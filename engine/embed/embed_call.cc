#include "engine/embed/embed_call.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/error_reason.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

// The most tokens of one input's windows that go into a batch together.
constexpr size_t kPartTokens = 512;

absl::Status CheckText(const Model& model, std::string_view text) {
  if (model.tokenizer() == nullptr)
    return Invalid("this model is a bare matrix with no tokenizer, so it takes only token_ids");
  if (text.size() > tokenizer::kMaxTextBytes)
    return Invalid("text has ", text.size(), " bytes, over the limit of ",
                   tokenizer::kMaxTextBytes);
  const size_t bad = FindInvalidUtf8(text);
  return bad == std::string_view::npos ? absl::OkStatus()
                                       : Invalid("text is not UTF-8 at byte ", bad);
}

}  // namespace

absl::StatusOr<std::string> PromptChoice::In(const ModelInfo& model) const {
  if (text && !name.empty())
    return InField(Invalid("prompt and prompt_name cannot both be given"), "prompt");
  if (text || name.empty()) return text.value_or(model.default_prompt);
  // Any model takes these two names, so that a client need not know whether it has prompts.
  const std::vector<std::string> names =
      name == "document" ? std::vector<std::string>{name, "passage", "corpus"} : std::vector{name};
  for (const std::string& one : names) {
    const auto found = model.prompts.find(one);
    if (found != model.prompts.end() && !found->second.empty()) return found->second;
  }
  if (name == "query" || name == "document" || model.prompts.contains(name)) return "";
  std::map<std::string, std::string> all = model.prompts;
  all.insert({{"query", ""}, {"document", ""}});
  const auto key = [](std::string* out, const auto& prompt) { out->append(prompt.first); };
  return InField(Invalid("prompt_name: the model has no prompt '", Utf8Prefix(name, 200),
                         "'; it has ", absl::StrJoin(all, ", ", key)),
                 "prompt_name");
}

bool EmbedRequest::IsQuery() const {
  if (inputs.size() != 1) return false;
  if (const auto* ids = std::get_if<std::vector<int32_t>>(inputs.data())) return ids->size() <= 64;
  const auto* text = std::get_if<std::string>(inputs.data());
  if (text == nullptr) return false;
  return prompt.name == "query" || text->size() <= 256;
}

EmbedCall::EmbedCall(EmbedRequest request, const CallContext& context)
    : ItemCall(request.inputs.size(), context),
      request_(std::move(request)),
      progress_(request_.inputs.size()) {}

absl::Status EmbedCall::CheckOptions(const ModelInfo& model) {
  if (model.scores_pairs != request_.query.has_value()) {
    return InField(
        Invalid(model.scores_pairs
                    ? "the model is a cross-encoder, which gives scores and no embeddings"
                    : "the model gives embeddings, and reranking needs a cross-encoder"),
        "model");
  }
  ASSIGN_OR_RETURN(prompt_, request_.prompt.In(model));
  if (request_.query) request_.query->insert(0, std::exchange(prompt_, ""));
  if (request_.dimensions < 0 || request_.dimensions > model.dimensions)
    return InField(Invalid("dimensions is ", request_.dimensions,
                           ", but must be from 1 to the model's ", model.dimensions),
                   "dimensions");
  return absl::OkStatus();
}

absl::StatusOr<Tokens> EmbedCall::ToTokens(EmbedRequest::Input input, const Model& model) const {
  if (auto* text = std::get_if<std::string>(&input)) {
    if (!prompt_.empty()) text->insert(0, prompt_);
    RETURN_IF_ERROR(CheckText(model, *text));
    if (request_.query) return model.FromPair(*request_.query, *text);
    return model.FromText(*text, prompt_, request_.overflow);
  }
  auto* ids = std::get_if<std::vector<int32_t>>(&input);
  if (ids == nullptr) return Invalid("the input has neither text nor token_ids");
  if (!prompt_.empty() && (request_.prompt.text || !request_.prompt.name.empty()))
    return Invalid("token_ids are embedded as given, so they take no prompt");
  // Kernels trust their indices.
  const int count = model.info().vocabulary_size;
  const auto bad = std::ranges::find_if(*ids, [&](int32_t id) { return id < 0 || id >= count; });
  if (bad != ids->end()) {
    return Invalid("token_ids[", bad - ids->begin(), "] is ", *bad,
                   ", outside the model's vocabulary of 0 to ", count - 1);
  }
  return model.FromIds(std::move(*ids), request_.overflow);
}

bool EmbedCall::Prepare(size_t index, const Model& model) {
  std::call_once(checked_, [&] { options_status_ = CheckOptions(model.info()); });
  if (!options_status_.ok()) return false;
  absl::StatusOr<Tokens> tokens = ToTokens(std::move(request_.inputs[index]), model);
  results[index].status = tokens.status();
  if (!tokens.ok()) return false;
  progress_[index].tokens = *std::move(tokens);
  return true;
}

std::span<const int32_t> EmbedCall::NextIds(size_t index) const {
  const Progress& progress = progress_[index];
  const size_t window = progress.tokens.window;
  const std::span<const int32_t> rest = std::span(progress.tokens.ids).subspan(progress.done);
  return rest.first(std::min(rest.size(), std::max(window, kPartTokens / window * window)));
}

size_t EmbedCall::NextCost(size_t index, const Model& model) const {
  const size_t size = NextIds(index).size();
  const size_t windows = size > 0 ? (size - 1) / progress_[index].tokens.window + 1 : 1;
  return std::max(size, windows * model.batching().min_cost);
}

void EmbedCall::AddNextWindows(size_t index, std::vector<Sequence>& sequences) const {
  const Tokens& tokens = progress_[index].tokens;
  std::span<const int32_t> ids = NextIds(index);
  do {
    sequences.push_back(
        {ids.first(std::min(ids.size(), tokens.window)), tokens.unpooled, tokens.second_type});
    ids = ids.subspan(sequences.back().ids.size());
  } while (!ids.empty());
}

bool EmbedCall::Accept(size_t index, std::span<const Sequence> sequences, const float* vectors,
                       const ModelInfo& model) {
  Progress& progress = progress_[index];
  const Tokens& tokens = progress.tokens;
  const size_t width = model.dimensions;
  if (tokens.windows() == 1) {
    Finish(index, {vectors, width}, model);
    return true;
  }
  progress.sum.resize(width);
  const auto text_tokens = static_cast<double>(tokens.ids.size() - tokens.windows() * tokens.frame);
  for (const Sequence& sequence : sequences) {
    const double share = static_cast<double>(sequence.ids.size() - tokens.frame) / text_tokens;
    for (double& sum : progress.sum) sum += share * *vectors++;
    progress.done += sequence.ids.size();
  }
  if (progress.done < tokens.ids.size()) return false;
  Finish(index, std::vector<float>(progress.sum.begin(), progress.sum.end()), model);
  return true;
}

void EmbedCall::Finish(size_t index, std::span<const float> vector, const ModelInfo& model) {
  Tokens tokens = std::exchange(progress_[index], {}).tokens;
  // As in sentence-transformers, a model's own truncate_dim cuts after it has normalised.
  const size_t whole = model.kept_dimensions > 0 ? model.kept_dimensions : vector.size();
  const size_t kept = request_.dimensions > 0 ? request_.dimensions : whole;
  const bool cut_here = request_.dimensions > 0 && kept < vector.size();
  const bool is_unit = model.normalize && tokens.windows() == 1;
  // The part whose length must become 1.
  size_t measured = model.normalize && !is_unit ? vector.size() : 0;
  if (request_.normalize || (model.normalize && cut_here))
    measured = is_unit && kept == vector.size() ? 0 : kept;
  std::vector<float> scaled;
  if (measured > 0) {
    double squares = 0;
    for (const double x : vector.first(measured)) squares += x * x;
    const double norm = std::max(std::sqrt(squares), double{kMinNorm});
    scaled.resize(kept);
    std::ranges::transform(vector.first(kept), scaled.begin(),
                           [=](float x) { return static_cast<float>(x / norm); });
    vector = scaled;
  }
  vector = vector.first(kept);
  Embedding& out = results[index].value;
  out.vector.assign(reinterpret_cast<const char*>(vector.data()), vector.size_bytes());
  out.token_count = static_cast<int>(tokens.ids.size());
  out.truncated = tokens.truncated;
  out.window_count = static_cast<int>(tokens.windows());
  if (request_.return_token_ids) out.token_ids = std::move(tokens.ids);
}

absl::StatusOr<Tokenization> TokenizeText(const Model& model, const TokenizeRequest& request,
                                          std::string_view text) {
  RETURN_IF_ERROR(CheckText(model, text));
  const tokenizer::Tokenizer& tokenizer = *model.tokenizer();
  // A static model embeds no special tokens.
  const bool has_special_tokens = model.info().architecture != "static";
  Tokenization out;
  out.ids = tokenizer.Encode(text, SIZE_MAX, request.offsets ? &out.offsets : nullptr,
                             has_special_tokens && request.special_tokens);
  const size_t omitted = has_special_tokens && !request.special_tokens
                             ? tokenizer.prefix().size() + tokenizer.suffix().size()
                             : 0;
  out.too_long = out.ids.size() + omitted > model.info().max_tokens || model.CutsText(text);
  out.token_count = static_cast<int>(out.ids.size());
  if (!request.ids) out.ids = std::vector<int32_t>();
  return out;
}

}  // namespace tercet
