// The gRPC services of tercet.v1.

#ifndef TERCET_SERVER_SERVICES_SERVICES_H_
#define TERCET_SERVER_SERVICES_SERVICES_H_

#include <memory>
#include <string>
#include <vector>

#include "server/transport/service.h"

namespace tercet {

std::vector<Method> ParseMethods();
std::vector<Method> EmbedMethods();
std::vector<Method> VerifyMethods();
std::vector<Method> InputMethods();
std::vector<Method> VectorMethods();
std::vector<Method> CollectionMethods();
std::vector<Method> IndexMethods();
std::vector<Method> PackageMethods();
std::vector<Method> StatusMethods();

struct ServiceEntry {
  const char* name;
  std::vector<Method> (*methods)();
};
inline constexpr ServiceEntry kServices[] = {
    {"tercet.v1.ParseService", ParseMethods},   {"tercet.v1.EmbedService", EmbedMethods},
    {"tercet.v1.VerifyService", VerifyMethods}, {"tercet.v1.InputService", InputMethods},
    {"tercet.v1.VectorService", VectorMethods}, {"tercet.v1.CollectionService", CollectionMethods},
    {"tercet.v1.IndexService", IndexMethods},   {"tercet.v1.PackageService", PackageMethods},
    {"tercet.v1.StatusService", StatusMethods}};

std::unique_ptr<grpc::Service> NewReflectionService(Backend& backend);

// What StatusService returns, as JSON.
std::string StatusJson(const Engine& engine);

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_SERVICES_H_
