// Changes a protobuf message through its descriptor, so that it stays well-formed.

#ifndef TERCET_TESTS_FUZZ_MUTATE_MESSAGE_H_
#define TERCET_TESTS_FUZZ_MUTATE_MESSAGE_H_

#include <google/protobuf/message.h>

#include "tests/fuzz/fuzz.h"

namespace tercet::fuzz {

// Sets, clears or repeats one field, at any depth.
void MutateMessage(google::protobuf::Message& message, Random& random);

}  // namespace tercet::fuzz

#endif  // TERCET_TESTS_FUZZ_MUTATE_MESSAGE_H_
