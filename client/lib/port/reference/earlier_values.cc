#include "client/lib/port/reference/earlier_values.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_writer.h"

namespace tercet::port {
namespace {

constexpr size_t kMaxEarlier = 128;  // Of each kind.

// An object is spelled as its constructor's arguments, by name.
std::string AsRecord(const v1::ReferenceFunction& constructor, const std::string& args) {
  JsonObject record;
  if (const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(args); document.ok()) {
    int i = 0;
    for (const Json* value : document->root().Elements())
      record.AddRaw(constructor.types(constructor.arguments()).keys(i++), value->text());
  }
  return record.Finish();
}

}  // namespace

void EarlierValues::Add(const DrivenFunction& function, const Corpus& corpus) {
  for (const auto& [args, result] : corpus.accepted_samples()) {
    if (function.name().ends_with(".__init__")) {
      if (corpus.is_hard_to_satisfy())
        objects_.insert(objects_.begin(), AsRecord(function.description, args));
    } else if (result.starts_with('"') || result.starts_with(R"({"$bytes")")) {
      texts_.insert(texts_.begin(), result);
    }
  }
  for (std::vector<std::string>* values : {&objects_, &texts_})
    values->resize(std::min(values->size(), kMaxEarlier));
}

std::vector<std::string> EarlierValues::All() const {
  std::vector<std::string> all = objects_;
  all.insert(all.end(), texts_.begin(), texts_.end());
  return all;
}

}  // namespace tercet::port
