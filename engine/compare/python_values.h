// Reads JSON in which {"$bytes": ...}, {"$set": ...} and {"$map": ...} stand for Python's bytes,
// sets and dicts.

#ifndef TERCET_ENGINE_COMPARE_PYTHON_VALUES_H_
#define TERCET_ENGINE_COMPARE_PYTHON_VALUES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace tercet {

// A text that is the same for every spelling of a value.
std::string CanonicalText(const Json& json);

// The array of a set's items, or null for anything else.
const Json* SetItems(const Json& json);

// The decoded content of a $bytes, or nullopt for anything else.
std::optional<std::string> BytesOf(const Json& json);

struct DictEntry {
  bool is_text;
  std::string key;  // The string itself if is_text, and otherwise the key's CanonicalText.
  const Json* value;
};

// An object's entries. With `tagged`, a $map's pairs count as its entries.
std::vector<DictEntry> EntriesOf(const Json& json, bool tagged);

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_PYTHON_VALUES_H_
