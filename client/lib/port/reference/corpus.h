// Keeps the shortest case that takes each step through the code, and the constants of that code.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_CORPUS_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_CORPUS_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/json.h"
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

  // Those worth most come last: the newer, and those kept for more than the count of a loop.
  std::vector<std::string> cases() const;
  // The first distinct cases that the reference accepted, each with its result if that is short.
  const std::map<std::string, std::string>& accepted_samples() const { return samples_; }
  // The branches that have gone only one way, and that the next wave should aim at.
  std::vector<v1::OpenBranch> NextOpenBranches();
  // Whether the reference refused most of the first cases, which owe nothing to mutation.
  bool is_hard_to_satisfy() const { return refused_at_first_ > kFirstCases / 2; }
  const v1::Constants& constants() const { return constants_; }
  // Of the reference's own code. If that has no branch, of the code that it calls too.
  Coverage coverage() const;
  // Whether every branch and line has been reached, in all the code that a case entered.
  bool IsComplete() const;

 private:
  static constexpr int kFirstCases = 200;

  struct Kept {
    std::string args;
    bool accepted;
    bool only_counts;  // It was kept only for how often it took some step.
    int uses;  // The features that it is the shortest case of, and one if it is kept regardless.
  };
  struct Shortest {
    int64_t size;
    int64_t number;  // A key of `cases_`.
  };

  struct Branch {
    int64_t size = INT64_MAX;
    v1::OpenBranch shortest;
    int waves = 0;  // Since `shortest` was found.
  };

  // Makes the case the holder of each feature that it is the shortest for. Returns whether one is
  // new.
  bool TakeFeatures(const Json& news, int64_t number, Kept& kept);
  void TakeOperands(const Json& news, const std::string& args);
  void Release(int64_t number);
  void AddConstant(char kind, const std::string& value,
                   google::protobuf::RepeatedPtrField<std::string>& all);

  int64_t cases_seen_ = 0;
  int refused_at_first_ = 0;
  std::map<int64_t, Kept> cases_;
  size_t bytes_ = 0;      // Of `cases_`.
  int64_t accepted_ = 0;  // How many of `cases_` the reference accepted.
  absl::flat_hash_map<std::string, Shortest> features_;  // As in tercet_runner/tracing.py.
  std::map<std::string, std::string> samples_;
  v1::Constants constants_;
  absl::flat_hash_set<std::string> known_constants_;
  // In the words of tercet_runner/branches.py: "PATH:LINE", and the same with "+" or "-".
  std::set<std::string> goals_;
  std::map<std::string, Branch> branches_;
  absl::flat_hash_set<std::string> reached_;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_CORPUS_H_
