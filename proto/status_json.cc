#include "proto/status_json.h"

#include <google/protobuf/util/json_util.h>

#include <vector>

#include "absl/strings/ascii.h"
#include "base/json_writer.h"

namespace tercet {
namespace {

std::string ToJson(const v1::Device& device) {
  JsonObject json;
  json.Add("id", device.id())
      .Add("name", device.name())
      .Add("implementation", EnumLabel(device.implementation()));
  json.Add("worker_count", device.worker_count()).Add("allocated_bytes", device.allocated_bytes());
  json.Add("pinned_bytes", device.pinned_bytes());
  if (device.has_total_bytes()) json.Add("total_bytes", device.total_bytes());
  if (!device.error().empty()) json.Add("error", device.error());
  if (!device.compute_capability().empty())
    json.Add("compute_capability", device.compute_capability());
  json.Add("tensor_core_fallback", device.tensor_core_fallback())
      .Add("batch_budget_share", device.batch_budget_share());
  JsonObject ops;
  for (const v1::OpTotal& op : device.ops())
    ops.AddRaw(
        op.name(),
        JsonObject().Add("seconds", op.seconds()).Add("operations", op.operations()).Finish());
  json.AddRaw("sensors", ProtoJson(device.sensors()).value_or("{}")).AddRaw("ops", ops.Finish());
  return json.Finish();
}

std::string ToJson(const v1::Model& model) {
  JsonObject json;
  json.Add("name", model.name()).Add("loaded", model.loaded());
  if (!model.error().empty()) json.Add("error", model.error());
  if (!model.loaded()) return json.Finish();
  json.Add("implementation", EnumLabel(model.implementation()));
  json.Add("architecture", model.architecture())
      .Add("revision", model.revision())
      .Add("dimensions", model.dimensions());
  json.Add("max_tokens", model.max_tokens()).Add("vocabulary_size", model.vocabulary_size());
  json.AddArray("prompt_names", JsonStrings(model.prompt_names()));
  return json.Add("pooling", model.pooling()).Add("normalized", model.normalized()).Finish();
}

std::string ToJson(const v1::Placement& placement) {
  JsonObject json;
  json.Add("operation", placement.operation())
      .Add("model", placement.model())
      .Add("device", placement.device());
  return json.Add("implementation", EnumLabel(placement.implementation())).Finish();
}

template <typename Messages>
std::vector<std::string> EachToJson(const Messages& messages) {
  std::vector<std::string> list;
  for (const auto& message : messages) list.push_back(ToJson(message));
  return list;
}

}  // namespace

absl::StatusOr<std::string> ProtoJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  if (google::protobuf::util::MessageToJsonString(message, &text, options).ok()) return text;
  return absl::InternalError("the message cannot be written as JSON");
}

std::string EnumLabel(const google::protobuf::EnumDescriptor& type, int value) {
  const auto* found = type.FindValueByNumber(value);
  if (found == nullptr) return std::to_string(value);
  const size_t prefix = type.value(0)->name().size() - std::string_view("UNSPECIFIED").size();
  return absl::AsciiStrToLower(found->name().substr(prefix));
}

std::string ToJson(const v1::Execution& execution) {
  JsonObject json;
  json.Add("device", execution.device())
      .Add("implementation", EnumLabel(execution.implementation()));
  json.Add("batch_size", execution.batch_size()).Add("precision", execution.precision());
  json.Add("queue_seconds", execution.queue_seconds())
      .Add("compute_seconds", execution.compute_seconds());
  if (!execution.fallback_reason().empty())
    json.Add("fallback_reason", execution.fallback_reason());
  return json.Finish();
}

std::string ToJson(const v1::GetStatusResponse& status) {
  JsonObject json;
  json.Add("version", status.version()).AddArray("devices", EachToJson(status.devices()));
  json.Add("fallback_reason", status.fallback_reason())
      .AddArray("models", EachToJson(status.models()));
  json.Add("cuda_architectures", status.cuda_architectures())
      .Add("cuda_driver_version", status.cuda_driver_version())
      .Add("cuda_runtime_version", status.cuda_runtime_version());
  if (status.has_parse_crossover_bytes())
    json.Add("parse_crossover_bytes", status.parse_crossover_bytes());
  return json.AddArray("placements", EachToJson(status.placements())).Finish();
}

}  // namespace tercet
