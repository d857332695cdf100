// Serves a job whose items fail alone, in its unary and streaming forms.

#ifndef TERCET_SERVER_RPC_JOB_METHOD_H_
#define TERCET_SERVER_RPC_JOB_METHOD_H_

#include <string_view>

#include "server/rpc/service.h"
#include "server/rpc/stream_call.h"
#include "server/rpc/unary_call.h"

namespace tercet {

template <typename Job, typename Request, typename StreamRequest>
Method JobMethod(std::string_view name) {
  return {name, UnaryCall<Job, Request>::Start, StreamCall<Job, StreamRequest>::Start};
}

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_JOB_METHOD_H_
