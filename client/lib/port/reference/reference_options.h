// Which Python functions to run, and on which inputs.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_OPTIONS_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_OPTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tercet::port {

struct ReferenceOptions {
  std::string path;    // The Python file.
  std::string config;  // By default NAME.tercet.toml, if there is one beside NAME.py.
  std::string python = "python3";
  std::vector<std::string> functions;  // By default, all the public ones.
  int64_t cases = 2000;                // For each function.
  uint64_t seed = 0;
  int int_bits = 0;  // The width of integers that have no bound. 0 leaves it to the config.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_OPTIONS_H_
