// The Embed and Tokenize jobs, for one model.

#ifndef TERCET_ENGINE_EMBED_EMBED_JOB_H_
#define TERCET_ENGINE_EMBED_EMBED_JOB_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "engine/embed/embed_call.h"
#include "engine/models/hub/hub.h"
#include "engine/runtime/scheduler.h"

namespace tercet {

struct ModelStatus {
  std::string name;
  bool loaded = false;
  absl::Status error;  // Why it could not be loaded.
  ModelInfo info;
  Implementation implementation = Implementation::kReal;
  std::vector<std::string> aliases;
};

// Items are tokenized on the CPU pool, and then move to the model's lane on the device.
class EmbedJob {
 public:
  // `gpu_type` is the precision on GPUs, for a model that gains from half precision. `matrix_type`
  // is that on the CPU. Unless it is float32, the model cannot use a GPU.
  EmbedJob(std::string spec, HubOptions hub, DType gpu_type, DType matrix_type);
  ~EmbedJob();

  // Loads the model, once. The first request calls this if nobody has yet.
  absl::Status Load();
  // Tries again if loading has failed. Meanwhile, requests get the earlier failure at once.
  absl::Status Reload();

  // Copies the weights to the GPU, now or when they load. Call it before the first request.
  absl::Status AddGpu(Device& gpu);

  // Runs batches of many sizes, since CUDA loads each kernel when it is first used, which stalls
  // every stream. It does nothing if the model is not loaded yet.
  absl::Status WarmUp(Workspace& workspace) const;

  bool IsCalled(const std::string& name) const {
    return name == name_ || name == spec_ || std::ranges::count(aliases_, name) > 0;
  }
  // Call it before the first request.
  void AddAlias(std::string alias) { aliases_.push_back(std::move(alias)); }
  ModelStatus status() const;
  // The memory for the largest batch on `device`. It is zero until the model is loaded.
  MemoryNeed Need(const DeviceInfo& device, int halvings) const;

  // These use up their requests.
  Async<Results<Embedding>> Run(Scheduler& scheduler, EmbedRequest& request,
                                const CallContext& context);
  Async<Results<Tokenization>> Run(Scheduler& scheduler, TokenizeRequest& request,
                                   const CallContext& context);

 private:
  class TextLane;
  class Prepare;
  class Tokenize;
  class Encode;

  DType TypeOn(const DeviceInfo& device) const;

  const std::string spec_;
  const std::string name_;
  std::vector<std::string> aliases_;
  const HubOptions hub_;
  const DType gpu_type_;
  const DType matrix_type_;
  // The GPUs that were added before the model was loaded.
  std::vector<Device*> waiting_gpus_;
  const std::unique_ptr<Prepare> prepare_;
  const std::unique_ptr<Tokenize> tokenize_;
  const std::unique_ptr<Encode> encode_;

  std::once_flag once_;
  std::mutex loading_;
  mutable std::mutex failure_mutex_;
  absl::Status failure_;
  std::atomic<bool> loaded_ = false;  // Once it is true, the model never changes.
  std::unique_ptr<Model> model_;
};

using EmbedJobs = std::vector<std::unique_ptr<EmbedJob>>;

// An empty name gives the first model.
absl::StatusOr<EmbedJob*> FindModel(const EmbedJobs& models, const std::string& name);

inline std::string ModelAtRevision(const std::string& name, const std::string& revision) {
  return revision.empty() ? name : name + "@" + revision;
}

}  // namespace tercet

#endif  // TERCET_ENGINE_EMBED_EMBED_JOB_H_
