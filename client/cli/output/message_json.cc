#include "client/cli/output/message_json.h"

#include <string>
#include <vector>

#include "proto/status_json.h"

namespace tercet::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string ScalarToJson(const Message& message, const FieldDescriptor* field) {
  const auto& reflection = *message.GetReflection();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return MessageToJson(reflection.GetMessage(message, field)).Finish();
    case FieldDescriptor::CPPTYPE_STRING: return JsonString(reflection.GetString(message, field));
    case FieldDescriptor::CPPTYPE_ENUM:
      return JsonString(EnumLabel(*field->enum_type(), reflection.GetEnumValue(message, field)));
    case FieldDescriptor::CPPTYPE_BOOL:
      return reflection.GetBool(message, field) ? "true" : "false";
    default: return std::to_string(reflection.GetInt32(message, field));
  }
}

}  // namespace

JsonObject MessageToJson(const Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  JsonObject json;
  for (const FieldDescriptor* field : fields) {
    if (!field->is_repeated()) {
      json.AddRaw(field->name(), ScalarToJson(message, field));
      continue;
    }
    std::vector<std::string> elements(reflection.FieldSize(message, field));
    for (int i = 0; std::string & element : elements) {
      element = field->message_type() != nullptr
                    ? MessageToJson(reflection.GetRepeatedMessage(message, field, i)).Finish()
                    : JsonString(reflection.GetRepeatedString(message, field, i));
      ++i;
    }
    json.AddArray(field->name(), elements);
  }
  return json;
}

}  // namespace tercet::cli
