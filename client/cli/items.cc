#include "client/cli/items.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace tercet::cli {

namespace fs = std::filesystem;

std::string SourcePath(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const bool folder = fs::is_directory(absolute, error);
  const fs::path real = fs::weakly_canonical(folder ? absolute : absolute.parent_path(), error);
  if (error) return absolute.lexically_normal();
  return folder ? real : real / absolute.filename();
}

ItemLabel::ItemLabel(const v1::Item& item) : id(item.id()), id_json(JsonString(id)) {
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(item.metadata());
  if (!document.ok()) return;
  const Json& metadata = document->root();
  if (metadata[kNumberKey].is_number()) id_json = metadata[kNumberKey].text();
  path = metadata["path"].String();
  name = metadata["name"].String();
  cell = metadata["cell"].Int().value_or(0);
  line = metadata["line"].Int().value_or(0);
  end_line = metadata["end_line"].Int().value_or(0);
  static const std::string here = SourcePath(".") + "/";
  if (path.starts_with(here)) path.erase(0, here.size());
}

std::string ItemLabel::Place() const {
  if (path.empty()) return id;
  return Cat(path, cell > 0 ? Cat(":cell ", cell) : "", line > 0 ? Cat(":", line) : "");
}

JsonObject ItemLabel::ToJson() const {
  JsonObject json;
  json.AddRaw("id", id_json);
  if (!path.empty()) json.Add("path", path);
  for (const auto& [key, value] :
       {std::pair("cell", cell), {"line", line}, {"end_line", end_line}}) {
    if (value > 0) json.Add(key, value);
  }
  if (!name.empty()) json.Add("name", name);
  return json;
}

std::string OwnMetadata(const v1::Item& item) {
  JsonObject json;
  const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(item.metadata());
  if (!document.ok()) return json.Finish();
  for (const auto& [key, value] : document->root().Members()) {
    if (key == kSourceKey || key == kDigestKey || key == kNumberKey) continue;
    // A line break in JSON is never inside a string.
    json.AddRaw(key, absl::StrReplaceAll(ToAbsl(value->text()), {{"\n", " "}, {"\r", " "}}));
  }
  return json.Finish();
}

std::vector<std::string> DedentedLines(std::string_view text) {
  std::vector<std::string> lines =
      absl::StrSplit(absl::StrReplaceAll(ToAbsl(text), {{"\t", "    "}, {"\r\n", "\n"}}), '\n');
  size_t indent = std::string::npos;
  for (const std::string& line : lines) indent = std::min(indent, line.find_first_not_of(' '));
  for (std::string& line : lines) line.erase(0, indent);
  return lines;
}

absl::Status ForEachItem(Client& client, v1::ExportRequest request,
                         const std::function<absl::Status(v1::Item&)>& take) {
  do {
    ASSIGN_OR_RETURN(v1::ExportResponse page, client.Export(request));
    for (v1::Item& item : *page.mutable_items()) RETURN_IF_ERROR(take(item));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

}  // namespace tercet::cli
