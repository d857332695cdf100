// A function, method or sequence of calls of the reference, with all that its cases are made from.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_DRIVEN_FUNCTION_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_DRIVEN_FUNCTION_H_

#include <memory>
#include <string>
#include <vector>

#include "tercet/v1/inputs.pb.h"

namespace tercet::port {

struct DrivenFunction {
  const std::string& name() const { return description.name(); }
  bool skipped() const { return !description.skip_reason().empty(); }

  v1::ReferenceFunction description;
  // What the server makes its inputs from, and the function's name there.
  std::shared_ptr<const v1::ReferenceModule> module;
  std::string name_in_module;
  // Whether the server can drive it from the source alone.
  bool readable = false;
  // How the runner calls it, as JSON. Empty unless its types come from the interpreter.
  std::string plan;
  std::vector<std::string> examples;  // Cases. Some may not fit its types.
  std::vector<std::string> texts;     // The strings of its doctests.
  std::vector<std::string> notes;     // Such as how the port's signature differs.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_DRIVEN_FUNCTION_H_
