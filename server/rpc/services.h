// The gRPC services of tercet.v1.

#ifndef TERCET_SERVER_RPC_SERVICES_H_
#define TERCET_SERVER_RPC_SERVICES_H_

#include <memory>

#include "server/rpc/backend.h"

namespace grpc {
class Service;
}

namespace tercet {

// `backend` outlives each of them.
std::unique_ptr<grpc::Service> NewParseService(Backend& backend);
std::unique_ptr<grpc::Service> NewEmbedService(Backend& backend);
std::unique_ptr<grpc::Service> NewVerifyService(Backend& backend);
std::unique_ptr<grpc::Service> NewInputService(Backend& backend);
std::unique_ptr<grpc::Service> NewVectorService(Backend& backend);
std::unique_ptr<grpc::Service> NewCollectionService(Backend& backend);
std::unique_ptr<grpc::Service> NewStatusService(Backend& backend);

// What StatusService returns, as JSON.
std::string StatusJson(const Engine& engine);

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_SERVICES_H_
