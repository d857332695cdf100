// A file to be compared, known by its content and its name.

#ifndef TERCET_CLIENT_LIB_COMPARE_DOCUMENT_H_
#define TERCET_CLIENT_LIB_COMPARE_DOCUMENT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "client/lib/compare/arrays.h"
#include "client/lib/compare/table.h"
#include "client/lib/files/text_file.h"

namespace tercet::compare {

struct Document {
  enum Kind : uint8_t { kArrays, kJson, kTable };

  std::string path;
  Kind kind = kJson;
  std::vector<StoredArray> arrays;
  Table table;
  std::unique_ptr<std::string> text;
  std::vector<files::Line> values;  // Views of `text`: one, or one for each line of JSON Lines.
  bool is_lines = false;
};

// Whether a file of this name is read, or refused, rather than compared as bytes in a folder.
bool HasDataSuffix(const std::string& path);

absl::StatusOr<Document> ReadDocument(const std::string& path, const TableOptions& options);
absl::StatusOr<Document> ReadDocument(const std::shared_ptr<File>& file, const std::string& path,
                                      const TableOptions& options);

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_DOCUMENT_H_
