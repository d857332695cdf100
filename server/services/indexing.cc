// IndexService.

#include <algorithm>
#include <functional>
#include <utility>

#include "base/path_text.h"
#include "base/utf8.h"
#include "engine/indexing/index_job.h"
#include "server/services/named_files.h"
#include "server/transport/whole_calls.h"
#include "server/transport/wire.h"
#include "tercet/v1/indexing.pb.h"

namespace tercet {
namespace {

absl::Status ReadIndexRequest(v1::IndexSourcesRequest& in, indexing::IndexRequest& out) {
  if (!v1::Overflow_IsValid(in.overflow())) return Invalid("overflow has an unknown value");
  RETURN_IF_ERROR(JoinContinuedFiles(*in.mutable_files()));
  out.collection = in.collection();
  out.model = in.model();
  out.overflow = static_cast<Overflow>(std::max(in.overflow(), v1::OVERFLOW_TRUNCATE));
  out.prune = in.prune();
  out.include_other_paths = in.include_other_paths();
  out.files.reserve(in.files_size());
  for (v1::IndexFile& file : *in.mutable_files()) {
    out.files.push_back({UnescapePath(file.path()), file.sha256()});
    if (file.has_content()) out.files.back().content = std::move(*file.mutable_content());
  }
  for (const std::string& path : in.roots()) out.roots.push_back(UnescapePath(path));
  for (const std::string& path : in.kept_paths()) out.kept_paths.push_back(UnescapePath(path));
  return absl::OkStatus();
}

void WriteIndexResponse(const v1::IndexSourcesRequest& in, const indexing::IndexResult& result,
                        v1::IndexSourcesResponse& out) {
  if (!result.parsing.device.empty()) ToProto(result.parsing, *out.mutable_parsing());
  if (!result.embedding.device.empty()) ToProto(result.embedding, *out.mutable_embedding());
  for (const size_t file : result.needed)
    out.add_needed_paths(in.files(static_cast<int>(file)).path());
  for (const auto& [file, status] : result.errors) {
    v1::IndexError& error = *out.add_errors();
    error.set_file(static_cast<int>(file));
    error.set_path(std::string(Utf8Prefix(in.files(error.file()).path(), 3 * kMaxPathBytes)));
    WriteItemError(status, *error.mutable_error());
  }
  for (const std::string& path : result.other_paths) out.add_other_paths(EscapePath(path));
  out.set_changed_file_count(result.changed_files);
  out.set_broken_file_count(result.broken_files);
  out.set_removed_file_count(result.removed_files);
  out.set_written_count(result.written);
  out.set_embedded_count(result.embedded);
  out.set_truncated_count(result.truncated);
  out.set_deleted_count(result.deleted);
}

Async<absl::Status> OnIndexSources(Backend& backend, v1::IndexSourcesRequest& in,
                                   v1::IndexSourcesResponse& out, const CallContext& context) {
  TaskLane& lane = backend.engine.workers().Cpu("index");
  indexing::IndexRequest request;
  CO_RETURN_IF_ERROR(co_await lane.Once(context, [&] { return ReadIndexRequest(in, request); }));
  const ParseFunction parse = std::bind_front(ParseAndCount, std::ref(backend));
  indexing::IndexResult result;
  const absl::Status status = co_await indexing::IndexSources(backend.engine.collections(), parse,
                                                              request, context, result);
  if (result.written > 0) backend.metrics.RecordAlike("upsert", result.writing, result.written);
  CO_RETURN_IF_ERROR(status);
  co_return co_await lane.ForEachIndex(
      1, context, [&](size_t /*index*/) { WriteIndexResponse(in, result, out); });
}

const ServiceRegistration kIndexService("tercet.v1.IndexService",
                                        {WholeMethod("IndexSources", "index", OnIndexSources)});

}  // namespace
}  // namespace tercet
