// Any of the API's messages as JSON.

#ifndef TERCET_CLIENT_CLI_OUTPUT_MESSAGE_JSON_H_
#define TERCET_CLIENT_CLI_OUTPUT_MESSAGE_JSON_H_

#include <google/protobuf/message.h>

#include "base/json_writer.h"

namespace tercet::cli {

// An object that is still open, with the fields that are set. Enums are their labels. It takes
// strings, integers, bools, enums and messages.
JsonObject MessageToJson(const google::protobuf::Message& message);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_MESSAGE_JSON_H_
