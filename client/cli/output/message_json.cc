#include "client/cli/output/message_json.h"

#include <string>
#include <vector>

#include "base/json_writer.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

void AppendMessage(const Message& message, std::string& out);

void AppendScalar(const Message& message, const FieldDescriptor* field, std::string& out) {
  const auto& reflection = *message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return AppendMessage(reflection.GetMessage(message, field), out);
    case FieldDescriptor::CPPTYPE_STRING:
      return AppendJsonString(reflection.GetStringReference(message, field, nullptr), out);
    case FieldDescriptor::CPPTYPE_ENUM:
      return AppendJsonString(
          EnumLabel(*field->enum_type(), reflection.GetEnumValue(message, field)), out);
    case FieldDescriptor::CPPTYPE_BOOL:
      out += reflection.GetBool(message, field) ? "true" : "false";
      return;
    default: out += std::to_string(reflection.GetInt32(message, field));
  }
}

void AppendArray(const Message& message, const FieldDescriptor* field, std::string& out) {
  const auto& reflection = *message.GetReflection();
  for (int i = 0, count = reflection.FieldSize(message, field); i < count; ++i) {
    out += i == 0 ? '[' : ',';
    if (field->message_type() != nullptr) {
      AppendMessage(reflection.GetRepeatedMessage(message, field, i), out);
    } else {
      AppendJsonString(reflection.GetRepeatedStringReference(message, field, i, nullptr), out);
    }
  }
  out += ']';
}

void AppendMessage(const Message& message, std::string& out) {
  out += '{';
  AppendFields(message, out);
  out += '}';
}

}  // namespace

void AppendFields(const Message& message, std::string& out) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    out.append(field == fields[0] ? "\"" : ",\"").append(field->name()).append("\":");
    (field->is_repeated() ? AppendArray : AppendScalar)(message, field, out);
  }
}

std::string MessageToJson(const Message& message) {
  std::string json;
  AppendMessage(message, json);
  return json;
}

}  // namespace tercet::cli
