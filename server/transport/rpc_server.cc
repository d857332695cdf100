#include "server/transport/rpc_server.h"

#include <grpcpp/resource_quota.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include <algorithm>
#include <chrono>
#include <climits>

#include "base/status.h"
#include "server/log.h"
#include "server/periodic.h"
#include "server/services/health.h"
#include "server/services/services.h"
#include "server/transport/credentials.h"

namespace tercet {

namespace {

void Configure(const Flags& flags, size_t budget, grpc::ServerBuilder& builder) {
  // gRPC's own refusal cannot name the field or the flag, so it is kept for gross excess.
  const size_t gross = std::min<size_t>(4 * flags.limits.message_bytes, INT_MAX);
  builder.SetMaxReceiveMessageSize(static_cast<int>(gross));
  // Messages that are still arriving are gRPC's. Past this, it resets streams until they fit.
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(std::max(budget / 4, gross + flags.limits.message_bytes)));
  // gRPC would decompress without limit.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // Or two servers would share a port, unnoticed.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // With no limit on the grace, calls under way go on to their end.
  if (flags.max_connection_age_seconds > 0)
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               flags.max_connection_age_seconds * 1000);
  // A connection that takes no bytes for this long is reset. Only that frees a frozen client's
  // calls, since cancelling does not end a write that is under way.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  // Clients may ping, to notice a server that has frozen.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
}

std::map<std::string, bool> WhatServes(const Engine& engine) {
  std::map<std::string, bool> serving = {{"", true}};
  for (const ServiceEntry& service : kServices) serving[service.name] = true;
  serving["tercet.v1.EmbedService"] = std::ranges::any_of(
      engine.Status().models, [](const ModelStatus& model) { return model.error.ok(); });
  return serving;
}

}  // namespace

RpcServer::RpcServer(const Flags& flags, Engine& engine, Metrics& metrics, const Access& access)
    : backend_{engine, metrics, access, flags.limits},
      health_(std::make_unique<Health>(WhatServes(engine))),
      credentials_(NewCredentials(access)) {}
RpcServer::~RpcServer() = default;

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const Flags& flags, Engine& engine,
                                                            Metrics& metrics,
                                                            const Access& access) {
  std::unique_ptr<RpcServer> rpc(new RpcServer(flags, engine, metrics, access));
  grpc::ServerBuilder builder;
  Configure(flags, engine.memory().limit(), builder);
  int port = 0;
  if (flags.local_socket < 0) builder.AddListeningPort(flags.listen, rpc->credentials_, &port);
  for (const ServiceEntry& service : kServices)
    rpc->services_.push_back(NewService(rpc->backend_, service.name, service.methods()));
  rpc->services_.push_back(rpc->health_->NewService(rpc->backend_));
  rpc->services_.push_back(NewReflectionService(rpc->backend_));
  for (const auto& service : rpc->services_) builder.RegisterService(service.get());
  rpc->server_ = builder.BuildAndStart();
  if (rpc->server_ == nullptr) {
    return absl::UnavailableError(Cat("cannot listen on ", flags.listen,
                                      " (--listen): is it in use, or not this machine's?"));
  }
  rpc->sweeper_ =
      Every(std::chrono::milliseconds(250), [self = rpc.get()] { self->CancelStalledCalls(); });
  if (flags.local_socket >= 0)
    grpc::AddInsecureChannelFromFd(rpc->server_.get(), flags.local_socket);
  rpc->address_ = flags.listen.ends_with(":0")
                      ? Cat(flags.listen.substr(0, flags.listen.size() - 1), port)
                      : flags.listen;
  return rpc;
}

// A client may leave a call waiting until others need the room that it holds.
void RpcServer::CancelStalledCalls() {
  const bool calls = backend_.gate.TakeShortage();
  const bool memory = backend_.engine.memory().TakeShortage();
  if (!calls && !memory) return;
  const int count = backend_.gate.CancelStalled(Clock::now() - backend_.limits.stall, !calls);
  if (count > 0)
    Log(LogLevel::kWarning, "cancelled stalled calls, to make room",
        JsonObject().Add("calls", count));
}

int RpcServer::Drain(Clock::time_point deadline, bool finish_work) {
  health_->Shutdown();
  int open = backend_.gate.CloseAndWait(deadline);
  for (bool busy = finish_work; busy && open > 0;) {
    busy = backend_.engine.busy();
    open = backend_.gate.CloseAndWait(Clock::now() + std::chrono::seconds(1));
  }
  *backend_.abandoned = true;
  // Time for the last replies to leave.
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(2));
  return open;
}

}  // namespace tercet
