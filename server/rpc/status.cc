#include "base/status.h"

#include <string>

#include "base/utf8.h"
#include "proto/status_json.h"
#include "server/rpc/call_state.h"
#include "server/rpc/services.h"
#include "tercet/v1/status.grpc.pb.h"

namespace tercet {
namespace {

void ToProto(const DeviceStatus& device, v1::Device& out) {
  out.set_id(device.info.id);
  out.set_name(RepairUtf8(device.info.name));
  out.set_implementation(static_cast<v1::Implementation>(ImplementationOn(device.info, false)));
  out.set_worker_count(device.workers);
  out.set_allocated_bytes(static_cast<int64_t>(device.allocated_bytes));
  out.set_pinned_bytes(static_cast<int64_t>(device.pinned_bytes));
  if (device.info.total_memory_bytes > 0)
    out.set_total_bytes(static_cast<int64_t>(device.info.total_memory_bytes));
}

void ToProto(const ModelStatus& model, v1::Model& out) {
  out.set_name(RepairUtf8(model.name));
  out.set_loaded(model.loaded);
  out.set_error(RepairUtf8(ToStd(model.error.message())));
  if (!model.loaded) return;
  constexpr const char* kPoolings[] = {"mean", "cls", "lasttoken", "max", "mean_sqrt_len_tokens"};
  out.set_architecture(model.info.architecture);
  out.set_revision(model.info.revision);
  out.set_dimensions(model.info.dimensions);
  out.set_max_tokens(static_cast<int64_t>(model.info.max_tokens));
  out.set_vocabulary_size(model.info.vocabulary_size);
  out.set_pooling(kPoolings[static_cast<int>(model.info.pooling)]);
  out.set_normalized(model.info.normalize);
}

v1::GetStatusResponse ReadStatus(const Engine& engine) {
  const EngineStatus status = engine.Status();
  v1::GetStatusResponse out;
  out.set_version(TERCET_VERSION);
  out.set_fallback_reason(RepairUtf8(status.fallback_reason));
  for (const DeviceStatus& device : status.devices) ToProto(device, *out.add_devices());
  for (const ModelStatus& model : status.models) ToProto(model, *out.add_models());
  for (const Placement& at : status.placements) {
    v1::Placement& placement = *out.add_placements();
    placement.set_operation(at.operation);
    placement.set_model(RepairUtf8(at.model));
    placement.set_device(at.device);
    placement.set_implementation(static_cast<v1::Implementation>(at.implementation));
  }
  return out;
}

class StatusService : public v1::StatusService::CallbackService {
 public:
  explicit StatusService(Backend& backend) : backend_(backend) {}

  // It answers during a drain too.
  grpc::ServerUnaryReactor* GetStatus(grpc::CallbackServerContext* context,
                                      const v1::GetStatusRequest* /*request*/,
                                      v1::GetStatusResponse* response) override {
    CallState call(backend_, *context, "GetStatus");
    *response = ReadStatus(backend_.engine);
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(call.End(absl::OkStatus()));
    call.Release();
    return reactor;
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewStatusService(Backend& backend) {
  return std::make_unique<StatusService>(backend);
}

std::string StatusJson(const Engine& engine) { return ToJson(ReadStatus(engine)); }

}  // namespace tercet
