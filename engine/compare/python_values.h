// JSON that stands for Python's values, with the tags of base/tagged_json.h.

#ifndef TERCET_ENGINE_COMPARE_PYTHON_VALUES_H_
#define TERCET_ENGINE_COMPARE_PYTHON_VALUES_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace tercet {

// One text for every spelling of a value.
std::string CanonicalText(const Json& json);

// The array of a set's items, or null for anything else.
const Json* SetItems(const Json& json);

// The content of bytes.
std::optional<std::string> BytesOf(const Json& json);

struct DictEntry {
  bool is_text;
  std::string key;  // Canonical, unless it is text.
  const Json* value;
};

// Those of an object. With `tagged`, a $map's pairs count as its entries.
std::vector<DictEntry> EntriesOf(const Json& json, bool tagged);

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_PYTHON_VALUES_H_
