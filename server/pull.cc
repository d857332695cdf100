#include "server/pull.h"

#include <cstdio>

#include "base/json_writer.h"
#include "base/status.h"
#include "engine/models/load_model.h"

namespace tercet {
namespace {

absl::StatusOr<std::string> Pull(const std::string& spec, const HubOptions& hub) {
  if (!IsOnHub(spec)) return Invalid("it is not on the hub, so there is nothing to pull");
  ASSIGN_OR_RETURN(const std::unique_ptr<Model> model, LoadModel(spec, hub, DType::kInt8));
  return model->info().revision;
}

}  // namespace

int RunPull(const Flags& flags) {
  const HubOptions& hub = flags.engine.hub;
  int code = 0;
  for (const std::string& spec : flags.engine.models) {
    const std::string name = ModelName(spec);
    const absl::StatusOr<std::string> revision = Pull(spec, hub);
    const std::string error(revision.status().message());
    JsonObject json;
    json.Add("model", name);
    revision.ok() ? json.Add("revision", *revision).Add("cache", hub.cache)
                  : json.Add("error", error);
    if (flags.pull == "json") {
      std::puts(json.Finish().c_str());
    } else if (revision.ok()) {
      std::printf("%s@%s is in %s\n", name.c_str(), revision->c_str(), hub.cache.c_str());
    }
    std::fflush(stdout);
    if (revision.ok()) continue;
    std::fprintf(stderr, "tercet: cannot pull %s: %s\n", name.c_str(), error.c_str());
    code = 2;
  }
  return code;
}

}  // namespace tercet
