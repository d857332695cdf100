// Finds models and embeds texts on behalf of other jobs.

#ifndef TERCET_ENGINE_EMBED_EMBEDDER_H_
#define TERCET_ENGINE_EMBED_EMBEDDER_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/default_models.h"
#include "engine/embed/embed_job.h"
#include "engine/runtime/steps.h"
#include "engine/vectors/matrix.h"

namespace tercet {

struct Embedded {
  Matrix vectors;  // Unit vectors.
  int64_t truncated = 0;
  Execution execution;
};

class Embedder {
 public:
  // Gets the results of each call, for metrics. It may be empty.
  using Observer = std::function<void(const std::vector<Result<Embedding>>&)>;

  // Turns the error of the text at an index into the request's, which should name that text.
  using Blame = std::function<absl::Status(size_t index, const absl::Status& why)>;

  Embedder(Scheduler& scheduler, const EmbedJobs& models, Observer observer)
      : scheduler_(scheduler),
        models_(models),
        observer_(std::move(observer)),
        loading_(scheduler, "load", TaskLane::kStore) {}

  // Finds a model by its name, and loads it.
  Async<absl::StatusOr<EmbedJob*>> Named(const std::string& name, const CallContext& context);
  // Finds and loads the model with this revision, whatever its name is now. With no revision, the
  // name must match.
  Async<absl::StatusOr<EmbedJob*>> Exactly(const std::string& name, const std::string& revision,
                                           const CallContext& context);

  // Finds a cross-encoder by its name or, with none, the first.
  Async<absl::StatusOr<EmbedJob*>> CrossEncoder(const std::string& name,
                                                const CallContext& context);

  bool DefaultIsBuiltIn() const { return !models_.empty() && models_[0]->IsCalled(kDefaultModel); }

  // Turns a served model's NAME@BRANCH into NAME@COMMIT, and an alias into its name. Any other name
  // stays as it is.
  std::string Resolve(const std::string& name) const;

  // An error in any text fails the whole request. `blame` makes that error.
  Async<absl::StatusOr<Embedded>> Embed(EmbedJob& model, EmbedRequest& request, Blame blame,
                                        const CallContext& context);

 private:
  Async<absl::Status> Load(EmbedJob& model, const CallContext& context);

  Scheduler& scheduler_;
  const EmbedJobs& models_;
  const Observer observer_;
  TaskLane loading_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_EMBED_EMBEDDER_H_
