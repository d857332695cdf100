// Proposes simpler arguments. The client, which can run the function, finds out which of them still
// fail.

#ifndef TERCET_ENGINE_INPUTS_SHRINKER_H_
#define TERCET_ENGINE_INPUTS_SHRINKER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/inputs/value.h"

namespace tercet::inputs {

struct Candidate {
  std::string args;
  int64_t position;
};

// The proposals for some arguments form a fixed sequence, in which each has a position.
// `next_position` is where to continue, or 0 at the end.
struct Candidates {
  std::vector<Candidate> list;
  int64_t next_position = 0;
};

Candidates ProposeSimpler(Value arguments, int64_t position, size_t count);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_SHRINKER_H_
