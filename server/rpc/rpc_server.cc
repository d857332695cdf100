#include "server/rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include <algorithm>
#include <chrono>
#include <climits>

#include "base/status.h"
#include "grpc/health/v1/health.pb.h"
#include "server/rpc/services.h"

namespace tercet {

RpcServer::RpcServer(const Flags& flags, Engine& engine, Metrics& metrics)
    : backend_{engine, metrics, flags.limits, {}} {}
RpcServer::~RpcServer() = default;

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(const Flags& flags, Engine& engine,
                                                            Metrics& metrics) {
  std::unique_ptr<RpcServer> rpc(new RpcServer(flags, engine, metrics));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // gRPC serves health by itself, but reflection can describe only what is linked in.
  grpc::health::v1::HealthCheckRequest::descriptor();
  grpc::ServerBuilder builder;
  // gRPC's own refusal cannot name the field or the flag, so it is kept for gross excess.
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(std::min<size_t>(4 * flags.limits.message_bytes, INT_MAX)));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT,
                             0);  // Or two servers would share a port, unnoticed.
  // With no limit on the grace, calls under way go on to their end.
  if (flags.max_connection_age_seconds > 0)
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               flags.max_connection_age_seconds * 1000);
  // Clients may ping, to notice a server that has frozen.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  int port = 0;
  if (flags.local_socket < 0)
    builder.AddListeningPort(flags.listen, grpc::InsecureServerCredentials(), &port);
  for (const auto make : {NewParseService, NewEmbedService, NewVerifyService, NewInputService,
                          NewVectorService, NewCollectionService, NewStatusService}) {
    builder.RegisterService(rpc->services_.emplace_back(make(rpc->backend_)).get());
  }
  rpc->server_ = builder.BuildAndStart();
  if (rpc->server_ == nullptr) {
    return absl::UnavailableError(Cat("cannot listen on ", flags.listen,
                                      " (--listen): is it in use, or not this machine's?"));
  }
  const std::vector<ModelStatus> models = engine.Status().models;
  const bool can_embed =
      std::ranges::any_of(models, [](const ModelStatus& model) { return model.error.ok(); });
  for (const std::string_view job :
       {"Parse", "Embed", "Verify", "Input", "Vector", "Collection", "Status"}) {
    rpc->server_->GetHealthCheckService()->SetServingStatus(Cat("tercet.v1.", job, "Service"),
                                                            job != "Embed" || can_embed);
  }
  if (flags.local_socket >= 0)
    grpc::AddInsecureChannelFromFd(rpc->server_.get(), flags.local_socket);
  rpc->address_ = flags.listen.ends_with(":0")
                      ? Cat(flags.listen.substr(0, flags.listen.size() - 1), port)
                      : flags.listen;
  return rpc;
}

int RpcServer::Drain(Clock::time_point deadline, bool finish_work) {
  server_->GetHealthCheckService()->Shutdown();
  int open = backend_.gate.CloseAndWait(deadline);
  for (bool busy = finish_work; busy && open > 0;) {
    busy = backend_.engine.busy();
    open = backend_.gate.CloseAndWait(Clock::now() + std::chrono::seconds(1));
  }
  *backend_.abandoned = true;
  // Time for the last replies to leave. Health watchers never end by themselves.
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(2));
  return open;
}

}  // namespace tercet
