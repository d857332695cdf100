// Streams the files under some paths through Parse.

#ifndef TERCET_CLIENT_CLI_PARSE_FILES_H_
#define TERCET_CLIENT_CLI_PARSE_FILES_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/exit_code.h"
#include "client/cli/output/print.h"
#include "client/cpp/client.h"
#include "client/lib/files/file_finder.h"

namespace tercet::cli {

struct ParseJob {
  files::FileSearch search;
  v1::ParseOptions options;
  std::optional<v1::SourceFormat> format;  // By default, each file's name decides.
};

struct ParsedInput {
  files::FoundFile file;  // Its status says why it could not be read or parsed.
  std::string source;     // Kept only if the options ask for tokens or chunks.
  v1::ParseResult result;
};

struct ParseTally {
  int64_t parsed = 0;
  int64_t invalid = 0;
  int64_t python2 = 0;
  int64_t failed = 0;
  Places places;

  // Counts a file, and reports it on standard error if it could not be parsed.
  void Add(const ParsedInput& input);
  // "Parsed 2 files on cpu (real): no syntax errors."
  std::string Text() const;
  ExitCode code() const { return failed > 0 ? kFailed : (invalid > 0 ? kFindings : kAllWell); }
};

// `sink` gets each file, in order. One that fails is also reported on standard error, which
// shows progress if it is a terminal.
absl::StatusOr<ParseTally> ParseFiles(const ParseJob& job, Client& client,
                                      const std::function<void(ParsedInput&)>& sink);

// The lines that report a file's syntax errors, each with its source line and a caret.
std::vector<std::string> ErrorLines(const ParsedInput& input);
// A file's errors as JSON objects. A file that could not be read has one too, so that no script
// takes it for valid.
std::vector<std::string> ErrorsToJson(const ParsedInput& input);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_PARSE_FILES_H_
