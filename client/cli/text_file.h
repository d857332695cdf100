// Reads users' text files, as editors and shells save them.

#ifndef TERCET_CLIENT_CLI_TEXT_FILE_H_
#define TERCET_CLIENT_CLI_TEXT_FILE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet::cli {

// Reads a file, or standard input for "-".
absl::StatusOr<std::string> ReadInput(const std::string& path);

// The text as UTF-8 with no BOM. UTF-16, which PowerShell writes, is known by its BOM.
absl::StatusOr<std::string> ToUtf8(std::string bytes, const std::string& path);

struct Line {
  int number;
  std::string_view text;
};

// The lines that are not blank. They may end in LF, CRLF or CR.
std::vector<Line> SplitLines(std::string_view text);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_TEXT_FILE_H_
