// Keeps the cases that reach new code of the reference, and the constants of that code.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_CORPUS_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_CORPUS_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "client/lib/port/process/protocol.h"
#include "client/lib/port/report/coverage.h"
#include "tercet/v1/inputs.pb.h"

namespace tercet::port {

class Corpus {
 public:
  // Cases must come in order, so that which are kept does not depend on how many processes ran
  // them. Returns whether this one reached anything new. `always` keeps it even if it did not.
  bool Add(const std::string& args, const Outcome& outcome, bool always);

  void AddText(const std::string& text) { AddConstant('t', text, *constants_.mutable_texts()); }

  const std::vector<std::string>& cases() const { return cases_; }
  // The first distinct cases that the reference accepted, each with its result if that is short.
  const std::map<std::string, std::string>& accepted_samples() const { return samples_; }
  const v1::Constants& constants() const { return constants_; }
  Coverage coverage() const;

 private:
  void AddConstant(char kind, const std::string& value,
                   google::protobuf::RepeatedPtrField<std::string>& all);

  std::vector<std::string> cases_;
  size_t bytes_ = 0;      // Of `cases_`.
  int64_t accepted_ = 0;  // How many of `cases_` the reference accepted.
  std::map<std::string, std::string> samples_;
  v1::Constants constants_;
  absl::flat_hash_set<std::string> known_constants_;
  // In the words of tercet_runner/branches.py: "PATH:LINE", and the same with "+" or "-".
  std::set<std::string> goals_;
  absl::flat_hash_set<std::string> reached_;  // Goals, and steps in any code.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_CORPUS_H_
