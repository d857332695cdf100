// Reports a line of JSON Lines that could not be embedded or tokenized.

#ifndef TERCET_CLIENT_CLI_OUTPUT_RECORD_ERROR_H_
#define TERCET_CLIENT_CLI_OUTPUT_RECORD_ERROR_H_

#include <string>

#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/lib/files/records.h"

namespace tercet::cli {

// Prints the record's error and returns true, if it has one. With `json`, the error also takes the
// record's place on standard output.
inline bool PrintRecordError(const std::string& path, const files::RecordOutcome& record,
                             bool json) {
  if (!record.error) return false;
  if (json) PrintRaw(JsonObject().AddRaw("id", record.id).Add("error", *record.error).Finish());
  PrintError(Cat(path, ":", record.line, ": ", *record.error));
  return true;
}

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_RECORD_ERROR_H_
