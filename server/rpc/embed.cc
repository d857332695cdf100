#include <string_view>
#include <utility>
#include <vector>

#include "server/rpc/services.h"
#include "server/rpc/stream_call.h"
#include "server/rpc/unary_call.h"
#include "tercet/v1/embed.grpc.pb.h"

namespace tercet {
namespace {

struct EmbedRpc {
  using Options = v1::EmbedOptions;
  using Item = v1::EmbedInput;
  using Reply = v1::EmbedResult;
  using Value = Embedding;
  static constexpr std::string_view kOperation = "embed";
  static constexpr std::string_view kField = "inputs";
  static constexpr int kMaxItems = 10'000;

  static auto* Items(auto& request) { return request.mutable_inputs(); }

  static void Submit(Engine& engine, const Options& options, auto& items, const CallOptions& call,
                     Done<Value> done) {
    EmbedRequest request = {options.model(), {}, options.include_token_ids()};
    for (Item& input : items) {
      auto& content = request.inputs.emplace_back();
      if (input.has_text()) content = std::move(*input.mutable_text());
      if (input.has_token_ids())
        content =
            std::vector<int32_t>(input.token_ids().ids().begin(), input.token_ids().ids().end());
    }
    engine.Embed(std::move(request), call, std::move(done));
  }

  static void ToReply(Value& value, Reply& reply) {
    reply.set_embedding(std::move(value.vector));
    reply.set_token_count(value.token_count);
    reply.set_truncated(value.truncated);
    reply.mutable_token_ids()->Add(value.token_ids.begin(), value.token_ids.end());
  }
};

using Generated = v1::EmbedService;
class EmbedService : public Generated::WithRawCallbackMethod_Embed<
                         Generated::WithRawCallbackMethod_StreamEmbed<Generated::Service>> {
 public:
  explicit EmbedService(Backend& backend) : backend_(backend) {}

  grpc::ServerUnaryReactor* Embed(grpc::CallbackServerContext* context,
                                  const grpc::ByteBuffer* request,
                                  grpc::ByteBuffer* response) override {
    return UnaryCall<EmbedRpc, v1::EmbedRequest, v1::EmbedResponse>::Start(
        backend_, *context, "Embed", *request, *response);
  }

  using Stream = StreamCall<EmbedRpc, v1::StreamEmbedRequest, v1::StreamEmbedResponse>;
  Stream::Reactor* StreamEmbed(grpc::CallbackServerContext* context) override {
    return Stream::Start(backend_, *context, "StreamEmbed");
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewEmbedService(Backend& backend) {
  return std::make_unique<EmbedService>(backend);
}

}  // namespace tercet
