// What the services about vectors and collections all convert.

#ifndef TERCET_SERVER_SERVICES_VECTOR_MESSAGES_H_
#define TERCET_SERVER_SERVICES_VECTOR_MESSAGES_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "engine/collections/vector_jobs.h"
#include "server/backend.h"
#include "server/transport/wire.h"
#include "tercet/v1/embed.pb.h"
#include "tercet/v1/vectors.pb.h"

namespace tercet {

template <typename T>
std::string Packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Leaves `from` empty.
inline std::vector<std::string> TakeStrings(google::protobuf::RepeatedPtrField<std::string>& from) {
  return {std::make_move_iterator(from.begin()), std::make_move_iterator(from.end())};
}

template <typename Request>
HitLimit HitLimitOf(const Request& request) {
  return {request.k(), request.has_min_score() ? request.min_score() : HitLimit().min_score};
}

template <typename Request>
absl::StatusOr<Overflow> OverflowOf(const Request& request) {
  if (!v1::Overflow_IsValid(request.overflow())) return Invalid("overflow has an unknown value");
  return static_cast<Overflow>(std::max(request.overflow(), v1::OVERFLOW_TRUNCATE));
}

// Says where the work ran, in the response and in the metrics.
template <typename Response>
void Report(Backend& backend, std::string_view operation, size_t items, const Executions& ran,
            Response& response) {
  ToProto(ran.work, *response.mutable_execution());
  backend.metrics.RecordAlike(operation, ran.work, items);
  if constexpr (requires { response.mutable_embedding(); }) {
    if (!ran.embedding.device.empty()) ToProto(ran.embedding, *response.mutable_embedding());
  }
}

KMeansSettings SettingsOf(const v1::KMeansOptions& options);
void ToProto(NamedClustering& clusters, v1::Clustering& out);

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_VECTOR_MESSAGES_H_
