// PackageService.

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/package/package_job.h"
#include "engine/vectors/matrix.h"
#include "server/services/named_files.h"
#include "server/services/parse_reply.h"
#include "server/transport/whole_calls.h"
#include "server/transport/wire.h"
#include "tercet/v1/packages.pb.h"

namespace tercet {
namespace {

constexpr size_t kModulesPerTask = 32;

absl::Status ReadPackageRequest(v1::AnalyzePackageRequest& in, package::AnalyzeRequest& out) {
  ASSIGN_OR_RETURN(out.version,
                   Annotate(python::ParseVersion(in.python_version()), "python_version"));
  out.fold_constants = in.fold_constants();
  RETURN_IF_ERROR(JoinContinuedFiles(*in.mutable_files()));
  out.files.reserve(in.files_size());
  for (v1::PackageFile& file : *in.mutable_files()) {
    out.files.push_back({std::move(*file.mutable_path()), std::move(*file.mutable_import_path()),
                         std::move(*file.mutable_content())});
  }
  return absl::OkStatus();
}

void MoveModule(package::Module module, v1::LinkedModule& out) {
  out.set_is_public(package::IsPublicModule(module.name));
  out.set_name(std::move(module.name));
  out.set_path(std::move(module.path));
  out.set_stub_path(std::move(module.stub_path));
  out.mutable_files()->Add(module.files.begin(), module.files.end());
  if (module.api.docstring) out.set_docstring(*std::move(module.api.docstring));
  if (module.exports) {
    MoveTexts(*module.exports, *out.mutable_exports()->mutable_names());
    MoveTexts(module.unknown_exports, *out.mutable_exports()->mutable_unknown_parts());
  }
  for (size_t i = 0; i < module.links.size(); ++i) {
    package::Link& link = module.links[i];
    v1::LinkedDefinition& one = *out.add_definitions();
    MoveDefinition(module.api.definitions[i], *one.mutable_definition());
    one.set_is_public(link.is_public);
    if (!link.target.empty()) one.set_target(std::move(link.target));
    if (link.target_definition < 0) continue;
    one.mutable_target_index()->set_module(link.target_module);
    one.mutable_target_index()->set_definition(link.target_definition);
  }
  for (package::Dependency& dependency : module.dependencies) {
    v1::Dependency& one = *out.add_dependencies();
    one.set_module(std::move(dependency.module));
    one.set_line(dependency.line);
    one.set_is_internal(dependency.internal);
    one.set_type_checking(dependency.type_checking);
    one.set_deferred(dependency.deferred);
  }
}

void MoveFileResult(Result<python::ParsedFile>& file, v1::ParseResult& out) {
  ToProto(file.execution, *out.mutable_execution());
  if (file.status.ok()) {
    MoveToReply(file.value, out);
  } else {
    WriteItemError(file.status, *out.mutable_error());
  }
}

Async<absl::Status> OnAnalyzePackage(Backend& backend, v1::AnalyzePackageRequest& in,
                                     v1::AnalyzePackageResponse& out, const CallContext& context) {
  Workers& workers = backend.engine.workers();
  package::AnalyzeRequest request;
  CO_RETURN_IF_ERROR(
      co_await workers.Cpu("link").Once(context, [&] { return ReadPackageRequest(in, request); }));
  const ParseFunction parse = std::bind_front(ParseAndCount, std::ref(backend));
  package::AnalyzeResult result;
  CO_RETURN_IF_ERROR(co_await package::AnalyzePackage(workers, parse, request, context, result));
  ToProto(result.execution, *out.mutable_execution());
  backend.metrics.RecordAlike("link", result.execution, result.modules.size());

  while (out.files_size() < std::ssize(result.files)) out.add_files();
  while (out.modules_size() < std::ssize(result.modules)) out.add_modules();
  // There are no more modules than files.
  const Pieces pieces = {result.files.size(), kModulesPerTask};
  co_return co_await workers.Cpu("link").ForEachIndex(pieces.number(), context, [&](size_t piece) {
    for (size_t i = pieces[piece].begin; i < pieces[piece].end; ++i) {
      MoveFileResult(result.files[i], *out.mutable_files(static_cast<int>(i)));
      if (i < result.modules.size())
        MoveModule(std::move(result.modules[i]), *out.mutable_modules(static_cast<int>(i)));
    }
  });
}

const ServiceRegistration kPackageService("tercet.v1.PackageService",
                                          {WholeMethod("AnalyzePackage", "package",
                                                       OnAnalyzePackage)});

}  // namespace
}  // namespace tercet
