// The jobs of tercet.v1.InputService. Each may move from its request.

#ifndef TERCET_ENGINE_INPUTS_INPUT_JOBS_H_
#define TERCET_ENGINE_INPUTS_INPUT_JOBS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/collections/workers.h"
#include "engine/compare/tensor.h"
#include "engine/inputs/function.h"
#include "engine/inputs/shrinker.h"

namespace tercet::inputs {

struct Reference {
  std::string source;
  std::vector<GivenBounds> bounds;
};

struct Described {
  std::string name;
  int line;
  absl::StatusOr<std::unique_ptr<Function>> function;
};

// Describes the functions in `names`, or all public functions if it is empty.
Async<absl::StatusOr<Execution>> DescribeFunctions(Workers& workers, Reference& reference,
                                                   const std::vector<std::string>& names,
                                                   const CallContext& context,
                                                   std::vector<Described>& out);

struct GivenBranch {
  std::string args;
  GivenConstants operands;
};
struct GenerateRequest {
  Reference reference;
  std::string function;
  uint64_t seed;
  int64_t first;
  int count;
  std::vector<std::string> too_costly;
  std::vector<std::string> corpus;
  GivenConstants constants;
  std::vector<std::string> values;
  std::vector<GivenBranch> open_branches;
};
struct Generated {
  std::vector<std::string> cases;
  std::vector<std::string> narrowed;
  std::vector<int> ignored;
};
Async<absl::StatusOr<Execution>> GenerateInputs(Workers& workers, GenerateRequest& request,
                                                const CallContext& context, Generated& out);

struct ShrinkRequest {
  Reference reference;
  std::string function;
  std::string args;
  int64_t position;
  int count;
};
Async<absl::StatusOr<Execution>> ShrinkInput(Workers& workers, ShrinkRequest& request,
                                             const CallContext& context, Candidates& out);

struct TensorRequest {
  uint64_t seed;
  int64_t offset;
  std::optional<double> low;
  std::optional<double> high;
};
// The caller sets the type and the shape of `out`.
Async<absl::StatusOr<Execution>> GenerateTensor(Workers& workers, const TensorRequest& request,
                                                const CallContext& context, Tensor& out);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_INPUT_JOBS_H_
