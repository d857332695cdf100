#include "client/lib/sources/record_item.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/indexed_items.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/lib/files/records.h"

namespace tercet::sources {
namespace {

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

absl::StatusOr<RecordItem> ItemOfRecord(const std::string& path, const files::Line& line) {
  ASSIGN_OR_RETURN(const JsonDocument document, files::ParseRecord(line.text));
  const Json& record = document.root();
  RecordItem out = {{}, ItemDigest(line.text), ""};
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
    if (!IsPrivateKey(member.key)) metadata.AddRaw(member.key, member.value->text());
  };
  for (const Json::Member& member : record.Members()) {
    if (member.key == "metadata" && member.value->type() == JsonType::kObject) {
      std::ranges::for_each(member.value->Members(), add);
    } else if (member.key != "id" && member.key != "text" && member.key != "vector" &&
               !(has_vector && member.key == "model")) {
      add(member);
    }
  }
  if (id.is_number()) metadata.AddRaw(kNumberKey, id.text());
  out.item.set_metadata(metadata.Add(kSourceKey, path).Add(kDigestKey, out.digest).Finish());
  if (FindInvalidUtf8(out.item.metadata()) != std::string::npos)
    return Invalid("the line is not UTF-8");
  return out;
}

}  // namespace tercet::sources
