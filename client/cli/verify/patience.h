// When a side has lost so many processes on one function that going on would only take time.

#ifndef TERCET_CLIENT_CLI_VERIFY_PATIENCE_H_
#define TERCET_CLIENT_CLI_VERIFY_PATIENCE_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "base/status.h"
#include "client/cli/verify/protocol.h"

namespace tercet::cli {

// A stall is a hang or a memory blow-up. The reference gets more, since its inputs are narrowed
// meanwhile.
inline constexpr int kPortStalls = 3;
inline constexpr int kReferenceStalls = 16;

class Patience {
 public:
  explicit Patience(int stalls) : most_stalls_(stalls) {}

  // Returns whether it has run out. A case that comes again costs nothing.
  bool Add(std::string_view args, const Outcome& outcome) {
    survived_ = survived_ || !outcome.fatal();
    if (outcome.fatal() && seen_.emplace(args).second) ++(outcome.stalled() ? stalls_ : crashes_);
    return exhausted();
  }

  bool exhausted() const { return stalls_ >= most_stalls_ || crashes_ >= (survived_ ? 250 : 20); }
  // Empty until it has run out.
  std::string StopReason(std::string_view side) const {
    if (!exhausted()) return "";
    return Cat("it stopped early, since the ", side,
               stalls_ >= most_stalls_ ? " took too much time or memory on " : " crashed on ",
               stalls_ >= most_stalls_ ? stalls_ : crashes_, " inputs");
  }

 private:
  const int most_stalls_;
  int stalls_ = 0;
  int crashes_ = 0;
  bool survived_ = false;
  absl::flat_hash_set<std::string> seen_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_PATIENCE_H_
