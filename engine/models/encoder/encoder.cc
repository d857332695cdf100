#include "engine/models/encoder/encoder.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "engine/models/encoder/encoder_pass.h"

namespace tercet {
namespace {

using Ids = std::span<const int32_t>;

class Encoder : public Model {
 public:
  Encoder(const EncoderConfig& config, const EncoderOptions& options,
          std::unique_ptr<tokenizer::Tokenizer> tokenizer)
      : Model({.architecture = config.architecture,
               .dimensions = options.heads.empty() ? config.width : options.heads.back().outputs,
               .vocabulary_size = config.vocabulary,
               .max_tokens = std::min<size_t>(
                   options.max_tokens, std::max(config.positions - config.padding_id - 1, 0)),
               .pooling = options.pooling,
               .normalize = options.normalize,
               .matrix_type = options.matrix_type,
               .scores_pairs = options.scores_pairs,
               .sigmoid = options.sigmoid},
              std::move(tokenizer)),
        graph_{config},
        pools_prompt_(options.pools_prompt) {}

  absl::Status Load(const Tensors& tensors, const std::vector<DenseHead>& heads) {
    if (info_.max_tokens <= tokenizer_->prefix().size() + tokenizer_->suffix().size())
      return Invalid("max_seq_length leaves no room for text");
    if (info_.scores_pairs) RETURN_IF_ERROR(PrepareForPairs());
    for (int width = graph_.config.width; const DenseHead& head : heads) {
      if (head.inputs != width)
        return Invalid("a Dense module takes ", head.inputs, " features, but gets ", width);
      width = head.outputs;
      graph_.head_activations.push_back(head.activation);
    }
    ASSIGN_OR_RETURN(graph_.weights,
                     EncoderWeights::Load(graph_.config, tensors, heads, info_.max_tokens,
                                          info_.matrix_type, weights_));
    return absl::OkStatus();
  }

  absl::StatusOr<Tokens> FromText(std::string_view text, std::string_view prompt,
                                  Overflow overflow) const override {
    const std::vector<int32_t> ids =
        tokenizer_->Encode(text, overflow == Overflow::kTruncate ? info_.max_tokens + 1 : SIZE_MAX);
    const std::vector<int32_t> alone = tokenizer_->Encode(prompt);
    // The prompt's last token may have joined the text.
    const auto body = std::ranges::mismatch(ids, alone).in1;
    std::vector<int32_t> head = tokenizer_->prefix();
    head.insert(head.end(), ids.begin(), body);
    ASSIGN_OR_RETURN(Tokens tokens, Fit(head, {body, ids.end()}, tokenizer_->suffix(), overflow));
    if (tokens.ids.empty())
      return Invalid("the text has no tokens, and this model needs at least one");
    if (!pools_prompt_ && !prompt.empty())
      tokens.unpooled = tokenizer_->prefix().size() + alone.size();
    return tokens;
  }

  absl::StatusOr<Tokens> FromIds(std::vector<int32_t> ids, Overflow overflow) const override {
    if (ids.empty()) return Invalid("token_ids is empty, and this model needs at least one token");
    if (ids.size() <= info_.max_tokens) return Tokens{std::move(ids)};
    // The ids' [CLS] and [SEP] are kept, so the result equals that for the same text.
    const Ids all = ids;
    const Ids prefix = tokenizer_->prefix();
    const Ids suffix = tokenizer_->suffix();
    const size_t head = std::ranges::equal(prefix, all.first(prefix.size())) ? prefix.size() : 0;
    const size_t tail = std::ranges::equal(suffix, all.last(suffix.size())) ? suffix.size() : 0;
    return Fit(all.first(head), all.subspan(head, all.size() - head - tail), all.last(tail),
               overflow);
  }

