#include "server/calls/call_record.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/error_reason.h"
#include "base/status.h"
#include "engine/collections/limits.h"

namespace tercet {
namespace {

bool IsRequestId(std::string_view id) {
  return !id.empty() && id.size() <= 128 && std::ranges::all_of(id, absl::ascii_isgraph);
}

bool IsDenial(const absl::Status& status) {
  return absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status);
}
bool IsRefusal(const absl::Status& status) {
  return IsDenial(status) || absl::IsUnavailable(status) || absl::IsResourceExhausted(status);
}

}  // namespace

absl::Status CallRecord::Begin(std::string_view method, const Permission& permission,
                               const CallHeaders& headers, CallContext& context) {
  method_ = method;
  permission_ = &permission;
  arrival_ = Clock::now();
  address_ = context.caller;
  request_id_ = IsRequestId(headers.request_id) ? std::string(headers.request_id)
                                                : absl::BytesToHexString(RandomBytes(8));
  if (permission.role == Role::kAnyone) return absl::OkStatus();
  ASSIGN_OR_RETURN(caller_, access_.Identify(headers.authorization, headers.has_certificate,
                                             headers.certificate_names));
  StartTrace(headers.traceparent);
  context.tenant = caller_->tenant.get();
  context.trace = trace_;
  // A request that names a collection has its role checked later, so that the log can name that.
  if (permission.effect == Effect::kNone) RETURN_IF_ERROR(CheckRole(permission.role, method_));
  if (caller_->calls.Take()) return absl::OkStatus();
  return WithReason(
      ErrorReason::kRateLimited,
      absl::UnavailableError(Cat("the caller ", caller_->name, " may make ",
                                 caller_->calls.per_second(), " calls a second; try again later")));
}

void CallRecord::StartTrace(std::string_view traceparent) {
  parent_ = TraceParent::Parse(traceparent);
  if (spans_ == nullptr) return;
  if (!parent_ && spans_->Samples()) parent_ = {RandomBytes(16), "", true};
  if (parent_ && parent_->sampled) trace_ = std::make_shared<Trace>();
}

absl::Status CallRecord::CheckRole(Role needed, std::string_view action) const {
  const Role role = caller_->role;
  if (role >= needed) return absl::OkStatus();
  if (role == Role::kAnyone)
    return absl::PermissionDeniedError(Cat("the caller ", caller_->name, " has been removed"));
  return absl::PermissionDeniedError(Cat(action, " needs the role ", NameOf(needed),
                                         ", and the caller ", caller_->name, " has the role ",
                                         NameOf(role)));
}

// The answer is the same whether or not the collection exists.
absl::Status CallRecord::CheckRights(Effect effect, std::string_view collection) const {
  RETURN_IF_ERROR(effect != permission_->effect ? CheckRole(Role::kAdmin, "replacing a collection")
                                                : CheckRole(permission_->role, method_));
  const Tenant* const tenant = caller_->tenant.get();
  if (effect == Effect::kNone || tenant == nullptr || tenant->MayUse(collection))
    return absl::OkStatus();
  const std::string allowed = absl::StrJoin(tenant->collections(), ", ");
  return InField(absl::PermissionDeniedError(
                     Cat("the caller ", caller_->name, " may not use the collection '", collection_,
                         "'; it may use ", allowed.empty() ? "none" : allowed)),
                 "collection");
}

absl::Status CallRecord::BeginRequest(std::string_view collection, bool drops) {
  const Effect effect = drops ? Effect::kDrop : permission_->effect;
  // What is not a collection's name is the caller's text, which is never logged.
  collection_ = effect != Effect::kNone && IsCollectionName(collection) ? collection : "";
  RETURN_IF_ERROR(CheckRights(effect, collection));
  effect_ = effect;
  return absl::OkStatus();
}

absl::StatusOr<double> CallRecord::CheckMessage(const CallHeaders& headers) const {
  if (access_.Identify(headers.authorization, headers.has_certificate, headers.certificate_names)
          .value_or(nullptr) != caller_)
    return absl::UnauthenticatedError("the call's key or certificate has been revoked");
  // A request may be open across messages, as a restore is.
  if (permission_->effect != Effect::kNone && effect_ != Effect::kNone)
    RETURN_IF_ERROR(CheckRights(effect_, collection_));
  return caller_->calls.Reserve();
}

void CallRecord::EndRequest(const absl::Status& status) {
  const Effect effect = std::exchange(effect_, Effect::kNone);
  if (effect == Effect::kNone) return;
  // Only a success shows that the name is a real collection's, and so fit for a label.
  if (status.ok()) metrics_.RecordCollectionCall(collection_, effect != Effect::kRead);
  if (effect != Effect::kRead && !IsRefusal(status))
    Log(LogLevel::kInfo, effect == Effect::kDrop ? "drop" : "write", Fields(status.code()));
}

absl::Status CallRecord::Finish(absl::Status status) {
  EndRequest(status);
  if (status.ok() || permission_ == nullptr) return status;
  // Messages can quote users' input, so only those of the server's own faults are logged.
  if (absl::IsInternal(status))
    Log(LogLevel::kError, "call failed",
        Fields(status.code()).Add("error", ToStd(status.message())));
  if (IsRefusal(status) && permission_->role != Role::kAnyone) LogRefusal(status);
  // For these two a user needs the operator, and every client shows the message.
  if (absl::IsInternal(status) || absl::IsPermissionDenied(status)) {
    absl::Status longer(status.code(), Cat(status.message(), " (request ", request_id_, ")"));
    status.ForEachPayload(
        [&](absl::string_view key, const absl::Cord& value) { longer.SetPayload(key, value); });
    status = std::move(longer);
  }
  status.SetPayload(kRequestIdPayload, absl::Cord(request_id_));
  return status;
}

void CallRecord::LogRefusal(const absl::Status& status) const {
  RefusalLog& log = IsDenial(status) ? caller_->denials : caller_->overloads;
  if (!log.lines.Take()) {
    ++log.omitted;
    return;
  }
  JsonObject fields = Fields(status.code());
  fields.Add("reason", ReasonOf(status));
  if (const int64_t omitted = log.omitted.exchange(0); omitted > 0) fields.Add("omitted", omitted);
  Log(LogLevel::kInfo, "refusal", std::move(fields));
}

void CallRecord::Close(absl::StatusCode code) {
  if (permission_ == nullptr || permission_->role == Role::kAnyone) return;
  const Clock::time_point now = Clock::now();
  const double seconds = std::chrono::duration<double>(now - arrival_).count();
  metrics_.RecordRequest(method_, caller_->name, code, seconds);
  if (IsLogged(LogLevel::kDebug))
    Log(LogLevel::kDebug, "call ended", Fields(code).Add("seconds", seconds));
  if (trace_ == nullptr || !parent_) return;
  spans_->Add({*parent_, std::string(method_), request_id_, caller_->name, collection_, code,
               arrival_, now, trace_->Take()});
}

JsonObject CallRecord::Fields(absl::StatusCode code) const {
  JsonObject fields;
  fields.Add("request_id", request_id_)
      .Add("caller_name", caller_->name)
      .Add("caller", address_)
      .Add("method", method_);
  if (!collection_.empty()) fields.Add("collection", collection_);
  if (parent_) fields.Add("trace_id", absl::BytesToHexString(parent_->trace_id));
  return fields.Add("code", absl::StatusCodeToString(code));
}

}  // namespace tercet
