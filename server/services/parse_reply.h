// A parsed file as its message.

#ifndef TERCET_SERVER_SERVICES_PARSE_REPLY_H_
#define TERCET_SERVER_SERVICES_PARSE_REPLY_H_

#include "engine/python/parsed_file.h"
#include "tercet/v1/parse.pb.h"

namespace tercet {

// Uses up `file`.
void MoveToReply(python::ParsedFile& file, v1::ParseResult& reply);

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_PARSE_REPLY_H_
