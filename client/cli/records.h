// Reads the JSON Lines that `embed` and `tokenize` take, and reports the records that fail.

#ifndef TERCET_CLIENT_CLI_RECORDS_H_
#define TERCET_CLIENT_CLI_RECORDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "client/cli/commands.h"
#include "client/cli/text_file.h"

namespace tercet::cli {

// One line of JSON Lines, which must be an object.
absl::StatusOr<JsonDocument> ParseRecord(std::string_view line);
// The string at `key`. Empty if the record has none.
absl::StatusOr<std::string> StringAt(const Json& record, const char* key);

// One thread may call Next while another calls Settle.
class Records {
 public:
  absl::Status Read(const std::string& path);

  // A record that cannot be read is given empty, which keeps its place in the output.
  std::optional<v1::EmbedInput> Next(bool text_only = false);

  // Takes the outcome of the next record. Returns its id, as the file spells it, unless it
  // has failed here or with `error`. Then it prints why.
  std::optional<std::string_view> Settle(const v1::ItemError& error, bool json);

  int64_t succeeded() const { return static_cast<int64_t>(settled_) - failed_; }
  int64_t failed() const { return failed_; }

 private:
  struct Record {
    Line line;
    std::string_view id = "null";
    absl::Status status;  // Of reading it.
  };

  std::string path_;
  std::string text_;
  std::vector<Record> records_;
  size_t given_ = 0;
  size_t settled_ = 0;
  int64_t failed_ = 0;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_RECORDS_H_
