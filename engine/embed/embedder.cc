#include "engine/embed/embedder.h"

#include <utility>

#include "base/default_models.h"
#include "base/error_reason.h"

namespace tercet {

Async<absl::Status> Embedder::Load(EmbedJob& model, const CallContext& context) {
  if (model.status().loaded) co_return absl::OkStatus();
  co_return co_await loading_.Once(context, [&] {
    const absl::Status status = model.Load();
    return status.ok() ? status : absl::FailedPreconditionError(status.message());
  });
}

Async<absl::StatusOr<EmbedJob*>> Embedder::Named(const std::string& name,
                                                 const CallContext& context) {
  CO_ASSIGN_OR_RETURN(EmbedJob* const model, FindModel(models_, name));
  CO_RETURN_IF_ERROR(co_await Load(*model, context));
  co_return model;
}

Async<absl::StatusOr<EmbedJob*>> Embedder::Exactly(const std::string& name,
                                                   const std::string& revision,
                                                   const CallContext& context) {
  std::string served;
  for (const std::unique_ptr<EmbedJob>& model : models_) {
    const absl::Status loaded = co_await Load(*model, context);
    if (!loaded.ok() && model->IsCalled(name)) co_return loaded;
    const ModelStatus status = model->status();
    if (!status.loaded) continue;
    if (status.info.revision == revision && (!revision.empty() || status.name == name))
      co_return model.get();
    served += Cat(served.empty() ? "" : ", ", ModelAtRevision(status.name, status.info.revision));
  }
  co_return WithReason(ErrorReason::kModelMismatch,
                       absl::FailedPreconditionError(
                           Cat("its vectors are from the model ", ModelAtRevision(name, revision),
                               ", and the server has ", served.empty() ? "none" : served,
                               "; start it with that model, or use another collection")));
}

Async<absl::StatusOr<EmbedJob*>> Embedder::CrossEncoder(const std::string& name,
                                                        const CallContext& context) {
  if (!name.empty()) co_return co_await Named(name, context);
  for (const std::unique_ptr<EmbedJob>& model : models_) {
    const absl::Status loaded = co_await Load(*model, context);
    if (loaded.ok() && model->status().info.scores_pairs) co_return model.get();
  }
  co_return WithReason(
      ErrorReason::kModelNotServed,
      absl::FailedPreconditionError(
          Cat("the server has no cross-encoder; start it with a second --model, such as ",
              kDefaultReranker)));
}

std::string Embedder::Resolve(const std::string& name) const {
  if (name.empty()) return name;
  const absl::StatusOr<EmbedJob*> job = FindModel(models_, name);
  const ModelStatus model = job.ok() ? (*job)->status() : ModelStatus();
  if (name.find('@') == std::string::npos) return job.ok() ? model.name : name;
  return model.loaded ? ModelAtRevision(model.name, model.info.revision) : name;
}

Async<absl::StatusOr<Embedded>> Embedder::Embed(EmbedJob& model, EmbedRequest& request, Blame blame,
                                                const CallContext& context) {
  request.normalize = true;
  CO_ASSIGN_OR_RETURN(const std::vector<Result<Embedding>> results,
                      co_await model.Run(scheduler_, request, context));
  if (observer_) observer_(results);
  Embedded out;
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i].status.ok()) co_return blame(i, results[i].status);
    out.vectors.dimensions = results[i].value.vector.size() / sizeof(float);
    out.vectors.bytes += results[i].value.vector;
    out.truncated += results[i].value.truncated ? 1 : 0;
    if (i == 0 || !results[i].execution.fallback_reason.empty())
      out.execution = results[i].execution;
  }
  co_return out;
}

}  // namespace tercet
