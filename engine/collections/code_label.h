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
    static const uint64_t kKeys[] = {Hash("path"), Hash("name"), Hash("part_of"), Hash("end_line")};
    bool is_chunk = false;
    while (!fields.empty()) {
      const MetadataField field = MetadataField::Unpack(fields);
      if (field.key == kKeys[0]) path = field.text;
      if (field.key == kKeys[1]) name = field.text;
      is_later_part = is_later_part || field.key == kKeys[2];
      is_chunk = is_chunk || field.key == kKeys[3];
    }
    if (!is_chunk) path = name = "";
  }

  std::string_view path;
  std::string_view name;  // Qualified. Empty for code between definitions.
  bool is_later_part = false;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_CODE_LABEL_H_
