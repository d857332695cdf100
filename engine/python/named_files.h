// What the jobs that take files with paths share. A path is only a name: nothing opens it.

#ifndef TERCET_ENGINE_PYTHON_NAMED_FILES_H_
#define TERCET_ENGINE_PYTHON_NAMED_FILES_H_

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "base/status.h"
#include "engine/python/parse_job.h"
#include "engine/runtime/async.h"

namespace tercet {

inline constexpr size_t kMaxNamedFiles = 1'000'000;
inline constexpr size_t kMaxPathBytes = 4096;

// A job parses its files in batches of about this much, so that it holds few results at once.
inline constexpr size_t kParseBatchBytes = 4 << 20;
// What a file counts for in a batch besides its bytes.
inline constexpr size_t kParseBytesPerFile = 1024;

// Runs the Parse job, and uses up the request.
using ParseResults = std::vector<Result<python::ParsedFile>>;
using ParseFunction =
    std::function<Async<Results<python::ParsedFile>>(ParseRequest&, const CallContext&)>;

inline absl::Status CheckPath(std::string_view field, std::string_view path) {
  if (path.empty()) return Invalid(field, " is empty");
  if (path.size() <= kMaxPathBytes) return absl::OkStatus();
  return Invalid(field, " has ", path.size(), " bytes, over the limit of ", kMaxPathBytes);
}

inline python::Format FormatOfPath(std::string_view path) {
  if (path.ends_with(".ipy")) return python::Format::kIPython;
  return absl::EndsWithIgnoreCase(ToAbsl(path), ".ipynb") ? python::Format::kNotebook
                                                          : python::Format::kPython;
}

}  // namespace tercet

#endif  // TERCET_ENGINE_PYTHON_NAMED_FILES_H_
