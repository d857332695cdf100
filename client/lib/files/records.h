// Reads JSON Lines of inputs to embed or tokenize.

#ifndef TERCET_CLIENT_LIB_FILES_RECORDS_H_
#define TERCET_CLIENT_LIB_FILES_RECORDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/json.h"
#include "client/lib/files/text_file.h"
#include "tercet/v1/embed.pb.h"

namespace tercet::files {

// One line of JSON Lines, which must be an object.
absl::StatusOr<JsonDocument> ParseRecord(std::string_view line);
// The string at `key`. Empty if the record has none.
absl::StatusOr<std::string> StringAt(const Json& record, const char* key);

// What became of one record.
struct RecordOutcome {
  std::string_view id;  // As JSON, spelled as in the file.
  int line;
  std::optional<std::string> error;
};

// The records of one file. One thread may call Next while another calls Settle.
class Records {
 public:
  absl::Status Read(const std::string& path);

  // A malformed record is returned as an empty input, so that results stay in step with records.
  std::optional<v1::EmbedInput> Next(bool text_only = false);

  // Call it once for each result, in order. A malformed record's own error outranks the server's.
  RecordOutcome Settle(const v1::ItemError& error);

  int64_t succeeded() const { return static_cast<int64_t>(settled_) - failed_; }
  int64_t failed() const { return failed_; }

 private:
  struct Record {
    Line line;
    std::string_view id = "null";
    absl::Status status;  // Of reading it.
  };

  std::string text_;
  std::vector<Record> records_;
  size_t given_ = 0;
  size_t settled_ = 0;
  int64_t failed_ = 0;
};

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_RECORDS_H_
