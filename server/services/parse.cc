#include <string_view>
#include <utility>

#include "server/services/parse_reply.h"
#include "server/transport/job_method.h"
#include "tercet/v1/parse.pb.h"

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

  static size_t WorkBytes(const Options& options, const auto& files) {
    // Each output's memory as a multiple of the source's size, for real code. It is held both as a
    // result and as a message.
    const size_t outputs = (options.include_tokens() ? 6 : 0) + (options.include_tree() ? 6 : 0) +
                           (options.include_dump() ? 40 : 0) + (options.include_api() ? 2 : 0) +
                           (options.include_chunks() ? 3 : 0);
    constexpr size_t kArenas = 5;
    size_t bytes = 0;
    size_t largest = 0;
    for (const Item& file : files) {
      bytes += file.source().size() * outputs + 1024;
      largest = std::max(largest, file.source().size());
    }
    return bytes + kArenas * largest;
  }

  static bool Queues(const auto& files) {
    return files.size() != 1 || !ParseJob::RunsInline(files[0].source().size());
  }

  static Async<Results<Value>> Run(Engine& engine, const Options& options,
                                   google::protobuf::RepeatedPtrField<Item>& items,
                                   CallContext& context) {
    const absl::StatusOr<python::Options> read = ReadOptions(options);
    if (!read.ok()) co_return read.status();
    ParseRequest request = {{}, *read};
    for (Item& file : items)
      request.files.push_back({std::move(*file.mutable_source()), FormatOf(file)});
    co_return co_await engine.Parse(request, context);
  }

  static void ToReply(Value& value, Reply& reply) { MoveToReply(value, reply); }
};

const ServiceRegistration kParseService(
    "tercet.v1.ParseService",
    {JobMethod<ParseRpc, v1::ParseRequest, v1::StreamParseRequest>("Parse")});

}  // namespace
}  // namespace tercet
