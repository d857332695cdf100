// The reference or the port: its processes, and the pinning of each fault to its case.

#ifndef TERCET_CLIENT_CLI_VERIFY_SIDE_H_
#define TERCET_CLIENT_CLI_VERIFY_SIDE_H_

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "client/cli/verify/worker.h"

namespace tercet::cli {

class Side {
 public:
  // It sees the outcomes in order, and says when no more are wanted.
  using Enough = std::function<bool(std::string_view args, const Outcome&)>;

  Side(std::vector<std::string> words, std::string greeting, bool is_reference, RunLimits limits);

  // The outcomes of the first cases, up to the one that is `enough`. They do not depend on the
  // number of jobs. `singly` is faster where most cases are expected to end their process.
  absl::StatusOr<std::vector<Outcome>> Run(std::string_view function,
                                           std::span<const std::string_view> cases,
                                           const Enough& enough, bool singly = false);

  // Calls a function that does not exist, to see whether it runs at all.
  absl::StatusOr<Outcome> Probe();

  // The next cases meet processes that have seen no other.
  void Restart() {
    for (Worker& worker : workers_) worker.Restart();
  }

  // Whether any call has had a well-formed reply.
  bool has_answered() const { return has_answered_; }
  // Output that belongs to no case, such as a banner.
  const std::string& unpinned_output() const { return unpinned_output_; }

 private:
  class Batch;

  absl::StatusOr<Outcome> Probe(Worker& worker);

  Program program_;
  std::vector<Worker> workers_;
  int64_t next_id_ = 1;
  bool has_answered_ = false;
  std::mutex mutex_;
  std::string unpinned_output_;
  absl::flat_hash_map<std::string, Outcome> faults_;  // So that none is waited for twice.
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_SIDE_H_
