// ParseFiles as nine steps. The threads of a step are independent of each other.

#ifndef TERCET_KERNELS_PYTHON_BATCH_STEPS_H_
#define TERCET_KERNELS_PYTHON_BATCH_STEPS_H_

#include <cstdint>

#include "kernels/ops/parse_files.h"
#include "kernels/python/batch_lex.h"
#include "kernels/python/batch_link.h"
#include "kernels/python/batch_parse.h"

namespace tercet::python {

enum class Step : uint8_t { kGuess, kChain, kLex, kParse, kCount, kPlace, kLink, kFinish, kGather };

TERCET_HD constexpr bool IsPerFile(Step step) {
  return step == Step::kChain || step == Step::kPlace || step == Step::kFinish;
}

template <Step kStep>
TERCET_HD uint32_t ThreadsOf(const ParseFiles& op) {
  if (IsPerFile(kStep)) return op.file_count;
  if (kStep == Step::kLex || kStep == Step::kCount || kStep == Step::kLink) return op.chunk_count;
  return op.chunk_count * (kStep == Step::kGuess ? kGuesses : kLineThreads);
}

template <Step kStep>
TERCET_HD void RunThread(const ParseFiles& op, uint32_t index) {
  if constexpr (kStep == Step::kGuess) GuessChunk(op, index);
  if constexpr (kStep == Step::kChain) ChainChunks(op, index);
  if constexpr (kStep == Step::kLex) LexChunk(op, index);
  if constexpr (kStep == Step::kParse) ParseLines(op, index);
  if constexpr (kStep == Step::kCount) CountNodes(op, index);
  if constexpr (kStep == Step::kPlace) PlaceRuns(op, index);
  if constexpr (kStep == Step::kLink) LinkRun(op, index);
  if constexpr (kStep == Step::kFinish) FinishFile(op, index);
  if constexpr (kStep == Step::kGather) GatherLines(op, index);
}

// Calls `run<Step>()` for each, in order.
template <typename Run>
void ForEachStep(Run run) {
  run.template operator()<Step::kGuess>();
  run.template operator()<Step::kChain>();
  run.template operator()<Step::kLex>();
  run.template operator()<Step::kParse>();
  run.template operator()<Step::kCount>();
  run.template operator()<Step::kPlace>();
  run.template operator()<Step::kLink>();
  run.template operator()<Step::kFinish>();
  run.template operator()<Step::kGather>();
}

}  // namespace tercet::python

#endif  // TERCET_KERNELS_PYTHON_BATCH_STEPS_H_
