// Messages as the JSON that the CLI and the /status route print.

#ifndef TERCET_PROTO_STATUS_JSON_H_
#define TERCET_PROTO_STATUS_JSON_H_

#include <google/protobuf/descriptor.h>

#include <string>

#include "tercet/v1/execution.pb.h"
#include "tercet/v1/status.pb.h"

namespace tercet {

// An enum value's name in lower case, less its type's prefix: "real" for IMPLEMENTATION_REAL.
std::string EnumLabel(const google::protobuf::EnumDescriptor& type, int value);

template <typename Enum>
std::string EnumLabel(Enum value) {
  return EnumLabel(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

std::string ToJson(const v1::Execution& execution);
std::string ToJson(const v1::GetStatusResponse& status);

}  // namespace tercet

#endif  // TERCET_PROTO_STATUS_JSON_H_
