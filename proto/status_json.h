// Messages as the JSON that the CLI and the /status route print.

#ifndef TERCET_PROTO_STATUS_JSON_H_
#define TERCET_PROTO_STATUS_JSON_H_

#include <google/protobuf/descriptor.h>

#include <string>

#include "absl/status/statusor.h"
#include "tercet/v1/execution.pb.h"
#include "tercet/v1/status.pb.h"

namespace tercet {

// Protobuf's own JSON, with the fields' names as in the protos.
absl::StatusOr<std::string> ProtoJson(const google::protobuf::Message& message);

// An enum value's name in lower case, less its type's prefix: "real" for IMPLEMENTATION_REAL.
std::string EnumLabel(const google::protobuf::EnumDescriptor& type, int value);

template <typename Enum>
std::string EnumLabel(Enum value) {
  return EnumLabel(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// These keep their released form, which protobuf's JSON cannot give: an enum is its label, a 64-bit
// integer is a number, and only some empty fields are left out.
std::string ToJson(const v1::Execution& execution);
std::string ToJson(const v1::GetStatusResponse& status);

}  // namespace tercet

#endif  // TERCET_PROTO_STATUS_JSON_H_
