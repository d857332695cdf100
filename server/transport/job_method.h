// Serves a job whose items fail alone, in its unary and streaming forms.

#ifndef TERCET_SERVER_TRANSPORT_JOB_METHOD_H_
#define TERCET_SERVER_TRANSPORT_JOB_METHOD_H_

#include <string_view>

#include "server/transport/service.h"
#include "server/transport/stream_call.h"
#include "server/transport/unary_call.h"

namespace tercet {

template <typename Job, typename Request, typename StreamRequest>
Method JobMethod(std::string_view name) {
  return {name, UnaryCall<Job, Request>::Start, StreamCall<Job, StreamRequest>::Start};
}

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_JOB_METHOD_H_
