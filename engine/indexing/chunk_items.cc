#include "engine/indexing/chunk_items.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/checkpoint.h"
#include "base/indexed_items.h"
#include "base/json_writer.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/utf8.h"
#include "engine/collections/limits.h"
#include "engine/indexing/rust_chunks.h"
#include "engine/indexing/source_chunk.h"

namespace tercet::indexing {
namespace {

// A shorter scrap between definitions, such as `try:`, gets no item.
constexpr size_t kMinFillerBytes = 20;
// Only a huge literal makes a longer chunk. Its item has this much of it.
constexpr size_t kMaxChunkTextBytes = 1 << 20;

// In lower case, and without its dot.
std::string ExtensionOf(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  if (dot == 0 || dot == std::string_view::npos) return "";
  return absl::AsciiStrToLower(ToAbsl(name.substr(dot + 1)));
}

bool MayBePython(std::string_view path) {
  constexpr std::string_view kExtensions[] = {"", "py", "pyi", "pyw", "ipy", "ipynb"};
  return std::ranges::count(kExtensions, ExtensionOf(path)) > 0;
}

// A file with no extension is Python if it parses, or if its first line says so.
bool IsPython(const FileToChunk& file, const Result<python::ParsedFile>& parsed) {
  const std::string_view first_line =
      std::string_view(file.content).substr(0, file.content.find('\n'));
  return !ExtensionOf(file.location.path).empty() ||
         (parsed.status.ok() && parsed.value.errors.empty()) ||
         (first_line.starts_with("#!") && first_line.find("python") != std::string_view::npos);
}

std::vector<SourceChunk> PythonChunks(std::string_view content, const python::ParsedFile& parsed) {
  using python::ChunkKind;
  constexpr std::string_view kKinds[] = {"", "module", "class", "function", "method"};
  const std::string_view text = parsed.recoded_text ? *parsed.recoded_text : content;
  std::vector<SourceChunk> chunks;
  for (const python::Chunk& chunk : parsed.chunks) {
    const auto next = std::ranges::upper_bound(parsed.cells, chunk.line, {}, &python::Cell::line);
    const bool in_cell = next != parsed.cells.begin();
    const int lines_above = in_cell ? std::prev(next)->line - 1 : 0;
    chunks.push_back({.kind = kKinds[static_cast<int>(chunk.kind)],
                      .name = chunk.qualified_name,
                      .is_filler = chunk.kind == ChunkKind::kModule ||
                                   (chunk.kind == ChunkKind::kClass && chunk.part > 0),
                      .continues = chunk.part > 0 && chunk.kind >= ChunkKind::kFunction,
                      .text = text.substr(chunk.begin, chunk.end - chunk.begin),
                      .cell = in_cell ? std::prev(next)->number : 0,
                      .line = chunk.line - lines_above,
                      .end_line = chunk.end_line - lines_above});
  }
  return chunks;
}

// The ids are "FILE::NAME", then "FILE::NAME#2" and so on. An id has no line number, so that an
// edit elsewhere in the file does not change it.
absl::Status MakeItems(std::vector<SourceChunk> chunks, std::string_view language,
                       FileToChunk& file) {
  RETURN_IF_ERROR(CheckLimit("it", chunks.size(), "chunks", kMaxCallInputs));
  std::erase_if(chunks, [&](const SourceChunk& chunk) {
    return chunk.is_filler && chunk.text.size() < kMinFillerBytes && language != "text";
  });
  const FileLocation& location = file.location;
  const std::string digest = ItemDigest(file.content, chunks.size());
  const std::string file_digest = ItemDigest(Sha256Hex(file.content), chunks.size());
  const std::string prefix = RepairUtf8(location.key()) + "::";
  std::map<std::string_view, int> uses;
  std::string first_part;  // The id of the latest definition's first chunk.
  for (const SourceChunk& chunk : chunks) {
    Checkpoint(std::ssize(chunk.text) + std::ssize(prefix));
    const int use = ++uses[chunk.name];
    Record& item =
        file.items.emplace_back(Cat(prefix, RepairUtf8(chunk.name), use > 1 ? Cat("#", use) : ""),
                                RepairUtf8(Utf8Prefix(chunk.text, kMaxChunkTextBytes)));
    JsonObject metadata;
    metadata.Add("path", location.path).Add("relative_path", location.relative_path);
    if (!location.place.empty()) metadata.Add("repository", location.repository);
    metadata.Add("language", language).Add("name", chunk.name).Add("kind", chunk.kind);
    if (!chunk.impl.empty()) metadata.Add("impl", chunk.impl);
    if (chunk.cell > 0) metadata.Add("cell", chunk.cell);
    metadata.Add("line", chunk.line).Add("end_line", chunk.end_line);
    if (chunk.continues) {
      metadata.Add("part_of", first_part);
    } else {
      first_part = item.id;
    }
    metadata.Add(kSourceKey, location.path)
        .Add(kDigestKey, digest)
        .Add(kFileDigestKey, file_digest);
    if (!location.place.empty()) metadata.Add(kPlaceKey, location.place);
    if (file.named) metadata.Add(kNamedKey, true);
    item.metadata = metadata.Finish();
  }
  return absl::OkStatus();
}

// `parsed` is null if the file's name rules out Python.
absl::Status ChunkFile(FileToChunk& file, const Result<python::ParsedFile>* parsed) {
  if (parsed != nullptr && IsPython(file, *parsed)) {
    RETURN_IF_ERROR(parsed->status);
    file.has_syntax_errors = !parsed->value.errors.empty();
    return MakeItems(PythonChunks(file.content, parsed->value), "python", file);
  }
  RETURN_IF_ERROR(CheckLimit("it", file.content.size(), "bytes", python::kMaxSourceBytes));
  const absl::StatusOr<std::string> decoded = DecodeText(file.content, "");
  if (!decoded.ok()) return Invalid("line ", decoded.status().message().substr(1));
  const std::string text = absl::StrReplaceAll(*decoded, {{"\r\n", "\n"}, {"\r", "\n"}});
  if (ExtensionOf(file.location.path) == "rs") return MakeItems(RustChunks(text), "rust", file);
  LineCutter cutter(text);
  cutter.CutTo(text.size(), {.kind = "lines", .is_filler = true});
  return MakeItems(cutter.Take(), "text", file);
}

}  // namespace

Async<absl::StatusOr<Execution>> ChunkFiles(std::span<FileToChunk> files,
                                            const ParseFunction& parse, TaskLane& lane,
                                            const CallContext& context) {
  ParseRequest sources;
  sources.options.chunks = true;
  std::vector<size_t> source_of(files.size(), SIZE_MAX);
  CO_RETURN_IF_ERROR(co_await lane.ForEachIndex(1, context, [&](size_t /*index*/) {
    for (size_t i = 0; i < files.size(); ++i) {
      const std::string& path = files[i].location.path;
      if (!MayBePython(path)) continue;
      source_of[i] = sources.files.size();
      sources.files.push_back({files[i].content, FormatOfPath(path)});
    }
  }));
  ParseResults parsed;
  if (!sources.files.empty()) {
    CallContext on_any_device = context;
    on_any_device.require_real_gpu = false;  // The caller asks that of the embedding only.
    CO_ASSIGN_OR_RETURN(parsed, co_await parse(sources, on_any_device));
  }
  CO_RETURN_IF_ERROR(co_await lane.ForEachIndex(files.size(), context, [&](size_t i) {
    files[i].status =
        ChunkFile(files[i], source_of[i] < parsed.size() ? &parsed[source_of[i]] : nullptr);
    files[i].content = std::string();
  }));
  Execution parsing;
  for (const Result<python::ParsedFile>& one : parsed) {
    if (parsing.fallback_reason.empty()) parsing = one.execution;
  }
  co_return parsing;
}

}  // namespace tercet::indexing
