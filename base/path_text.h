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

// Whether `path` is `folder` or is under it. `folder` has no final slash, so "/" is "".
inline bool IsWithin(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

inline std::string WithoutFinalSlash(std::string_view path) {
  return std::string(path.substr(0, path.find_last_not_of('/') + 1));
}

}  // namespace tercet

#endif  // TERCET_BASE_PATH_TEXT_H_
