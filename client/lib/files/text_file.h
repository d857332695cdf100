// Reads users' text files, as editors and shells save them.

#ifndef TERCET_CLIENT_LIB_FILES_TEXT_FILE_H_
#define TERCET_CLIENT_LIB_FILES_TEXT_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet::files {

// A text file is held in memory whole.
inline constexpr uint64_t kMaxTextFileBytes = uint64_t{4} << 30;

absl::Status CheckFileSize(const std::string& path, uint64_t bytes, uint64_t most);

// Reads a file or a pipe, or standard input for "-".
absl::StatusOr<std::string> ReadInput(const std::string& path, uint64_t most = kMaxTextFileBytes);

// ReadInput, and then DecodeText.
absl::StatusOr<std::string> ReadText(const std::string& path);

struct Line {
  int number;
  std::string_view text;
};

// The lines that are not blank. They may end in LF, CRLF or CR.
std::vector<Line> SplitLines(std::string_view text);

// The same, but it fails if they are parts of one JSON value, such as an indented array.
absl::StatusOr<std::vector<Line>> SplitJsonLines(const std::string& path, std::string_view text);

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_TEXT_FILE_H_
