#include "client/lib/compare/document.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/json.h"
#include "base/status.h"
#include "base/text.h"

namespace tercet::compare {
namespace {

bool HasSuffix(const std::string& path, std::initializer_list<std::string_view> suffixes) {
  const std::string suffix =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  return std::ranges::find(suffixes, suffix) != suffixes.end();
}

bool IsPickleName(const std::string& path) {
  return HasSuffix(path, {".pkl", ".pickle", ".pt", ".pth", ".joblib"});
}

// Nothing if the file is text.
std::optional<absl::StatusOr<std::vector<StoredArray>>> ReadArrays(
    const std::shared_ptr<File>& file, const std::string& path, std::string_view start) {
  if (IsNpy(start)) return ReadNpy(file);
  // Its first bytes are a length, so they may look like any other format's.
  if (start.size() > 8 && start.substr(4, 5) == std::string_view("\0\0\0\0{", 5))
    return ReadSafetensors(file);
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return ReadNpz(*file);
  if ((start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5) ||
      IsPickleName(path))
    return PickleRefusal();
  if (start.starts_with("\x1f\x8b"))
    return Invalid("it is compressed with gzip; unpack it, as in <(zcat FILE)");
  if (HasSuffix(path, {".safetensors"})) return ReadSafetensors(file);
  if (HasSuffix(path, {".npy"})) return ReadNpy(file);
  if (HasSuffix(path, {".npz"})) return ReadNpz(*file);
  return std::nullopt;
}

void ReadJson(Document& document) {
  const std::string& text = *document.text;
  document.values = files::SplitLines(text);
  // If the first line is a whole JSON value and more lines follow, the file is JSON Lines.
  document.is_lines =
      HasSuffix(document.path, {".jsonl", ".ndjson"}) ||
      (document.values.size() > 1 && JsonDocument::Parse(document.values[0].text).ok());
  if (!document.is_lines) document.values = {{1, text}};
}

bool IsTable(const Document& document) {
  if (HasSuffix(document.path, {".csv", ".tsv", ".tab"})) return true;
  if (HasSuffix(document.path, {".json", ".jsonl", ".ndjson"}) || document.is_lines) return false;
  const size_t first = document.text->find_first_not_of(" \t\r\n");
  return first != std::string::npos && (*document.text)[first] != '{' &&
         (*document.text)[first] != '[' && !JsonDocument::Parse(*document.text).ok();
}

}  // namespace

bool HasDataSuffix(const std::string& path) {
  return IsPickleName(path) || HasSuffix(path, {".npy", ".npz", ".safetensors", ".json", ".jsonl",
                                                ".ndjson", ".csv", ".tsv", ".tab"});
}

absl::StatusOr<Document> ReadDocument(const std::string& path, const TableOptions& options) {
  ASSIGN_OR_RETURN(const std::shared_ptr<File> file, OpenSeekable(path));
  return ReadDocument(file, path, options);
}

absl::StatusOr<Document> ReadDocument(const std::shared_ptr<File>& file, const std::string& path,
                                      const TableOptions& options) {
  Document document = {path};
  const std::shared_ptr<ByteSource> source = WholeFile(file);
  ASSIGN_OR_RETURN(const std::string start, source->Start(16));
  if (auto arrays = ReadArrays(file, path, start)) {
    document.kind = Document::kArrays;
    ASSIGN_OR_RETURN(document.arrays, Annotate(*std::move(arrays), path));
    return document;
  }
  RETURN_IF_ERROR(files::CheckFileSize(path, source->size(), files::kMaxTextFileBytes));
  ASSIGN_OR_RETURN(std::string bytes, source->Start(SIZE_MAX));
  ASSIGN_OR_RETURN(std::string text, DecodeText(std::move(bytes), path));
  document.text = std::make_unique<std::string>(std::move(text));
  ReadJson(document);
  if (document.is_lines) RETURN_IF_ERROR(files::SplitJsonLines(path, *document.text).status());
  if (!IsTable(document)) return document;
  absl::StatusOr<Table> table = ReadTable(*document.text, options);
  if (!table.ok()) return Invalid(path, ":", table.status().message());
  return Document{.path = path, .kind = Document::kTable, .table = *std::move(table)};
}

}  // namespace tercet::compare
