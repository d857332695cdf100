// InputService.

#include <utility>

#include "base/utf8.h"
#include "engine/inputs/input_jobs.h"
#include "server/services/vector_messages.h"
#include "server/transport/whole_calls.h"
#include "tercet/v1/inputs.pb.h"

namespace tercet {
namespace {

inputs::Reference Take(v1::ReferenceModule& module) {
  inputs::Reference reference = {std::move(*module.mutable_source())};
  for (const v1::InputBounds& in : module.bounds()) {
    inputs::GivenBounds& out =
        reference.bounds.emplace_back(inputs::GivenBounds{in.function(), in.parameter()});
    if (in.has_annotation()) out.annotation = in.annotation();
    if (in.has_min()) out.min = in.min();
    if (in.has_max()) out.max = in.max();
    if (in.has_int_bits()) out.int_bits = in.int_bits();
    if (in.has_finite()) out.finite = in.finite();
    if (in.has_alphabet()) out.alphabet = in.alphabet();
    if (in.has_min_length()) out.min_length = in.min_length();
    if (in.has_max_length()) out.max_length = in.max_length();
  }
  return reference;
}

void ToProto(const inputs::Function& function, v1::ReferenceFunction& out) {
  for (const inputs::Type& type : function.types) {
    v1::ValueType& value = *out.add_types();
    value.set_kind(static_cast<v1::ValueKind>(type.kind));
    value.set_class_name(type.class_name);
    value.set_builtin(type.builtin);
    for (const inputs::Type* item : type.items) value.add_items(item->index);
    for (const std::string& key : type.keys) value.add_keys(RepairUtf8(key));
    value.mutable_choices()->Add(type.choices.begin(), type.choices.end());
    if (type.kind != inputs::Kind::kInt) continue;
    value.set_min(type.bounds.least.value_or(0).get_str());
    value.set_max(type.bounds.most.value_or(0).get_str());
  }
  out.set_arguments(function.arguments->index);
  if (function.returns != nullptr) out.set_returns(function.returns->index);
  for (const std::string& name : function.arguments->keys) {
    if (function.hints.mutated.contains(name)) out.add_mutated(name);
  }
  out.mutable_uses()->Add(function.hints.uses.begin(), function.hints.uses.end());
}

Async<absl::Status> OnDescribeFunctions(Backend& backend, v1::DescribeFunctionsRequest& in,
                                        v1::DescribeFunctionsResponse& out,
                                        const CallContext& context) {
  inputs::Reference reference = Take(*in.mutable_module());
  const std::vector<std::string> names = TakeStrings(*in.mutable_functions());
  std::vector<inputs::Described> all;
  CO_ASSIGN_OR_RETURN(
      const Execution ran,
      co_await DescribeFunctions(backend.engine.workers(), reference, names, context, all));
  ToProto(ran, *out.mutable_execution());
  co_return context.Meter([&] {
    for (inputs::Described& described : all) {
      v1::ReferenceFunction& function = *out.add_functions();
      function.set_name(described.name);
      function.set_line(described.line);
      if (described.function.ok()) {
        ToProto(*std::exchange(*described.function, nullptr), function);
      } else {
        function.set_skip_reason(RepairUtf8(ToStd(described.function.status().message())));
      }
      Checkpoint();
    }
    return absl::OkStatus();
  });
}

inputs::GivenConstants Take(v1::Constants& constants) {
  return {TakeStrings(*constants.mutable_texts()), TakeStrings(*constants.mutable_ints()),
          TakeStrings(*constants.mutable_patterns())};
}

Async<absl::Status> OnGenerate(Backend& backend, v1::GenerateInputsRequest& in,
                               v1::GenerateInputsResponse& out, const CallContext& context) {
  inputs::GenerateRequest request = {Take(*in.mutable_module()),
                                     in.function(),
                                     in.seed(),
                                     in.first(),
                                     in.count(),
                                     TakeStrings(*in.mutable_too_costly()),
                                     TakeStrings(*in.mutable_corpus())};
  request.values = TakeStrings(*in.mutable_values());
  request.constants = Take(*in.mutable_constants());
  for (v1::OpenBranch& branch : *in.mutable_open_branches())
    request.open_branches.push_back(
        {std::move(*branch.mutable_args()), Take(*branch.mutable_operands())});
  inputs::Generated generated;
  CO_ASSIGN_OR_RETURN(const Execution ran, co_await GenerateInputs(backend.engine.workers(),
                                                                   request, context, generated));
  for (std::string& args : generated.cases) out.add_cases(std::move(args));
  out.mutable_narrowed()->Add(generated.narrowed.begin(), generated.narrowed.end());
  out.mutable_ignored()->Add(generated.ignored.begin(), generated.ignored.end());
  Report(backend, "generate", out.cases_size(), {ran}, out);
  co_return absl::OkStatus();
}

Async<absl::Status> OnShrink(Backend& backend, v1::ShrinkInputRequest& in,
                             v1::ShrinkInputResponse& out, const CallContext& context) {
  inputs::ShrinkRequest request = {Take(*in.mutable_module()), in.function(),
                                   std::move(*in.mutable_args()), in.position(), in.count()};
  inputs::Candidates candidates;
  CO_ASSIGN_OR_RETURN(const Execution ran,
                      co_await ShrinkInput(backend.engine.workers(), request, context, candidates));
  for (inputs::Candidate& candidate : candidates.list) {
    v1::ShrinkCandidate& added = *out.add_candidates();
    added.set_args(std::move(candidate.args));
    added.set_position(candidate.position);
  }
  out.set_next_position(candidates.next_position);
  Report(backend, "generate", out.candidates_size(), {ran}, out);
  co_return absl::OkStatus();
}

Async<absl::Status> OnTensor(Backend& backend, v1::GenerateTensorRequest& in,
                             v1::GenerateTensorResponse& out, const CallContext& context) {
  inputs::TensorRequest request = {in.seed(), in.offset()};
  if (in.has_low()) request.low = in.low();
  if (in.has_high()) request.high = in.high();
  Tensor tensor = {
      v1::DataType_IsValid(in.dtype()) ? static_cast<DType>(in.dtype()) : DType::kUnknown,
      {in.shape().begin(), in.shape().end()}};
  CO_ASSIGN_OR_RETURN(const Execution ran,
                      co_await GenerateTensor(backend.engine.workers(), request, context, tensor));
  out.mutable_tensor()->set_dtype(in.dtype());
  *out.mutable_tensor()->mutable_shape() = in.shape();
  out.mutable_tensor()->set_data(std::move(tensor.data));
  Report(backend, "generate", 1, {ran}, out);
  co_return absl::OkStatus();
}

const ServiceRegistration kInputService("tercet.v1.InputService",
                                        {WholeMethod("DescribeFunctions", "generate",
                                                     OnDescribeFunctions),
                                         WholeMethod("GenerateInputs", "generate", OnGenerate),
                                         WholeMethod("ShrinkInput", "generate", OnShrink),
                                         WholeMethod("GenerateTensor", "generate", OnTensor)});

}  // namespace
}  // namespace tercet
