// Models from the Hugging Face hub, through the cache that its own clients use.

#ifndef TERCET_ENGINE_MODELS_HUB_HUB_H_
#define TERCET_ENGINE_MODELS_HUB_HUB_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/models/checkpoint/model_files.h"

namespace tercet {

struct HubOptions {
  // From HF_ENDPOINT, HF_HUB_CACHE, HF_HOME, HF_TOKEN and HF_HUB_OFFLINE.
  static HubOptions FromEnvironment();

  std::string endpoint;
  std::string cache;
  std::string token;
  bool offline = false;
};

// `revision` is a branch, a tag or a commit. All files come from one commit. If the
// hub cannot be reached, what the cache holds is used.
absl::StatusOr<std::unique_ptr<ModelFiles>> HubFiles(const HubOptions& options,
                                                     const std::string& id,
                                                     const std::string& revision);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_HUB_HUB_H_
