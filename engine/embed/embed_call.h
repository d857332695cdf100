// What Embed and Tokenize take and give, and one call's state between its lanes.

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

// What goes before each text: `text` if it is set, else the model's prompt of this name, else its
// default.
struct PromptChoice {
  absl::StatusOr<std::string> In(const ModelInfo& model) const;

  std::string name;
  std::optional<std::string> text;
};

struct EmbedRequest {
  using Input =
      std::variant<std::monostate, std::string, std::vector<int32_t>>;  // Text or token ids.

  // One short line, or one text that is called a query: someone is likely to be waiting for it.
  bool IsQuery() const;

  std::string model;  // Empty for the default.
  std::vector<Input> inputs;
  bool return_token_ids = false;
  PromptChoice prompt;
  Overflow overflow = Overflow::kTruncate;
  int dimensions = 0;      // 0 for all.
  bool normalize = false;  // Even if the model does not.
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
  bool too_long = false;  // For the model to embed whole.
};

// Thread-safe, given that one worker at a time has each item.
class EmbedCall : public ItemCall<Embedding> {
 public:
  EmbedCall(EmbedRequest request, CallContext options, Done<Embedding> done);

  // Until Prepare. Empty for token ids.
  std::string_view TextOf(size_t index) const {
    const auto* text = std::get_if<std::string>(&request_.inputs[index]);
    return text != nullptr ? *text : std::string_view();
  }

  // Turns an input into tokens. False if that has settled it.
  bool Prepare(size_t index, const Model& model);

  // Adds the input's next windows. A long one comes in parts, so that it holds up no other call.
  void AddNextWindows(size_t index, std::vector<Sequence>& sequences) const;
  // What they cost in a batch.
  size_t NextCost(size_t index, const Model& model) const;
  // Takes their vectors. False if the input has more windows.
  bool Accept(size_t index, std::span<const Sequence> sequences, const float* vectors,
              const ModelInfo& model);

 private:
  struct Progress {
    Tokens tokens;
    size_t done = 0;          // Of its ids.
    std::vector<double> sum;  // Of its windows' vectors, each times its share of the text.
  };

  void Complete(const absl::Status& status, std::span<const Execution> executions) override;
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
