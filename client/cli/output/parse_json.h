// A parsed file's tokens, nodes and chunks, as JSON objects.

#ifndef TERCET_CLIENT_CLI_OUTPUT_PARSE_JSON_H_
#define TERCET_CLIENT_CLI_OUTPUT_PARSE_JSON_H_

#include <string>
#include <string_view>
#include <vector>

#include "tercet/v1/parse.pb.h"

namespace tercet::cli {

// As Python's `tokenize` gives them: columns count characters. `source` is the file's bytes.
std::vector<std::string> TokensToJson(const v1::ParseResult& result, std::string_view source);

// In post-order, as on the wire. Columns count UTF-8 bytes, as in Python's `ast`.
std::vector<std::string> NodesToJson(const v1::ParseResult& result);

// The file's chunks, each with its text.
std::vector<std::string> ChunksToJson(const v1::ParseResult& result, std::string_view source);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_PARSE_JSON_H_
