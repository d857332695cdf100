// How values move through one module, as a list of small operations on numbered variables. It keeps
// only what tells who calls whom, and says nothing of order. engine/package/calls/ solves it.

#ifndef TERCET_ENGINE_PYTHON_FLOW_FLOW_H_
#define TERCET_ENGINE_PYTHON_FLOW_FLOW_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "engine/python/api/api.h"
#include "engine/python/parse/line_table.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python::flow {

// A variable stands for a set of values. The first few are the same in every module.
using Var = uint32_t;
inline constexpr Var kNothing = 0;
inline constexpr Var kForeign = 1;  // Something from outside the package.
inline constexpr Var kString = 2;
inline constexpr Var kInteger = 3;
inline constexpr Var kFancyRegex = 4;  // A pattern that needs backtracking.
inline constexpr Var kFixedVars = 5;

// An index into Flow::names. The first name is "".
using Name = uint32_t;

// What makes a port hard. Blockers come first, and hazards start at kUnboundedInteger.
enum class Concern : uint8_t {
  kEval,
  kDynamicImport,
  kComputedAttribute,
  kIntrospection,
  kMetaclass,
  kMonkeyPatch,
  kNativeExtension,
  kFiles,
  kSockets,
  kThreads,
  kProcesses,
  kUnboundedInteger,
  kFloorDivision,
  kStringIndex,
  kDictOrder,
  kRegex,
};
inline constexpr int kConcerns = static_cast<int>(Concern::kRegex) + 1;

struct Remark {
  Concern concern;
  uint32_t scope;
  int line;
};

struct Op {
  enum Kind : uint8_t {
    kCopy,        // to = from
    kDefine,      // to = the function or class whose scope is `index`
    kImport,      // to = the module `name`
    kImportStar,  // from `name` import *
    kFromStar,    // to = what star imports bind to `name`
    kSuper,       // to = super(), in the class whose scope is `index`
    kNewList,     // to = a new container
    kNewDict,
    // The rest run once for each value of `from`.
    kGetAttr,      // to = from.name
    kGetPrefixed,  // to = each method of `from` whose name starts with `name`
    kSetAttr,      // from.name = other
    kCall,         // to = from(arguments), where `from` may be other.name
    kInspect,      // The same, but no outside function would call its arguments.
    kCallBack,     // The same, but only if `from` is one of the package's functions or classes.
    kSpecial,      // to = type(from).name(from, arguments), if there is such a method
    kLoad,         // to = from[name], or any item if `name` is empty
    kSubscript,    // The same, as the source spelled it
    kStore,        // from[name] = other
    kStoreKey,     // `other` is a key of `from`
    kItems,        // to = what a loop over `from` gives
    kLoop,         // The same, where the order may matter
    kModulo,       // from % something, which is looked at once all is known
    kInstanceOf,   // to = an instance of the class `from`, or of a subclass
    kClassOf,      // to = type(from)
    kOnlyClasses,  // to = from, if it is a class
    kWrapper,      // to = from, unless it is a definition with decorators. It wraps `other`.
    kGetter,       // to = property(from)
    kSetter,       // to = property(None, from)
  };

  Kind kind;
  uint32_t scope;
  int line;
  Var to = kNothing;
  Var from = kNothing;
  Var other = kNothing;
  Name name = 0;
  uint32_t index = 0;  // Of a scope, or of the first of its arguments.
  uint32_t argument_count = 0;
};

struct Argument {
  Var value;
  Name keyword = 0;
};

struct Scope {
  enum Kind : uint8_t { kModule, kClass, kFunction, kLambda };
  struct Input {
    Parameter::Kind kind;
    Name name;
    Var var;
    bool takes_arguments;   // False where the source already says all, as of `self` or an `int`.
    bool returned = false;  // It is left out of `result`, so that each call gets only its own back.
  };

  Kind kind;
  uint32_t parent;
  Name name;
  int line;  // Of its first decorator, if it has one.
  int end_line;
  int branches = 0;
  bool decorated = false;
  bool is_static = false;
  bool is_class_method = false;
  bool is_protocol = false;
  Name opaque_parameter = 0;  // A required one that is annotated as a file, a socket or the like.
  std::vector<Input> inputs;
  Var result = kNothing;
  std::vector<std::pair<Name, Var>> members;  // Of a module or a class.
  std::vector<Var> bases;
};

struct Flow {
  std::vector<std::string> names;
  Var variables = kFixedVars;
  std::vector<Scope> scopes;  // The module's is first, and each follows its parent.
  std::vector<Op> ops;
  std::vector<Argument> arguments;
  std::vector<Remark> remarks;
  int too_deep_line = 0;  // Of the first expression that nests too deep to be read whole.
};

inline constexpr int kMaxExpressionDepth = 250;

// `version` is the minor version of Python 3.
Flow ReadFlow(const Syntax& syntax, const LineTable& lines, int version);

}  // namespace tercet::python::flow

#endif  // TERCET_ENGINE_PYTHON_FLOW_FLOW_H_
