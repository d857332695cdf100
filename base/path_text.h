// A file's name may hold any byte but NUL, while protobuf's strings and JSON hold only characters.

#ifndef TERCET_BASE_PATH_TEXT_H_
#define TERCET_BASE_PATH_TEXT_H_

#include <string>
#include <string_view>

namespace tercet {

// For protobuf: each byte that is not UTF-8 becomes a NUL and two hexadecimal digits.
std::string EscapePath(std::string_view path);
// The inverse. A NUL that begins no such escape stays.
std::string UnescapePath(std::string_view text);

// The path that JsonString wrote, from what Json::String reads back. There each byte that is not
// UTF-8 is a lone surrogate, as in Python.
std::string PathFromJsonString(std::string_view text);

}  // namespace tercet

#endif  // TERCET_BASE_PATH_TEXT_H_
