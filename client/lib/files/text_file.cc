#include "client/lib/files/text_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "base/text.h"

namespace tercet::files {

absl::Status CheckFileSize(const std::string& path, uint64_t bytes, uint64_t most) {
  if (bytes <= most) return absl::OkStatus();
  return Invalid(path, " has ", bytes, " bytes, over the limit of ", most);
}

absl::StatusOr<std::string> ReadInput(const std::string& path, uint64_t most) {
  ASSIGN_OR_RETURN(const File file, File::Open(path == "-" ? "/dev/stdin" : path, O_RDONLY));
  const uint64_t size = file.size();
  RETURN_IF_ERROR(CheckFileSize(path, size, most));
  if (size > 0) return file.ReadAll(size);
  // A pipe has no size, and may have no end.
  std::string bytes;
  for (char buffer[1 << 16];;) {
    const ssize_t count = read(file.descriptor(), buffer, sizeof(buffer));
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return FileError("read", path);
    if (bytes.size() + count > most) return Invalid(path, " is over the limit of ", most, " bytes");
    bytes.append(buffer, count);
  }
}

absl::StatusOr<std::string> ReadText(const std::string& path) {
  ASSIGN_OR_RETURN(std::string bytes, ReadInput(path));
  return DecodeText(std::move(bytes), path);
}

std::vector<Line> SplitLines(std::string_view text) {
  std::vector<Line> lines;
  const char ending = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find(ending));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.find_first_not_of(" \t\r") != std::string_view::npos) lines.push_back({number, line});
  }
  return lines;
}

absl::StatusOr<std::vector<Line>> SplitJsonLines(const std::string& path, std::string_view text) {
  std::vector<Line> lines = SplitLines(text);
  if (lines.size() < 2 || JsonDocument::Parse(lines[0].text).ok()) return lines;
  const absl::StatusOr<JsonDocument> whole = JsonDocument::Parse(text);
  if (!whole.ok()) return lines;
  const bool is_array = whole->root().type() == JsonType::kArray;
  return Invalid(path, " is not JSON Lines: it holds one ", is_array ? "array" : "value",
                 " over many lines; put each record on a line, as with jq -c ",
                 is_array ? "'.[]'" : ".");
}

}  // namespace tercet::files
