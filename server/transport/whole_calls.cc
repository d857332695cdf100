#include "server/transport/whole_calls.h"

#include <memory>
#include <string>
#include <utility>

#include "base/error_reason.h"
#include "proto/fragments.h"
#include "server/transport/unpack.h"
#include "server/transport/wire.h"

namespace tercet {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;

// The collection or the model of a request, which helps to predict its cost.
std::string SubjectOf(const Message& request) {
  for (const char* name : {"collection", "model"}) {
    if (const auto* field = request.GetDescriptor()->FindFieldByName(name);
        field != nullptr && field->type() == google::protobuf::FieldDescriptor::TYPE_STRING) {
      std::string scratch;
      return request.GetReflection()->GetStringReference(request, field, &scratch).substr(0, 1024);
    }
  }
  return "";
}

class WholeCall {
 public:
  WholeCall(Rpc& rpc, const WholeHandler& handler)
      : rpc_(rpc), handler_(handler), memory_(rpc.memory()) {}

  Async<absl::Status> ServeUnary() {
    CO_RETURN_IF_ERROR(co_await rpc_.ReadRequest(buffer_));
    CO_ASSIGN_OR_RETURN(request_, TakeMessage(1));
    if (IsSet(*request_, "continued")) co_return Invalid("`continued` is only for streams");
    CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> response, co_await Answer());
    // Writing it makes a copy. A small one may acknowledge a write, and so must not fail.
    if (response_bytes_ > kStreamMessageBytes) {
      CO_RETURN_IF_ERROR(rpc_.context().CheckWanted(Clock::now()));
      CO_RETURN_IF_ERROR(memory_.Grow(response_bytes_));
    }
    CO_RETURN_IF_ERROR(Annotate(WriteMessage(*response, rpc_.reply()), "the response"));
    response.reset();
    memory_.Force(rpc_.reply().Length());
    co_return absl::OkStatus();
  }

  Async<absl::Status> ServeStream() {
    while (true) {
      memory_.Force(0);
      CO_RETURN_IF_ERROR(co_await ReadFragments());
      if (request_ == nullptr) co_return absl::OkStatus();
      CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> response, co_await Answer());
      std::vector<Fragment> fragments = Fragments(std::move(response), response_bytes_);
      for (Fragment& fragment : fragments) {
        CO_RETURN_IF_ERROR(
            Annotate(WriteMessage(*std::exchange(fragment, nullptr)(), buffer_), "the response"));
        const bool written = co_await rpc_.Write(buffer_);
        if (!written) co_return absl::CancelledError("the client went away");
      }
    }
  }

 private:
  absl::StatusOr<std::unique_ptr<Message>> TakeMessage(size_t copies) {
    std::unique_ptr<Message> message(handler_.request->New());
    ASSIGN_OR_RETURN(const size_t bytes, ChargeAndParse(rpc_, buffer_, *message, copies));
    request_bytes_ += bytes;
    return message;
  }

  // Joins the next request. At the stream's end, that stays null.
  Async<absl::Status> ReadFragments() {
    const size_t limit = rpc_.backend().limits.item_bytes;
    for (size_t count = 1; request_ == nullptr || IsSet(*request_, "continued"); ++count) {
      const bool arrived = co_await rpc_.Read(buffer_);
      if (!arrived && request_ == nullptr) co_return absl::OkStatus();
      if (!arrived) co_return Invalid("the stream ended in a request that has `continued` set");
      CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> part, TakeMessage(2));  // Joining copies it.
      if (request_bytes_ + 256 * count > limit) {
        co_return WithReason(ErrorReason::kItemTooLarge,
                             absl::ResourceExhaustedError(Cat(
                                 "the request is larger than --max-item-bytes, which is ", limit)));
      }
      if (request_ == nullptr) {
        request_ = std::move(part);
      } else {
        Join(*part, *request_);
      }
    }
    memory_.Force(memory_.bytes() / 2);
    co_return absl::OkStatus();
  }

  // Admits the request, runs it, and frees it. The call's account then holds just the response.
  Async<absl::StatusOr<std::unique_ptr<Message>>> Answer() {
    const std::unique_ptr<Message> request = std::move(request_);
    const std::string subject = SubjectOf(*request);
    CO_RETURN_IF_ERROR(rpc_.record().BeginRequest(subject));
    const Admission::Demand demand = {BaseName(rpc_.method()), subject, handler_.queue,
                                      std::exchange(request_bytes_, 0)};
    CallContext context = rpc_.context();
    context.memory = &memory_;
    context.require_real_gpu = IsSet(*request, "require_real_gpu");
    CO_ASSIGN_OR_RETURN(const auto ticket,
                        rpc_.backend().engine.admission().Admit(demand, context));
    std::unique_ptr<Message> response(handler_.response->New());
    CO_RETURN_IF_ERROR(co_await handler_.run(rpc_.backend(), *request, *response, context));
    ticket->MarkSucceeded();
    rpc_.record().EndRequest(absl::OkStatus());
    response_bytes_ = response->ByteSizeLong();
    // Many small fields take several times their bytes. Measuring that is too slow for small
    // replies.
    memory_.Force(response_bytes_ > kStreamMessageBytes ? response->SpaceUsedLong()
                                                        : response_bytes_);
    co_return response;
  }

  Rpc& rpc_;
  const WholeHandler& handler_;
  MemoryAccount& memory_;
  ByteBuffer buffer_;
  std::unique_ptr<Message> request_;
  size_t request_bytes_ = 0;
  size_t response_bytes_ = 0;
};

Async<absl::Status> ServeWhole(const WholeHandler& handler, bool stream, Rpc& rpc) {
  WholeCall call(rpc, handler);
  Async<absl::Status> work = stream ? call.ServeStream() : call.ServeUnary();
  co_return co_await work;
}

}  // namespace

absl::StatusOr<size_t> ChargeAndParse(Rpc& rpc, ByteBuffer& bytes, Message& message,
                                      size_t copies) {
  RETURN_IF_ERROR(Unpack(bytes, rpc.backend().limits.message_bytes));
  ASSIGN_OR_RETURN(const Footprint footprint, Measure(bytes, *message.GetDescriptor()));
  RETURN_IF_ERROR(rpc.memory().Grow(copies * footprint.bytes));
  const size_t size = bytes.Length();
  RETURN_IF_ERROR(ReadMessage(bytes, message));
  return size;
}

Method WholeMethod(std::string_view name, const WholeHandler& handler) {
  return {name, std::bind_front(ServeWhole, handler, false),
          std::bind_front(ServeWhole, handler, true)};
}

}  // namespace tercet
