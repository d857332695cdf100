// Messages as JSON, with only the fields that are set. Unlike protobuf's own JSON, it spells an
// enum value in lower case, with no prefix. Fields may be strings, int32s, bools, enums or
// messages.

#ifndef TERCET_CLIENT_CLI_OUTPUT_MESSAGE_JSON_H_
#define TERCET_CLIENT_CLI_OUTPUT_MESSAGE_JSON_H_

#include <google/protobuf/message.h>

#include <string>

namespace tercet::cli {

std::string MessageToJson(const google::protobuf::Message& message);

// Appends that object without its braces, so that the caller can add keys.
void AppendFields(const google::protobuf::Message& message, std::string& out);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_MESSAGE_JSON_H_
