// What the functions of the C interface share.

#ifndef TERCET_CLIENT_C_GUARD_H_
#define TERCET_CLIENT_C_GUARD_H_

#include <algorithm>
#include <memory>
#include <string>

#include "base/error_reason.h"
#include "base/status.h"
#include "client/c/tercet.h"
#include "client/cpp/client.h"
#include "proto/status_json.h"

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct tercet_client {
  std::unique_ptr<tercet::Client> client;
};
struct tercet_error {
  absl::StatusCode code;
  std::string message;
  std::string reason;
};
// NOLINTEND(readability-identifier-naming)

namespace tercet {

inline tercet_error out_of_memory = {absl::StatusCode::kResourceExhausted, "out of memory"};

// Runs `body`, and gives its result to `out` or returns its error. No exception may reach C.
template <typename Out, typename Body>
tercet_error* Guard(Out** out, const Body& body) noexcept {
  try {
    if (out != nullptr) *out = nullptr;
    auto result = out != nullptr ? body() : Invalid("the place for the result is NULL");
    if (!result.ok())
      return new tercet_error{result.status().code(), std::string(result.status().message()),
                              ReasonOf(result.status())};
    *out = result->release();
    return nullptr;
  } catch (...) {
    return &out_of_memory;
  }
}

inline absl::Status CheckGiven(std::initializer_list<const void*> pointers) {
  return std::ranges::count(pointers, nullptr) == 0 ? absl::OkStatus()
                                                    : Invalid("an argument is NULL");
}

// Points a result's two strings at where it ran. `ran` and `label` must last as long as the result.
inline void Describe(const v1::Execution& ran, std::string& label, const char*& device,
                     const char*& implementation) {
  device = ran.device().c_str();
  implementation = (label = EnumLabel(ran.implementation())).c_str();
}

// As text that tercet_text_free frees.
absl::StatusOr<std::unique_ptr<char[]>> ToJsonText(const google::protobuf::Message& message);

}  // namespace tercet

#endif  // TERCET_CLIENT_C_GUARD_H_
