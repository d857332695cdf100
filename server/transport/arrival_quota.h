// Bounds the messages that are still arriving, which gRPC holds before any call is charged for
// them.

#ifndef TERCET_SERVER_TRANSPORT_ARRIVAL_QUOTA_H_
#define TERCET_SERVER_TRANSPORT_ARRIVAL_QUOTA_H_

#include <grpcpp/resource_quota.h>

#include <algorithm>
#include <cstddef>

namespace tercet {

// Past its quota, gRPC resets streams until their messages fit. Thread-safe.
class ArrivalQuota {
 public:
  ArrivalQuota(size_t budget, size_t message_bytes)
      : least_(std::max(budget / 4, message_bytes + message_bytes / 2)),
        most_(std::max(budget / 4, 5 * message_bytes)) {
    Fit(0);
  }

  // A quarter of a small budget is too little for a few large messages. So the quota starts higher,
  // and gives way as calls take their memory.
  void Fit(size_t in_use) { quota_.Resize(most_ - std::min(in_use, most_ - least_)); }

  const grpc::ResourceQuota& quota() const { return quota_; }

 private:
  const size_t least_;
  const size_t most_;
  grpc::ResourceQuota quota_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_ARRIVAL_QUOTA_H_
