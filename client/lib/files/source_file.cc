#include "client/lib/files/source_file.h"

#include <cstdint>
#include <filesystem>

#include "absl/strings/match.h"
#include "base/status.h"
#include "client/lib/files/text_file.h"

namespace tercet::files {
namespace {

// No server takes more, so a larger file is not read into memory.
constexpr uint64_t kMaxSourceBytes = uint64_t{256} << 20;

}  // namespace

absl::StatusOr<std::string> ReadSource(const std::string& path) {
  absl::StatusOr<std::string> source = ReadInput(path, kMaxSourceBytes);
  // A wheel or an sdist, as `pip download` leaves it.
  if (source.ok() && (source->starts_with("PK\3\4") || source->starts_with("\x1f\x8b")))
    return Invalid(path, " is an archive; unpack it, and give its folder");
  return source;
}

v1::SourceFormat SourceFormatOf(const std::string& path) {
  if (path.ends_with(".ipy")) return v1::SOURCE_FORMAT_IPYTHON;
  return absl::EndsWithIgnoreCase(path, ".ipynb") ? v1::SOURCE_FORMAT_NOTEBOOK
                                                  : v1::SOURCE_FORMAT_UNSPECIFIED;
}

std::string SourcePath(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const bool folder = fs::is_directory(absolute, error);
  const fs::path real = fs::weakly_canonical(folder ? absolute : absolute.parent_path(), error);
  if (error) return absolute.lexically_normal();
  return folder ? real : real / absolute.filename();
}

absl::Status NoPythonFound(const FileSearch& search) {
  return Invalid("found no Python file there", search.rust ? ", nor any Rust" : "",
                 search.no_ignore ? "" : "; --no-ignore also looks in ignored folders");
}

}  // namespace tercet::files
