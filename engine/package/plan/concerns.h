// What a porter is told of each blocker and hazard.

#ifndef TERCET_ENGINE_PACKAGE_PLAN_CONCERNS_H_
#define TERCET_ENGINE_PACKAGE_PLAN_CONCERNS_H_

#include "engine/python/flow/flow.h"

namespace tercet::package {

struct ConcernText {
  const char* name;
  const char* advice;
};

// In the order of Concern.
inline constexpr ConcernText kConcernTexts[python::flow::kConcerns] = {
    {"eval",
     "Rust cannot run Python source, so parse the text yourself or keep this part in Python."},
    {"dynamic_import",
     "List the modules that can be meant, and choose among them with a match or a table."},
    {"computed_attribute",
     "List the names that can occur, and use a match or a map in their place."},
    {"introspection",
     "Rust has no frames or namespaces to look into, so pass what is needed as arguments."},
    {"metaclass", "Write out what the metaclass does to each class, by hand or with a macro."},
    {"monkey_patch",
     "Rust cannot replace another module's or class's members, so pass the behaviour in as a "
     "closure or a trait."},
    {"native_extension",
     "Find a crate that does this, or call the compiled library through its C interface."},
    {"files", "WASM has no files without WASI, so take and return bytes instead."},
    {"sockets", "WASM has no sockets, so let the host make the connection."},
    {"threads", "WASM usually has one thread, so do this work in turn or let the host split it."},
    {"processes", "WASM cannot start or signal processes, so leave this to the host."},
    {"unbounded_integer",
     "Python's integers never overflow, so use checked arithmetic or a big integer."},
    {"floor_division",
     "Python rounds toward minus infinity and Rust toward zero, so mind negative operands."},
    {"string_index",
     "Python counts characters and Rust counts bytes, so index through chars() unless the text is "
     "ASCII."},
    {"dict_order",
     "A dict keeps the order of insertion and a HashMap does not, so use an IndexMap if the order "
     "shows."},
    {"regex",
     "The regex crate has no look-around or back-references, so rewrite the pattern or use "
     "fancy-regex."},
};

constexpr bool IsBlocker(python::flow::Concern concern) {
  return concern < python::flow::Concern::kUnboundedInteger;
}

// Whether it blocks only a port to WASM.
constexpr bool NeedsSystem(python::flow::Concern concern) {
  return concern >= python::flow::Concern::kFiles && IsBlocker(concern);
}

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_PLAN_CONCERNS_H_
