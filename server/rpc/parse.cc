#include <string_view>
#include <utility>

#include "server/rpc/parse_reply.h"
#include "server/rpc/services.h"
#include "server/rpc/stream_call.h"
#include "server/rpc/unary_call.h"
#include "tercet/v1/parse.grpc.pb.h"

namespace tercet {
namespace {

absl::StatusOr<python::Options> ReadOptions(const v1::ParseOptions& options) {
  ASSIGN_OR_RETURN(const int version, Annotate(python::ParseVersion(options.python_version()),
                                               "options.python_version"));
  if (options.max_chunk_bytes() < 0) return Invalid("options.max_chunk_bytes is negative");
  return python::Options{.tokens = options.include_tokens(),
                         .tree = options.include_tree(),
                         .dump = options.include_dump(),
                         .api = options.include_api(),
                         .chunks = options.include_chunks(),
                         .fold_constants = options.fold_constants(),
                         .check_tree = options.check_tree(),
                         .version = version,
                         .max_chunk_bytes = options.max_chunk_bytes() > 0
                                                ? static_cast<uint32_t>(options.max_chunk_bytes())
                                                : python::kDefaultChunkBytes};
}

python::Format FormatOf(const v1::SourceFile& file) {
  if (file.format() == v1::SOURCE_FORMAT_UNSPECIFIED) return python::Format::kPython;
  return static_cast<python::Format>(v1::SourceFormat_IsValid(file.format()) ? file.format() : 0);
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
    const absl::StatusOr<python::Options> read = ReadOptions(options);
    if (!read.ok()) return done(read.status());
    ParseRequest request = {{}, *read};
    for (Item& file : items)
      request.files.push_back({std::move(*file.mutable_source()), FormatOf(file)});
    engine.Parse(std::move(request), call, std::move(done));
  }

  static void ToReply(Value& value, Reply& reply) { MoveToReply(value, reply); }
};

using Generated = v1::ParseService;
class ParseService : public Generated::WithRawCallbackMethod_Parse<
                         Generated::WithRawCallbackMethod_StreamParse<Generated::Service>> {
 public:
  explicit ParseService(Backend& backend) : backend_(backend) {}

  grpc::ServerUnaryReactor* Parse(grpc::CallbackServerContext* context,
                                  const grpc::ByteBuffer* request,
                                  grpc::ByteBuffer* response) override {
    return UnaryCall<ParseRpc, v1::ParseRequest>::Start(backend_, *context, "Parse", *request,
                                                        *response);
  }

  using Stream = StreamCall<ParseRpc, v1::StreamParseRequest>;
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
