// Reflection. gRPC's own service cannot ask for a key, and gives each caller a thread.

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <vector>

#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "server/services/health.h"
#include "server/transport/whole_calls.h"

namespace tercet {
namespace {

using google::protobuf::FileDescriptor;
using ReflectionRequest = grpc::reflection::v1alpha::ServerReflectionRequest;
using ReflectionResponse = grpc::reflection::v1alpha::ServerReflectionResponse;

// Adds the file, and every file that it imports.
void AddFile(const FileDescriptor& first, ReflectionResponse& out) {
  std::vector<const FileDescriptor*> files = {&first};
  for (size_t i = 0; i < files.size(); ++i) {
    const FileDescriptor& file = *files[i];
    google::protobuf::FileDescriptorProto proto;
    file.CopyTo(&proto);
    out.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
    for (int d = 0; d < file.dependency_count(); ++d) {
      if (std::ranges::count(files, file.dependency(d)) == 0) files.push_back(file.dependency(d));
    }
  }
}

Async<absl::Status> OnInfo(Backend& /*backend*/, ReflectionRequest& in, ReflectionResponse& out,
                           const CallContext& /*context*/) {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  const FileDescriptor* file = nullptr;
  if (in.has_file_by_filename()) file = pool.FindFileByName(in.file_by_filename());
  if (in.has_file_containing_symbol())
    file = pool.FindFileContainingSymbol(in.file_containing_symbol());
  if (file != nullptr) {
    AddFile(*file, out);
  } else if (in.has_list_services()) {
    auto& list = *out.mutable_list_services_response();
    for (const auto& [name, methods] : RegisteredServices()) list.add_service()->set_name(name);
    list.add_service()->set_name(Health::kService);
  } else if (in.has_all_extension_numbers_of_type() &&
             pool.FindMessageTypeByName(in.all_extension_numbers_of_type()) != nullptr) {
    // No message here has extensions.
    out.mutable_all_extension_numbers_response()->set_base_type_name(
        in.all_extension_numbers_of_type());
  } else {
    out.mutable_error_response()->set_error_code(grpc::NOT_FOUND);
    out.mutable_error_response()->set_error_message("the server has no such file or symbol");
  }
  out.set_valid_host(in.host());
  if (in.ByteSizeLong() < 4096) out.mutable_original_request()->Swap(&in);
  co_return absl::OkStatus();
}

const ServiceRegistration kReflectionService("grpc.reflection.v1alpha.ServerReflection",
                                             {WholeMethod("ServerReflectionInfo", "", OnInfo)});

}  // namespace
}  // namespace tercet
