#include "client/cli/item_sources.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "base/hash.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/lib/collections/collections.h"
#include "client/lib/files/records.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

// Between definitions, less than this is a scrap such as `try:`.
constexpr size_t kLeastBytes = 20;
// Under the server's limit. Only a huge literal makes so long a chunk.
constexpr size_t kMaxChunkBytes = 1 << 20;

absl::StatusOr<std::string> ReadVector(const Json& json) {
  std::vector<float> values;
  for (const Json* element : json.Elements()) {
    if (!std::isfinite(values.emplace_back(element->Double(NAN))))
      return Invalid("vector[", values.size() - 1, "] is ", Utf8Prefix(element->text(), 40),
                     ", which is not a finite float32");
  }
  if (values.empty()) return Invalid("vector must be an array of numbers");
  return std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

}  // namespace

bool IsJsonLines(const std::string& path) {
  return path == "-" || absl::EndsWithIgnoreCase(path, ".jsonl") ||
         absl::EndsWithIgnoreCase(path, ".ndjson");
}

std::string DigestOf(std::string_view bytes, size_t items) { return HashText(Hash(bytes, items)); }

std::vector<v1::Item> ItemsOfChunks(const std::string& path, std::string_view source,
                                    const v1::ParseResult& parsed) {
  const std::string_view text = parsed.decoded_text().empty() ? source : parsed.decoded_text();
  const auto is_scrap = [](const v1::Chunk& chunk) {
    return std::cmp_less(chunk.end() - chunk.begin(), kLeastBytes) &&
           (chunk.kind() == v1::CHUNK_KIND_MODULE ||
            (chunk.kind() == v1::CHUNK_KIND_CLASS && chunk.part() > 0));
  };
  const std::string digest =
      DigestOf(source, parsed.chunks_size() - std::ranges::count_if(parsed.chunks(), is_scrap));
  std::string head;  // The id of the latest definition's first part.
  std::map<std::string, int> uses;
  std::vector<v1::Item> items;
  for (const v1::Chunk& chunk : parsed.chunks()) {
    const std::string_view code = text.substr(chunk.begin(), chunk.end() - chunk.begin());
    if (is_scrap(chunk)) continue;
    v1::Item& item = items.emplace_back();
    // It has no line, so that an edit elsewhere leaves it its vector.
    const int use = ++uses[chunk.qualified_name()];
    item.set_id(Cat(RepairUtf8(path), "::", RepairUtf8(chunk.qualified_name()),
                    use > 1 ? Cat("#", use) : ""));
    item.set_text(RepairUtf8(Utf8Prefix(code, kMaxChunkBytes)));
    JsonObject metadata;
    metadata.Add("path", path)
        .Add("name", chunk.qualified_name())
        .Add("kind", EnumLabel(chunk.kind()));
    const auto cell = std::ranges::upper_bound(parsed.cells(), chunk.line(), {}, &v1::Cell::line);
    const int above = cell != parsed.cells().begin() ? std::prev(cell)->line() - 1 : 0;
    if (cell != parsed.cells().begin()) metadata.Add("cell", std::prev(cell)->number());
    metadata.Add("line", chunk.line() - above).Add("end_line", chunk.end_line() - above);
    if (chunk.part() == 0) head = item.id();
    if (chunk.part() > 0 && chunk.kind() >= v1::CHUNK_KIND_FUNCTION) metadata.Add("part_of", head);
    item.set_metadata(
        metadata.Add(collections::kSourceKey, path).Add(collections::kDigestKey, digest).Finish());
  }
  return items;
}

absl::StatusOr<RecordItem> ItemOfRecord(const std::string& path, const files::Line& line) {
  ASSIGN_OR_RETURN(const JsonDocument document, files::ParseRecord(line.text));
  const Json& record = document.root();
  RecordItem out = {{}, DigestOf(line.text), ""};
  const Json& id = record["id"];
  if (id.present() && !id.is_number() && id.String().empty())
    return Invalid("id must be a number, or a string that is not empty");
  ASSIGN_OR_RETURN(*out.item.mutable_id(),
                   id.is_number() ? std::string(id.text()) : files::StringAt(record, "id"));
  if (!id.present())
    out.item.set_id(path == "-" ? out.digest : Cat(RepairUtf8(path), ":", line.number));
  ASSIGN_OR_RETURN(*out.item.mutable_text(), files::StringAt(record, "text"));
  const bool has_vector = record["vector"].present();
  if (has_vector) {
    ASSIGN_OR_RETURN(*out.item.mutable_vector(), ReadVector(record["vector"]));
    ASSIGN_OR_RETURN(out.model, files::StringAt(record, "model"));
  } else if (out.item.text().empty()) {
    return Invalid(R"(the record must have a "text" that is not empty, or a "vector")");
  }
  JsonObject metadata;
  const auto add = [&](const Json::Member& member) {
    if (member.key != collections::kSourceKey && member.key != collections::kDigestKey &&
        member.key != collections::kNumberKey)
      metadata.AddRaw(member.key, member.value->text());
  };
  for (const Json::Member& member : record.Members()) {
    if (member.key == "metadata" && member.value->type() == JsonType::kObject) {
      std::ranges::for_each(member.value->Members(), add);
    } else if (member.key != "id" && member.key != "text" && member.key != "vector" &&
               !(has_vector && member.key == "model")) {
      add(member);
    }
  }
  if (id.is_number()) metadata.AddRaw(collections::kNumberKey, id.text());
  out.item.set_metadata(metadata.Add(collections::kSourceKey, path)
                            .Add(collections::kDigestKey, out.digest)
                            .Finish());
  if (FindInvalidUtf8(out.item.metadata()) != std::string::npos)
    return Invalid("the line is not UTF-8");
  return out;
}

}  // namespace tercet::cli
