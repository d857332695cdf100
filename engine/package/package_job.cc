#include "engine/package/package_job.h"

#include <chrono>
#include <utility>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/collections/limits.h"
#include "engine/package/linker.h"

namespace tercet::package {
namespace {

// The same as for Parse, so that both refuse the same files.
constexpr size_t kMaxDefinitionBytes = 3 << 20;
// Linking gives way to other calls, and notices a cancellation, this often.
constexpr std::chrono::milliseconds kLinkTurn(5);

// About how much memory it takes.
absl::StatusOr<size_t> MeasureApi(const python::ModuleApi& api) {
  size_t bytes = api.docstring ? api.docstring->size() : 0;
  for (const python::Definition& definition : api.definitions) {
    const size_t text = TextBytes(definition);
    if (text > kMaxDefinitionBytes) {
      return absl::ResourceExhaustedError(Cat("the API of the definition on line ", definition.line,
                                              " is over the limit of 3 MiB"));
    }
    bytes += sizeof(definition) + 2 * text;
  }
  for (const python::Import& one : api.imports)
    bytes += sizeof(one) + one.module.size() + one.name.size();
  for (const python::ExportStep& step : api.exports) bytes += sizeof(step) + step.value.size();
  return bytes;
}

absl::Status CheckFile(const AnalyzeRequest::File& file) {
  RETURN_IF_ERROR(CheckPath("path", file.path));
  const std::string& import_path = file.import_path.empty() ? file.path : file.import_path;
  RETURN_IF_ERROR(CheckPath("import_path", import_path));
  return ModuleName(import_path).empty() ? Invalid("its path names no module") : absl::OkStatus();
}

// Gives the linker a parsed file's API, or else sets the file's error. Returns the memory it holds.
size_t AddFile(int index, const AnalyzeRequest::File& file, Result<python::ParsedFile>& parsed,
               Linker& linker) {
  parsed.status.Update(CheckFile(file));
  python::ModuleApi api =
      std::exchange(parsed.value.api, std::nullopt).value_or(python::ModuleApi());
  const absl::StatusOr<size_t> api_bytes = parsed.status.ok() ? MeasureApi(api) : parsed.status;
  size_t bytes = kParseBytesPerFile + 3 * file.path.size();
  if (!api_bytes.ok()) {
    parsed.value = {};
    parsed.status =
        Annotate(api_bytes.status(), file.path.empty() ? Cat("files[", index, "]")
                                                       : Cat(Utf8Prefix(file.path, kMaxPathBytes)));
    return bytes;
  }
  linker.Add(index, file.path, file.import_path.empty() ? file.path : file.import_path,
             std::move(api));
  for (const python::SyntaxError& error : parsed.value.errors)
    bytes += sizeof(error) + error.message.size() + error.excerpt.size();
  return bytes + *api_bytes;
}

}  // namespace

Async<absl::Status> AnalyzePackage(Workers& workers, const ParseFunction& parse,
                                   AnalyzeRequest& request, const CallContext& context,
                                   AnalyzeResult& out) {
  std::vector<AnalyzeRequest::File>& files = request.files;
  CO_RETURN_IF_ERROR(CheckLimit("files", files.size(), "items", kMaxNamedFiles));
  size_t result_bytes = 0;
  const Linker::Reserve reserve = [&](size_t bytes) {
    RETURN_IF_ERROR(CheckResultSize(result_bytes += bytes, "send fewer files"));
    return context.Charge(bytes);
  };
  Linker linker(reserve);
  for (const std::string& name : request.native_modules) linker.AddNative(name);
  std::vector<python::flow::Flow> flows;
  out.files.reserve(files.size());
  while (out.files.size() < files.size()) {
    ParseRequest batch;
    batch.options = {.api = true,
                     .flow = request.plan.has_value(),
                     .fold_constants = request.fold_constants,
                     .version = request.version};
    for (size_t i = out.files.size(), bytes = 0; i < files.size() && bytes < kParseBatchBytes;
         ++i) {
      bytes += kParseBytesPerFile + files[i].content.size();
      batch.files.push_back({std::move(files[i].content), FormatOfPath(files[i].path)});
    }
    CO_ASSIGN_OR_RETURN(ParseResults results, co_await parse(batch, context));
    CO_RETURN_IF_ERROR(co_await workers.Cpu("link").Once(context, [&] {
      size_t bytes = 0;
      for (Result<python::ParsedFile>& parsed : results) {
        const size_t index = out.files.size();
        bytes += AddFile(static_cast<int>(index), files[index], parsed, linker);
        if (request.plan) flows.push_back(std::move(parsed.value.flow));
        out.files.push_back(std::move(parsed));
      }
      return reserve(bytes);
    }));
  }

  CO_ASSIGN_OR_RETURN(out.execution,
                      co_await workers.Cpu("link").ForEach(1, context, [&](Item& item, Workspace&) {
                        const Clock::time_point end = Clock::now() + kLinkTurn;
                        while (!linker.done() && Clock::now() < end) RETURN_IF_ERROR(linker.Step());
                        item.again = !linker.done();
                        if (!item.again) out.modules = linker.TakeModules();
                        return absl::OkStatus();
                      }));
  if (!request.plan) co_return absl::OkStatus();
  co_return co_await workers.Cpu("plan").Once(context, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(out.plan,
                     MakePlan({out.modules, flows, request.native_modules}, *request.plan));
    return absl::OkStatus();
  });
}

}  // namespace tercet::package