  // It truncates as `tokenizers` does with "longest_first".
  absl::StatusOr<Tokens> FromPair(std::string_view first, std::string_view second) const override {
    const size_t room = info_.max_tokens - PairFrame();
    std::vector<int32_t> a = tokenizer_->Encode(first);
    // Enough of it to tell which is longer.
    std::vector<int32_t> b = tokenizer_->Encode(second, std::max(a.size(), info_.max_tokens));
    Tokens tokens = {tokenizer_->prefix(), a.size() + b.size() > room};
    if (tokens.truncated) {
      auto& shorter = a.size() <= b.size() ? a : b;
      auto& longer = a.size() <= b.size() ? b : a;
      shorter.resize(std::min(shorter.size(), room / 2));
      longer.resize(room - shorter.size());
    }
    const auto append = [&](Ids ids) {
      tokens.ids.insert(tokens.ids.end(), ids.begin(), ids.end());
    };
    append(a);
    append(tokenizer_->separator().ids);
    if (graph_.config.has_second_type) tokens.second_type = tokens.ids.size();
    append(b);
    append(tokenizer_->suffix());
    return tokens;
  }

  Batching batching() const override {
    return {.budget = &BatchSizes::transformer_tokens, .min_cost = 8, .compute_bound = true};
  }

  MemoryNeed Need(size_t tokens, size_t sequences, const DeviceInfo& device,
                  DType type) const override {
    return {StagingBytes(kEncoderArrays, tokens, sequences) +
                MemoryNeed::Arrays(1, sizeof(QueryTile) * (sequences + tokens / kTileQueries)),
            EncoderScratchBytes(graph_, tokens, sequences, device, type)};
  }

  const float* Enqueue(std::span<const Sequence> sequences, size_t tokens, DType type,
                       Workspace& workspace) const override {
    return EnqueueEncoder(graph_, info_, weights_.On(workspace.device()), sequences, tokens, type,
                          workspace);
  }

 private:
  size_t PairFrame() const {
    return tokenizer_->prefix().size() + tokenizer_->separator().ids.size() +
           tokenizer_->suffix().size();
  }

  absl::Status PrepareForPairs() {
    EncoderConfig& config = graph_.config;
    if (tokenizer_->separator().ids.empty())
      return absl::UnimplementedError("the tokenizer's template for a pair is not supported");
    if (info_.max_tokens < PairFrame() + 2)
      return Invalid("the model's length leaves no room for a pair");
    // Of the cross-encoders, only BERT's tokenizer gives the model the types.
    config.has_second_type = config.architecture == "bert" && tokenizer_->separator().has_types;
    if (config.has_second_type && config.token_types < 2)
      return Invalid("type_vocab_size must be at least 2, for a pair");
    return absl::OkStatus();
  }

  // Each window is `head`, as much of `body` as fits, and `tail`.
  absl::StatusOr<Tokens> Fit(Ids head, Ids body, Ids tail, Overflow overflow) const {
    Tokens tokens = {.window = info_.max_tokens, .frame = head.size() + tail.size()};
    if (tokens.frame >= tokens.window)
      return Invalid("the prompt leaves no room for text in the model's ", tokens.window,
                     " tokens");
    const size_t room = tokens.window - tokens.frame;
    if (body.size() > room && overflow == Overflow::kRefuse)
      return TooLong(tokens.frame + body.size());
    tokens.truncated = body.size() > room && overflow == Overflow::kTruncate;
    do {
      const Ids part = body.first(std::min(room, body.size()));
      for (const Ids ids : {head, part, tail})
        tokens.ids.insert(tokens.ids.end(), ids.begin(), ids.end());
      body = body.subspan(part.size());
    } while (!body.empty() && !tokens.truncated);
    return tokens;
  }

  EncoderGraph graph_;
  const bool pools_prompt_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> LoadEncoder(const EncoderConfig& config,
                                                   const EncoderOptions& options,
                                                   std::unique_ptr<tokenizer::Tokenizer> tokenizer,
                                                   const Tensors& tensors) {
  if (tokenizer->id_count() > config.vocabulary)
    return Invalid("the tokenizer has ", tokenizer->id_count(), " ids, but vocab_size is ",
                   config.vocabulary);
  if (tokenizer->prefix().empty() && tokenizer->suffix().empty() && config.architecture != "qwen3")
    return Invalid("the tokenizer's post_processor adds no [CLS] or [SEP]");
  auto model = std::make_unique<Encoder>(config, options, std::move(tokenizer));
  RETURN_IF_ERROR(model->Load(tensors, options.heads));
  return model;
}

}  // namespace tercet
