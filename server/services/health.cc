#include "server/services/health.h"

#include <utility>

#include "base/status.h"
#include "grpc/health/v1/health.pb.h"
#include "server/transport/unpack.h"
#include "server/transport/wire.h"

namespace tercet {
namespace {

using HealthResponse = grpc::health::v1::HealthCheckResponse;

constexpr size_t kMaxRequestBytes = 4096;

absl::Status WriteAnswer(int status, grpc::ByteBuffer& bytes) {
  HealthResponse response;
  response.set_status(static_cast<HealthResponse::ServingStatus>(status));
  return WriteMessage(response, bytes);
}

}  // namespace

// Deletes itself when gRPC is done with it.
class Health::Watcher : public StreamReactor {
 public:
  Watcher(Health& health, size_t most) : health_(health) {
    const std::lock_guard lock(health_.mutex_);
    if (health_.watchers_.size() >= most) {
      End(absl::UnavailableError(Cat("--max-open-calls is ", most, ", and that many watch")));
      return;
    }
    health_.watchers_.insert(this);
    StartRead(&buffer_);
  }

  // Needs the mutex.
  void Step() {
    if (busy_ || ended_) return;
    if (health_.shut_down_ && status_ == HealthResponse::SERVING)
      status_ = HealthResponse::NOT_SERVING;
    if (std::exchange(sent_, status_) != status_ && WriteAnswer(status_, buffer_).ok()) {
      busy_ = true;
      StartWrite(&buffer_);
    } else if (health_.shut_down_) {
      End(absl::UnavailableError("the server is shutting down"));
    }
  }

 private:
  void End(const absl::Status& status) {
    if (!std::exchange(ended_, true)) Finish(ToGrpc(status));
  }

  void OnReadDone(bool /*ok*/) override {
    const absl::StatusOr<int> status = health_.Answer(buffer_);
    const std::lock_guard lock(health_.mutex_);
    if (!status.ok()) return End(status.status());
    status_ = *status;
    OnWriteDone(true);
  }
  void OnWriteDone(bool ok) override {
    const std::lock_guard lock(health_.mutex_);
    busy_ = false;
    ok ? Step() : End(absl::CancelledError());
  }
  void OnCancel() override {
    const std::lock_guard lock(health_.mutex_);
    End(absl::CancelledError());
  }
  void OnDone() override {
    {
      const std::lock_guard lock(health_.mutex_);
      health_.watchers_.erase(this);
    }
    delete this;
  }

  Health& health_;
  grpc::ByteBuffer buffer_;
  int status_ = HealthResponse::UNKNOWN;
  int sent_ = HealthResponse::UNKNOWN;
  bool busy_ = true;
  bool ended_ = false;
};

absl::StatusOr<int> Health::Answer(grpc::ByteBuffer& request) const {
  grpc::health::v1::HealthCheckRequest asked;
  RETURN_IF_ERROR(Unpack(request, kMaxRequestBytes));
  RETURN_IF_ERROR(ReadMessage(request, asked));
  const auto found = serving_.find(asked.service());
  if (found == serving_.end()) return HealthResponse::SERVICE_UNKNOWN;
  return found->second && !shut_down_ ? HealthResponse::SERVING : HealthResponse::NOT_SERVING;
}

std::unique_ptr<grpc::Service> Health::NewService(Backend& backend) {
  const auto check = [this](const Arrival& call, grpc::ByteBuffer& in, grpc::ByteBuffer& out) {
    absl::StatusOr<int> status = Answer(in);
    if (status.ok() && *status == HealthResponse::SERVICE_UNKNOWN)
      status = absl::NotFoundError("the server has no such service");
    grpc::ServerUnaryReactor* const reactor = call.context.DefaultReactor();
    reactor->Finish(ToGrpc(status.ok() ? WriteAnswer(*status, out) : status.status()));
    return reactor;
  };
  const auto watch = [this](const Arrival& call) {
    return new Watcher(*this, call.backend.limits.open_calls);
  };
  return tercet::NewService(backend, HealthResponse::descriptor()->file()->service(0)->full_name(),
                            {{"Check", check, nullptr}, {"Watch", nullptr, watch}});
}

void Health::Shutdown() {
  const std::lock_guard lock(mutex_);
  shut_down_ = true;
  for (Watcher* watcher : watchers_) watcher->Step();
}

}  // namespace tercet
