// Reads and names users' Python files.

#ifndef TERCET_CLIENT_LIB_FILES_SOURCE_FILE_H_
#define TERCET_CLIENT_LIB_FILES_SOURCE_FILE_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/lib/files/file_finder.h"
#include "tercet/v1/parse.pb.h"

namespace tercet::files {

// Reads a file, or standard input for "-". The bytes are not decoded, since the server does that by
// CPython's rules. Refuses an archive, and a file that is larger than any server takes.
absl::StatusOr<std::string> ReadSource(const std::string& path);

// The format that a file's name implies. It is unspecified for plain Python.
v1::SourceFormat SourceFormatOf(const std::string& path);

// The name under which a file is indexed: absolute, with the links among its folders resolved.
std::string SourcePath(const std::string& path);

// The error for a search that found nothing.
absl::Status NoPythonFound(const FileSearch& search);

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_SOURCE_FILE_H_
