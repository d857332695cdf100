#include <string_view>
#include <utility>

#include "server/transport/job_method.h"
#include "tercet/v1/verify.pb.h"

namespace tercet {
namespace {

template <typename From, typename To>
void ReadBounds(const From& from, To& to) {
  if (from.has_rtol()) to.relative = from.rtol();
  if (from.has_atol()) to.absolute = from.atol();
  if (from.has_max_ulps()) to.ulps = from.max_ulps();
}

absl::StatusOr<RuleOptions> ReadRule(const v1::VerifyOptions& options) {
  if (!v1::Preset_IsValid(options.preset()))
    return Invalid("options.preset: ", options.preset(), " is not a preset");
  RuleOptions rule = {.check_key_order = options.check_key_order(),
                      .python_values = options.python_values(),
                      .tolerant_integers = options.tolerant_integers()};
  for (const v1::PathTolerance& tolerance : options.tolerances()) {
    ASSIGN_OR_RETURN(PathPattern pattern,
                     Annotate(PathPattern::Parse(tolerance.path()), "options.tolerances"));
    ReadBounds(tolerance, rule.tolerances.emplace_back(PathTolerance{std::move(pattern)}));
  }
  if (options.preset() != v1::PRESET_UNSPECIFIED)
    rule.preset = static_cast<Preset>(options.preset());
  ReadBounds(options, rule);
  if (options.has_nan_equal()) rule.nan_equal = options.nan_equal();
  if (options.has_signed_zeros_equal()) rule.signed_zeros_equal = options.signed_zeros_equal();
  if (options.has_check_types()) rule.check_types = options.check_types();
  return rule;
}

Output TakeOutput(v1::Output& output) {
  if (output.has_json()) return std::move(*output.mutable_json());
  if (!output.has_tensor()) return {};
  v1::Tensor& tensor = *output.mutable_tensor();
  return Tensor{
      v1::DataType_IsValid(tensor.dtype()) ? static_cast<DType>(tensor.dtype()) : DType::kUnknown,
      {tensor.shape().begin(), tensor.shape().end()},
      std::move(*tensor.mutable_data())};
}

void ToProto(const Rule& rule, v1::Rule& out) {
  out.set_preset(static_cast<v1::Preset>(rule.preset));
  out.set_rtol(rule.tolerance.relative);
  out.set_atol(rule.tolerance.absolute);
  out.set_max_ulps(static_cast<int64_t>(rule.tolerance.ulps));
  out.set_nan_equal(rule.tolerance.nan_equal);
  out.set_signed_zeros_equal(rule.tolerance.signed_zeros_equal);
  out.set_check_types(rule.check_types);
}

void ToProto(const Mismatch& mismatch, v1::Mismatch& out) {
  out.set_place(mismatch.place);
  out.set_expected(mismatch.expected);
  out.set_actual(mismatch.actual);
  out.set_reason(mismatch.reason);
  out.set_key_order_differs(mismatch.reason == kKeyOrderDiffers);
  if (!mismatch.errors) return;
  out.set_absolute_error(mismatch.errors->absolute);
  out.set_relative_error(mismatch.errors->relative);
  out.set_ulp_error(mismatch.errors->ulps);
}

struct VerifyRpc {
  using Options = v1::VerifyOptions;
  using Item = v1::VerifyCase;
  using Reply = v1::VerifyResult;
  using Value = Comparison;
  static constexpr std::string_view kOperation = "verify";
  static constexpr std::string_view kField = "cases";
  static constexpr int kMaxItems = 100'000;

  static auto* Items(auto& request) { return request.mutable_cases(); }

  // Tensors are compared in place, and JSON is read a case at a time.
  static size_t WorkBytes(const Options& /*options*/, const auto& cases) {
    size_t largest = 0;
    for (const Item& pair : cases)
      largest = std::max(largest, pair.expected().json().size() + pair.actual().json().size());
    return 4 * largest + size_t{1024} * cases.size();
  }

  static Async<Results<Value>> Run(Engine& engine, const Options& options,
                                   google::protobuf::RepeatedPtrField<Item>& items,
                                   CallContext& context) {
    absl::StatusOr<RuleOptions> rule = ReadRule(options);
    if (!rule.ok()) co_return rule.status();
    VerifyRequest request = {{}, *std::move(rule)};
    request.cases.reserve(items.size());
    for (Item& pair : items)
      request.cases.push_back(
          {TakeOutput(*pair.mutable_expected()), TakeOutput(*pair.mutable_actual()), pair.name()});
    co_return co_await engine.Verify(request, context);
  }

  static void ToReply(Value& value, Reply& reply) {
    reply.set_verdict(value.mismatches == 0 ? v1::VERDICT_SAME : v1::VERDICT_DIFFERS);
    ToProto(value.rule, *reply.mutable_rule());
    reply.set_compared_count(static_cast<int64_t>(value.compared));
    reply.set_mismatch_count(static_cast<int64_t>(value.mismatches));
    reply.set_tolerated_count(static_cast<int64_t>(value.tolerated));
    reply.set_tolerable(value.tolerable);
    reply.mutable_used_tolerances()->Add(value.used_tolerances.begin(),
                                         value.used_tolerances.end());
    if (value.first) ToProto(*value.first, *reply.mutable_first_mismatch());
    if (value.worst_absolute) ToProto(*value.worst_absolute, *reply.mutable_worst_absolute());
    if (value.worst_relative) ToProto(*value.worst_relative, *reply.mutable_worst_relative());
    if (value.worst_ulps) ToProto(*value.worst_ulps, *reply.mutable_worst_ulps());
  }
};

const ServiceRegistration kVerifyService(
    "tercet.v1.VerifyService",
    {JobMethod<VerifyRpc, v1::VerifyRequest, v1::StreamVerifyRequest>("Verify")});

}  // namespace
}  // namespace tercet
