// The requests and results of Embed and Tokenize, and a call's state as it moves between lanes.

#ifndef TERCET_ENGINE_EMBED_EMBED_CALL_H_
#define TERCET_ENGINE_EMBED_EMBED_CALL_H_

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/models/model.h"
#include "engine/runtime/lane.h"

namespace tercet {

// The prompt to put before each text: `text` if it is set, else the model's prompt called `name`,
// else the model's default prompt.
struct PromptChoice {
  absl::StatusOr<std::string> In(const ModelInfo& model) const;

  std::string name;
  std::optional<std::string> text;
};

struct EmbedRequest {
  // Text or token ids.
  using Input = std::variant<std::monostate, std::string, std::vector<int32_t>>;

  // Whether the request is one short text, or one with the "query" prompt. Someone is probably
  // waiting for such a request.
  bool IsQuery() const;

  std::string model;  // Empty for the default.
  std::vector<Input> inputs;
  bool return_token_ids = false;
  PromptChoice prompt;
  Overflow overflow = Overflow::kTruncate;
  int dimensions = 0;                // 0 for all.
  bool normalize = false;            // Normalize even if the model does not.
  std::optional<std::string> query;  // For a cross-encoder, which scores each input against it.
};

struct Embedding {
  std::string vector;  // Little-endian float32.
  int token_count = 0;
  bool truncated = false;
  std::vector<int32_t> token_ids;
  int window_count = 1;
};

struct TokenizeRequest {
  std::string model;
  std::vector<std::string> texts;
  bool special_tokens = true;
  bool ids = true;
  bool offsets = true;
};

struct Tokenization {
  std::vector<int32_t> ids;
  std::vector<tokenizer::Span> offsets;  // A special token's is {0, 0}.
  int token_count = 0;
  bool too_long = false;  // The model could not embed the text whole.
};

// Thread-safe, given that one worker at a time has each item.
class EmbedCall : public ItemCall<Embedding> {
 public:
  EmbedCall(EmbedRequest request, const CallContext& context);

  // After the run: what was wrong with the request's options.
  const absl::Status& options_status() const { return options_status_; }

  // The input's text, or empty for token ids. It is valid only until Prepare.
  std::string_view TextOf(size_t index) const {
    const auto* text = std::get_if<std::string>(&request_.inputs[index]);
    return text != nullptr ? *text : std::string_view();
  }

  // Turns an input into tokens. Returns false if the input has failed, and needs no more work.
  bool Prepare(size_t index, const Model& model);

  // Appends the input's next windows. A long input is embedded in parts, so that it holds up no
  // other call.
  void AddNextWindows(size_t index, std::vector<Sequence>& sequences) const;
  // The cost of those windows in a batch.
  size_t NextCost(size_t index, const Model& model) const;
  // Takes those windows' vectors. Returns false if the input has more windows.
  bool Accept(size_t index, std::span<const Sequence> sequences, const float* vectors,
              const ModelInfo& model);

 private:
  struct Progress {
    Tokens tokens;
    size_t done = 0;  // How many ids have been embedded.
    // The windows' vectors so far, each weighted by its share of the text.
    std::vector<double> sum;
  };

  absl::Status CheckOptions(const ModelInfo& model);
  absl::StatusOr<Tokens> ToTokens(EmbedRequest::Input input, const Model& model) const;
  std::span<const int32_t> NextIds(size_t index) const;
  void Finish(size_t index, std::span<const float> vector, const ModelInfo& model);

  EmbedRequest request_;
  std::vector<Progress> progress_;
  // The model may load only after the call has arrived, so its first item checks the options.
  std::once_flag checked_;
  absl::Status options_status_;
  std::string prompt_;
};

// Tokenizes one text as `request` asks.
absl::StatusOr<Tokenization> TokenizeText(const Model& model, const TokenizeRequest& request,
                                          std::string_view text);

}  // namespace tercet

#endif  // TERCET_ENGINE_EMBED_EMBED_CALL_H_
