#include "engine/embed/embedder.h"

#include <utility>

namespace tercet {

Async<absl::Status> Embedder::Load(EmbedJob& model, const CallContext& options) {
  if (model.status().loaded) co_return absl::OkStatus();
  co_return co_await loading_.Once(options, [&] {
    const absl::Status status = model.Load();
    return status.ok() ? status : absl::FailedPreconditionError(status.message());
  });
}

Async<absl::StatusOr<EmbedJob*>> Embedder::Named(const std::string& name,
                                                 const CallContext& options) {
  CO_ASSIGN_OR_RETURN(EmbedJob* const model, FindModel(models_, name));
  CO_RETURN_IF_ERROR(co_await Load(*model, options));
  co_return model;
}

Async<absl::StatusOr<EmbedJob*>> Embedder::Exactly(const std::string& name,
                                                   const std::string& revision,
                                                   const CallContext& options) {
  std::string served;
  for (const std::unique_ptr<EmbedJob>& model : models_) {
    const absl::Status loaded = co_await Load(*model, options);
    if (!loaded.ok() && model->IsCalled(name)) co_return loaded;
    const ModelStatus status = model->status();
    if (!status.loaded) continue;
    if (status.info.revision == revision && (!revision.empty() || status.name == name))
      co_return model.get();
    served += Cat(served.empty() ? "" : ", ", ModelAtRevision(status.name, status.info.revision));
  }
  co_return absl::FailedPreconditionError(Cat(
      "its vectors are from the model ", ModelAtRevision(name, revision), ", and the server has ",
      served.empty() ? "none" : served, "; start it with that model, or use another collection"));
}

std::string Embedder::Resolve(const std::string& name) const {
  if (name.find('@') == std::string::npos) return name;
  const absl::StatusOr<EmbedJob*> job = FindModel(models_, name);
  const ModelStatus model = job.ok() ? (*job)->status() : ModelStatus();
  return model.loaded ? ModelAtRevision(model.name, model.info.revision) : name;
}

Async<absl::StatusOr<Embedded>> Embedder::Embed(EmbedJob& model, EmbedRequest& request,
                                                std::function<std::string(size_t)> field,
                                                const CallContext& options) {
  request.normalize = true;
  Callback<absl::StatusOr<std::vector<Result<Embedding>>>> ended(
      [&](auto done) { model.Submit(scheduler_, std::move(request), options, std::move(done)); });
  CO_ASSIGN_OR_RETURN(const std::vector<Result<Embedding>> results, co_await ended);
  if (observer_) observer_(results);
  Embedded out;
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i].status.ok()) co_return Annotate(results[i].status, field(i));
    out.vectors.dimensions = results[i].value.vector.size() / sizeof(float);
    out.vectors.bytes += results[i].value.vector;
    out.truncated += results[i].value.truncated ? 1 : 0;
    if (i == 0 || !results[i].execution.fallback_reason.empty())
      out.execution = results[i].execution;
  }
  co_return out;
}

}  // namespace tercet
