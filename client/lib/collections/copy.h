// Copies collections from one server to another.

#ifndef TERCET_CLIENT_LIB_COLLECTIONS_COPY_H_
#define TERCET_CLIENT_LIB_COLLECTIONS_COPY_H_

#include <cstdint>
#include <functional>
#include <span>

#include "absl/status/status.h"
#include "client/cpp/client.h"

namespace tercet::collections {

// Fails if `to` already has a collection with the name of one of these.
absl::Status CheckNamesAreFree(std::span<const v1::Collection> collections, Client& to);

// Fails if the collection changes meanwhile. After a failure, the partial copy is dropped.
// `on_progress` gets the number of items read so far.
absl::Status Copy(const v1::Collection& collection, Client& from, Client& to,
                  const std::function<void(int64_t)>& on_progress);

}  // namespace tercet::collections

#endif  // TERCET_CLIENT_LIB_COLLECTIONS_COPY_H_
