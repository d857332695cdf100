// Compares two files, or two folders of files. Their arrays, JSON values or rows are paired up, and
// each pair is a case for the Verify RPC.

#ifndef TERCET_CLIENT_LIB_COMPARE_COMPARE_H_
#define TERCET_CLIENT_LIB_COMPARE_COMPARE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/compare/table.h"
#include "client/lib/compare/totals.h"

namespace tercet::compare {

struct Options {
  v1::VerifyOptions rule;
  std::string key;           // Rows are joined on this key or column. JSON Lines default to "id".
  bool by_position = false;  // Pairs rows in their order instead.
  TableOptions table;
};

// Says which part of the input a finding is about. Each field is empty or 0 if it does not apply.
struct CaseLabel {
  std::string_view noun;  // "id", "array", "column" or "file".
  std::string name_json;
  int line = 0;
  std::string_view file;  // The file's path within the compared folders.
};

// Receives the findings as they are made, on the thread that called ComparePaths.
class Listener {
 public:
  virtual ~Listener() = default;

  // `number` counts the cases from 1, those that failed included.
  virtual void OnResult(const CaseLabel& label, int64_t number, const v1::VerifyResult& result) = 0;
  // A case that could not be compared.
  virtual void OnError(const CaseLabel& label, int64_t number, const std::string& message) = 0;
  // `path` is the file or folder in which the labelled part is missing, extra or repeated.
  virtual void OnKeyProblem(const CaseLabel& label, KeyProblem problem,
                            const std::string& path) = 0;
  // Rows were paired by position, and one file has more of them.
  virtual void OnUnequalRowCounts(const std::string& message) = 0;
  // Part of a file was left out, such as a table's title.
  virtual void OnWarning(const std::string& message) = 0;
};

// Fails if any case could not be compared, or if there was nothing to compare.
absl::StatusOr<Totals> ComparePaths(const std::string& expected_path,
                                    const std::string& actual_path, const Options& options,
                                    Client& client, Listener& listener);

}  // namespace tercet::compare

#endif  // TERCET_CLIENT_LIB_COMPARE_COMPARE_H_
