// Where a chunk of a source file is from, as its metadata says.

#ifndef TERCET_ENGINE_COLLECTIONS_CODE_LABEL_H_
#define TERCET_ENGINE_COLLECTIONS_CODE_LABEL_H_

#include <cstdint>
#include <string_view>

#include "base/hash.h"
#include "engine/collections/metadata.h"

namespace tercet {

struct CodeLabel {
  // `fields` is packed metadata. Of any other item, the label is empty.
  explicit CodeLabel(std::string_view fields) {
    static const uint64_t kKeys[] = {Hash("path"), Hash("name"), Hash("part_of"), Hash("end_line"),
                                     Hash("kind")};
    bool is_chunk = false;
    while (!fields.empty()) {
      const MetadataField field = MetadataField::Unpack(fields);
      if (field.key == kKeys[0]) path = field.text;
      if (field.key == kKeys[1]) name = field.text;
      if (field.key == kKeys[4]) kind = field.text;
      is_later_part = is_later_part || field.key == kKeys[2];
      is_chunk = is_chunk || field.key == kKeys[3];
    }
    if (!is_chunk) path = name = "";
  }

  // Rust keeps unit tests in the file that they test.
  bool is_unit_test() const {
    return name.starts_with("tests::") || name.starts_with("test::") ||
           name.find("::tests::") != std::string_view::npos;
  }

  std::string_view path;
  std::string_view name;  // Qualified. Empty for code between definitions.
  std::string_view kind;
  bool is_later_part = false;
};

// The last part of a name that is qualified with "." or "::".
inline std::string_view UnqualifiedName(std::string_view name) {
  return name.substr(name.find_last_of(".:") + 1);
}

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_CODE_LABEL_H_
