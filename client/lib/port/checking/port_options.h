// Which port to run, and how closely it must agree with the reference.

#ifndef TERCET_CLIENT_LIB_PORT_CHECKING_PORT_OPTIONS_H_
#define TERCET_CLIENT_LIB_PORT_CHECKING_PORT_OPTIONS_H_

#include <string>

#include "tercet/v1/verify.pb.h"

namespace tercet::port {

struct PortOptions {
  std::string command;  // For the shell.
  v1::VerifyOptions rule;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_CHECKING_PORT_OPTIONS_H_
