// A parsed file as its message.

#ifndef TERCET_SERVER_SERVICES_PARSE_REPLY_H_
#define TERCET_SERVER_SERVICES_PARSE_REPLY_H_

#include <string>
#include <vector>

#include "engine/python/parsed_file.h"
#include "tercet/v1/parse.pb.h"

namespace tercet {

// Each uses up its first argument.
void MoveTexts(std::vector<std::string>& texts,
               google::protobuf::RepeatedPtrField<std::string>& out);
void MoveDefinition(python::Definition& definition, v1::Definition& out);
void MoveToReply(python::ParsedFile& file, v1::ParseResult& reply);

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_PARSE_REPLY_H_
