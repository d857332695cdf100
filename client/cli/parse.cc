// tercet parse

#include <algorithm>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <utility>

#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/parse_json.h"
#include "client/cli/text_file.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

namespace fs = std::filesystem;

struct Input {
  std::string path;
  absl::Status status;  // Of reading it.
  std::string source;   // Kept only to print tokens.
};

// Gives the files under some paths in a fixed order, and lists a folder only on reaching it.
class Walker {
 public:
  explicit Walker(const std::vector<std::string>& paths) {
    for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
      std::error_code error;
      stack_.push_back({*path, fs::is_directory(*path, error)});
    }
  }

  std::optional<Input> Next() {
    while (!stack_.empty()) {
      Entry entry = std::move(stack_.back());
      stack_.pop_back();
      if (!entry.is_folder) return Input{std::move(entry.path), {}, {}};
      if (absl::Status status = Expand(entry.path); !status.ok())
        return Input{entry.path, std::move(status), {}};
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    std::string path;
    bool is_folder;
  };

  // Passes over hidden folders, such as .git and .venv, and links to folders.
  absl::Status Expand(const std::string& folder) {
    const auto first = std::ssize(stack_);
    std::error_code error;
    for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
         at.increment(error)) {
      const std::string& path = at->path().native();
      std::error_code ignored;
      if (at->is_directory(ignored)) {
        if (!at->is_symlink(ignored) && path[path.rfind('/') + 1] != '.')
          stack_.push_back({path, true});
      } else if ((path.ends_with(".py") || path.ends_with(".pyi")) && !at->is_other(ignored)) {
        stack_.push_back({path, false});
      }
    }
    std::ranges::sort(stack_.begin() + first, stack_.end(), std::greater(), &Entry::path);
    return error ? Invalid("cannot list ", folder, ": ", error.message()) : absl::OkStatus();
  }

  std::vector<Entry> stack_;
};

std::string ErrorJson(int line, int column, std::string_view message) {
  return JsonObject().Add("line", line).Add("column", column).Add("message", message).Finish();
}

void PrintJson(const Input& input, const v1::ParseResult& result) {
  JsonObject json;
  json.Add("path", input.path);
  std::vector<std::string> errors;
  if (!input.status.ok()) {
    // Also among the errors, so that no script takes the file for valid.
    errors.push_back(ErrorJson(0, 0, ToStd(input.status.message())));
    return PrintRaw(
        json.AddArray("errors", errors).Add("error", ToStd(input.status.message())).Finish());
  }
  for (const v1::SyntaxError& error : result.syntax_errors())
    errors.push_back(ErrorJson(error.line(), error.column(), error.message()));
  json.AddArray("errors", errors);
  if (result.has_tokens()) json.AddArray("tokens", TokensToJson(result, input.source));
  if (result.has_tree()) json.AddArray("tree", NodesToJson(result));
  if (!result.dump().empty()) json.Add("dump", result.dump());
  PrintRaw(json.AddRaw("execution", ToJson(result.execution())).Finish());
}

void PrintText(const Input& input, const v1::ParseResult& result) {
  for (const v1::SyntaxError& error : result.syntax_errors()) {
    Print(Cat(input.path, ":", error.line(), ":", error.column(), ": ", error.message()));
  }
  if (result.has_tokens() || result.has_tree() || !result.dump().empty())
    Print(Cat(input.path, ":"));
  if (result.has_tokens()) std::ranges::for_each(TokensToJson(result, input.source), Print);
  if (result.has_tree()) std::ranges::for_each(NodesToJson(result), Print);
  if (!result.dump().empty()) PrintRaw(result.dump());
}

}  // namespace

absl::StatusOr<ExitCode> Run(const ParseCommand& command, Client& client, bool json) {
  Walker walker(command.paths);
  std::mutex mutex;
  std::deque<Input> sent;
  // A file that cannot be read is sent empty, which keeps its place in the output.
  const auto next = [&]() -> std::optional<v1::SourceFile> {
    std::optional<Input> input = walker.Next();
    if (!input) return std::nullopt;
    v1::SourceFile file;
    absl::StatusOr<std::string> source =
        input->status.ok() ? ReadInput(input->path) : input->status;
    input->status = source.status();
    if (source.ok()) file.set_source(*std::move(source));
    if (command.options.include_tokens()) input->source = file.source();
    const std::lock_guard lock(mutex);
    sent.push_back(*std::move(input));
    return file;
  };
  int64_t parsed = 0;
  int64_t invalid = 0;
  int64_t failed = 0;
  Places places;
  RETURN_IF_ERROR(client.Parse(command.options, next, [&](const v1::ParseResult& result) {
    std::unique_lock lock(mutex);
    Input input = std::move(sent.front());
    sent.pop_front();
    lock.unlock();
    if (result.has_error()) input.status = Invalid(input.path, ": ", result.error().message());
    if (json) PrintJson(input, result);
    if (!input.status.ok()) {
      ++failed;
      return PrintError(ToStd(input.status.message()));
    }
    ++parsed;
    invalid += result.syntax_errors().empty() ? 0 : 1;
    places.Add(result.execution());
    if (!json) PrintText(input, result);
  }));
  if (parsed + failed == 0) return Invalid("found no .py or .pyi file there");
  if (!json) {
    Print(Cat("Parsed ", Count(parsed, "file"), places.Text(), ": ",
              invalid == 0 ? "no syntax errors" : Cat(invalid, " with syntax errors"),
              failed == 0 ? "" : Cat("; ", failed, " could not be parsed"), "."));
  }
  if (failed > 0) return kFailed;
  return invalid > 0 ? kFindings : kAllWell;
}

}  // namespace tercet::cli
