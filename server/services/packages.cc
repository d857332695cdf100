// PackageService.

#include <algorithm>
#include <functional>
#include <utility>

#include "base/checkpoint.h"
#include "engine/package/changes/changes.h"
#include "engine/package/package_job.h"
#include "engine/vectors/matrix.h"
#include "server/services/named_files.h"
#include "server/services/parse_reply.h"
#include "server/services/plan_messages.h"
#include "server/transport/whole_calls.h"
#include "server/transport/wire.h"
#include "tercet/v1/packages.pb.h"

namespace tercet {
namespace {

constexpr size_t kModulesPerTask = 32;

// `files` is the request's `files` or `old_files`.
absl::Status ReadPackageRequest(const v1::AnalyzePackageRequest& in,
                                google::protobuf::RepeatedPtrField<v1::PackageFile>& files,
                                package::AnalyzeRequest& out) {
  ASSIGN_OR_RETURN(out.version,
                   Annotate(python::ParseVersion(in.python_version()), "python_version"));
  out.fold_constants = in.fold_constants();
  for (const std::string& name : in.native_modules())
    RETURN_IF_ERROR(CheckPath("native_modules", name));
  out.native_modules.assign(in.native_modules().begin(), in.native_modules().end());
  if (in.has_plan() && &files == &in.files()) {
    ASSIGN_OR_RETURN(out.plan, ReadPlanOptions(in.plan()));
  }
  RETURN_IF_ERROR(JoinContinuedFiles(files));
  out.files.reserve(files.size());
  for (v1::PackageFile& file : files) {
    out.files.push_back({std::move(*file.mutable_path()), std::move(*file.mutable_import_path()),
                         std::move(*file.mutable_content())});
  }
  return absl::OkStatus();
}

void SetIndex(package::Place place, v1::DefinitionIndex& out) {
  out.set_module(place.module);
  out.set_definition(place.definition);
}

void MoveChange(package::ApiChange& change, v1::ApiChange& out) {
  out.set_name(std::move(change.name));
  out.set_change(change.change);
  out.set_breaking(change.breaking);
  out.set_detail(std::move(change.detail));
  Checkpoint();
}

void MoveModule(package::Module module, bool with_definitions, v1::LinkedModule& out) {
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
  for (size_t i = 0; with_definitions && i < module.links.size(); ++i) {
    package::Link& link = module.links[i];
    v1::LinkedDefinition& one = *out.add_definitions();
    MoveDefinition(module.api.definitions[i], *one.mutable_definition());
    one.set_is_public(link.is_public);
    if (!link.target.empty()) one.set_target(std::move(link.target));
    if (link.target_definition >= 0)
      SetIndex({link.target_module, link.target_definition}, *one.mutable_target_index());
    for (const package::Place ancestor : link.ancestors) SetIndex(ancestor, *one.add_ancestors());
  }
  for (package::Dependency& dependency : module.dependencies) {
    v1::Dependency& one = *out.add_dependencies();
    one.set_module(std::move(dependency.module));
    one.set_line(dependency.line);
    one.set_is_internal(dependency.internal);
    one.set_type_checking(dependency.type_checking);
    one.set_deferred(dependency.deferred);
    one.set_origin(static_cast<v1::ModuleOrigin>(dependency.origin));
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

Async<absl::Status> AnalyzeVersion(Backend& backend, const v1::AnalyzePackageRequest& in,
                                   google::protobuf::RepeatedPtrField<v1::PackageFile>& files,
                                   const CallContext& context, package::AnalyzeResult& result) {
  Workers& workers = backend.engine.workers();
  package::AnalyzeRequest request;
  CO_RETURN_IF_ERROR(co_await workers.Cpu("link").Once(
      context, [&] { return ReadPackageRequest(in, files, request); }));
  const ParseFunction parse = std::bind_front(ParseAndCount, std::ref(backend));
  CO_RETURN_IF_ERROR(co_await package::AnalyzePackage(workers, parse, request, context, result));
  backend.metrics.RecordAlike("link", result.execution, result.modules.size());
  co_return absl::OkStatus();
}

Async<absl::Status> OnAnalyzePackage(Backend& backend, v1::AnalyzePackageRequest& in,
                                     v1::AnalyzePackageResponse& out, const CallContext& context) {
  Workers& workers = backend.engine.workers();
  package::AnalyzeResult result;
  package::AnalyzeResult old;
  CO_RETURN_IF_ERROR(co_await AnalyzeVersion(backend, in, *in.mutable_files(), context, result));
  ToProto(result.execution, *out.mutable_execution());
  const bool compares = !in.old_files().empty();
  if (compares)
    CO_RETURN_IF_ERROR(co_await AnalyzeVersion(backend, in, *in.mutable_old_files(), context, old));
  if (compares || in.has_plan()) {
    CO_RETURN_IF_ERROR(co_await workers.Cpu("plan").Once(context, [&] {
      if (in.has_plan()) MovePlan(std::move(result.plan), *out.mutable_plan());
      if (!compares) return absl::OkStatus();
      for (package::ApiChange& change : package::FindApiChanges(old.modules, result.modules))
        MoveChange(change, *out.add_changes());
      for (Result<python::ParsedFile>& file : old.files) MoveFileResult(file, *out.add_old_files());
      return absl::OkStatus();
    }));
  }

  while (out.files_size() < std::ssize(result.files)) out.add_files();
  while (out.modules_size() < std::ssize(result.modules)) out.add_modules();
  // There are no more modules than files.
  const Pieces pieces = {result.files.size(), kModulesPerTask};
  co_return co_await workers.Cpu("link").ForEachIndex(pieces.number(), context, [&](size_t piece) {
    for (size_t i = pieces[piece].begin; i < pieces[piece].end; ++i) {
      MoveFileResult(result.files[i], *out.mutable_files(static_cast<int>(i)));
      if (i < result.modules.size())
        MoveModule(std::move(result.modules[i]), !compares && !in.has_plan(),
                   *out.mutable_modules(static_cast<int>(i)));
    }
  });
}

const ServiceRegistration kPackageService("tercet.v1.PackageService",
                                          {WholeMethod("AnalyzePackage", "package",
                                                       OnAnalyzePackage)});

}  // namespace
}  // namespace tercet
