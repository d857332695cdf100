#include "client/cli/parse_files.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/progress.h"
#include "client/cli/text_file.h"

namespace tercet::cli {
namespace {

// No server takes more, so a larger file is not read into memory.
constexpr uint64_t kMaxBytes = uint64_t{256} << 20;

v1::SourceFormat FormatOf(const ParseCommand& command, const std::string& path) {
  if (command.format != v1::SOURCE_FORMAT_UNSPECIFIED) return command.format;
  if (path.ends_with(".ipy")) return v1::SOURCE_FORMAT_IPYTHON;
  return absl::EndsWithIgnoreCase(path, ".ipynb") ? v1::SOURCE_FORMAT_NOTEBOOK
                                                  : v1::SOURCE_FORMAT_UNSPECIFIED;
}

}  // namespace

absl::StatusOr<std::string> ReadSource(const std::string& path) {
  absl::StatusOr<std::string> source = ReadInput(path, kMaxBytes);
  // A wheel or an sdist, as `pip download` leaves it.
  if (source.ok() && (source->starts_with("PK\3\4") || source->starts_with("\x1f\x8b")))
    return Invalid(path, " is an archive; unpack it, and give its folder");
  return source;
}

absl::StatusOr<v1::ParseResult> ParseForChunks(Client& client, const std::string& path,
                                               const std::string& source) {
  v1::ParseOptions options;
  options.set_include_chunks(true);
  std::vector<v1::SourceFile> files(1);
  files[0].set_source(source);
  files[0].set_format(FormatOf({}, path));
  ASSIGN_OR_RETURN(std::vector<v1::ParseResult> results, client.Parse(options, std::move(files)));
  return std::move(results[0]);
}

absl::Status NoPythonFound(const FileSearch& search) {
  return Invalid("found no Python file there",
                 search.no_ignore ? "" : "; --no-ignore also looks in ignored folders");
}

std::string ParseTally::Text() const {
  return Cat("Parsed ", Count(parsed, "file"), places.Text(), ": ",
             invalid == 0 ? "no syntax errors" : Cat(invalid, " with syntax errors"),
             python2 == 0 ? "" : Cat(", ", python2, " of them Python 2"),
             failed == 0 ? "" : Cat("; ", failed, " could not be parsed"), ".");
}

absl::StatusOr<ParseTally> ParseFiles(const ParseCommand& command, Client& client,
                                      const std::function<void(ParsedInput&)>& sink) {
  Walker walker(command.search);
  std::mutex mutex;
  std::deque<ParsedInput> sent;
  // A file that cannot be read is sent empty, which keeps its place in the output.
  const auto next = [&]() -> std::optional<v1::SourceFile> {
    std::optional<FoundFile> found = walker.Next();
    if (!found) return std::nullopt;
    ParsedInput input = {*std::move(found)};
    absl::StatusOr<std::string> source =
        input.file.status.ok() ? ReadSource(input.file.path) : input.file.status;
    input.file.status = source.status();
    v1::SourceFile file;
    file.set_format(FormatOf(command, input.file.path));
    if (source.ok()) file.set_source(*std::move(source));
    if (command.options.include_tokens() || command.options.include_chunks())
      input.source = file.source();
    const std::lock_guard lock(mutex);
    sent.push_back(std::move(input));
    return file;
  };
  ParseTally tally;
  Progress progress("Parsed", "file");
  RETURN_IF_ERROR(client.Parse(command.options, next, [&](v1::ParseResult result) {
    std::unique_lock lock(mutex);
    ParsedInput input = std::move(sent.front());
    sent.pop_front();
    lock.unlock();
    absl::Status& status = input.file.status;
    if (result.has_error() && status.ok())
      status = Invalid(input.file.path, ": ", result.error().message());
    if (status.ok()) {
      ++tally.parsed;
      tally.invalid += result.syntax_errors().empty() ? 0 : 1;
      tally.python2 += result.python2() ? 1 : 0;
      tally.places.Add(result.execution());
      input.result = std::move(result);
    } else {
      ++tally.failed;
      PrintError(ToStd(status.message()));
    }
    sink(input);
    progress.Show(tally.parsed);
  }));
  if (tally.parsed + tally.failed > 0) return tally;
  return NoPythonFound(command.search);
}

std::vector<std::string> ErrorLines(const ParsedInput& input) {
  std::vector<std::string> lines;
  for (const v1::SyntaxError& error : input.result.syntax_errors()) {
    lines.push_back(Cat(input.file.path, error.cell() > 0 ? Cat(":cell ", error.cell()) : "", ":",
                        error.line(), ":", error.column(), ": ", error.message()));
    std::string excerpt = error.excerpt();
    std::ranges::replace(excerpt, '\t', ' ');
    size_t before = 0;
    for (int column = 1; column < error.excerpt_column() && before < excerpt.size(); ++column)
      NextCodePoint(excerpt, before);
    lines.push_back(Cat("    ", excerpt));
    lines.push_back(std::string(4 + PrintedWidth(excerpt.substr(0, before)), ' ') + '^');
  }
  if (const int64_t more = input.result.omitted_error_count(); more > 0)
    lines.push_back(Cat(input.file.path, ": and ", Count(more, "more error")));
  return lines;
}

std::vector<std::string> ErrorsToJson(const ParsedInput& input) {
  if (!input.file.status.ok())
    return {JsonObject()
                .Add("line", 0)
                .Add("column", 0)
                .Add("message", ToStd(input.file.status.message()))
                .Finish()};
  std::vector<std::string> errors;
  for (const v1::SyntaxError& error : input.result.syntax_errors()) {
    JsonObject json;
    if (error.cell() > 0) json.Add("cell", error.cell());
    errors.push_back(json.Add("line", error.line())
                         .Add("column", error.column())
                         .Add("message", error.message())
                         .Finish());
  }
  return errors;
}

}  // namespace tercet::cli
