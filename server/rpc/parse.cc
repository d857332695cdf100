#include <string_view>
#include <utility>

#include "server/rpc/services.h"
#include "server/rpc/stream_call.h"
#include "server/rpc/unary_call.h"
#include "tercet/v1/parse.grpc.pb.h"

namespace tercet {
namespace {

void MoveTokens(python::TokenColumns& tokens, v1::Tokens& out) {
  out.set_kinds(std::move(tokens.kinds));
  out.set_begins(std::move(tokens.begins));
  out.set_ends(std::move(tokens.ends));
}

void MoveTree(python::TreeColumns& tree, v1::Tree& out) {
  out.set_kinds(std::move(tree.kinds));
  out.set_fields(std::move(tree.fields));
  out.set_tags(std::move(tree.tags));
  out.set_sizes(std::move(tree.sizes));
  out.set_begins(std::move(tree.begins));
  out.set_ends(std::move(tree.ends));
  out.set_value_ends(std::move(tree.value_ends));
  out.set_values(std::move(tree.values));
}

struct ParseRpc {
  using Options = v1::ParseOptions;
  using Item = v1::SourceFile;
  using Reply = v1::ParseResult;
  using Value = python::ParsedFile;
  static constexpr std::string_view kOperation = "parse";
  static constexpr std::string_view kField = "files";
  static constexpr int kMaxItems = 100'000;

  static auto* Items(auto& request) { return request.mutable_files(); }

  static void Submit(Engine& engine, const Options& options, auto& items, const CallOptions& call,
                     Done<Value> done) {
    ParseRequest request = {
        {}, {options.include_tokens(), options.include_tree(), options.include_dump()}};
    for (Item& file : items) request.sources.push_back(std::move(*file.mutable_source()));
    engine.Parse(std::move(request), call, std::move(done));
  }

  static void ToReply(Value& value, Reply& reply) {
    for (const python::SyntaxError& error : value.errors) {
      v1::SyntaxError& out = *reply.add_syntax_errors();
      out.set_line(error.line);
      out.set_column(error.column);
      out.set_message(error.message);
    }
    reply.set_node_count(value.node_count);
    if (value.tokens) MoveTokens(*value.tokens, *reply.mutable_tokens());
    if (value.tree) MoveTree(*value.tree, *reply.mutable_tree());
    if (!value.dump.empty()) reply.set_dump(std::move(value.dump));
    if (!value.line_offsets.empty())
      reply.set_line_offsets(value.line_offsets.data(),
                             value.line_offsets.size() * sizeof(uint32_t));
    if (value.recoded_text) reply.set_decoded_text(*std::move(value.recoded_text));
  }
};

using Generated = v1::ParseService;
class ParseService : public Generated::WithRawCallbackMethod_Parse<
                         Generated::WithRawCallbackMethod_StreamParse<Generated::Service>> {
 public:
  explicit ParseService(Backend& backend) : backend_(backend) {}

  grpc::ServerUnaryReactor* Parse(grpc::CallbackServerContext* context,
                                  const grpc::ByteBuffer* request,
                                  grpc::ByteBuffer* response) override {
    return UnaryCall<ParseRpc, v1::ParseRequest, v1::ParseResponse>::Start(
        backend_, *context, "Parse", *request, *response);
  }

  using Stream = StreamCall<ParseRpc, v1::StreamParseRequest, v1::StreamParseResponse>;
  Stream::Reactor* StreamParse(grpc::CallbackServerContext* context) override {
    return Stream::Start(backend_, *context, "StreamParse");
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewParseService(Backend& backend) {
  return std::make_unique<ParseService>(backend);
}

}  // namespace tercet
