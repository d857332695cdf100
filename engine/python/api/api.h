// What one module defines and imports, read from its tree. tercet/v1/python_api.proto
// describes each field, and has the enums' values.

#ifndef TERCET_ENGINE_PYTHON_API_API_H_
#define TERCET_ENGINE_PYTHON_API_API_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/python/parse/line_table.h"
#include "engine/python/parse/syntax.h"

namespace tercet::python {

struct Parameter {
  enum Kind : uint8_t {
    kPositionalOnly = 1,
    kPositionalOrKeyword,
    kVarPositional,
    kKeywordOnly,
    kVarKeyword
  };
  Kind kind;
  std::string name;
  std::string annotation;
  std::string default_value;
};

struct Signature {
  std::vector<Parameter> parameters;
  std::string returns;
  std::vector<std::string> type_parameters;
};

// The label of a name that an import does not have.
inline constexpr char kTypeChecking[] = "type_checking";

struct Definition {
  enum Kind : uint8_t {
    kClass = 1,
    kFunction,
    kProperty,
    kVariable,
    kConstant,
    kTypeAlias,
    kImport
  };
  Kind kind;
  std::string name;
  std::string scope;
  int line;
  int end_line;
  std::optional<std::string> docstring;
  std::vector<std::string> decorators;
  std::optional<Signature> signature;
  std::vector<Signature> overloads;
  std::vector<std::string> bases;
  std::vector<std::string> type_parameters;
  std::string annotation;
  std::string value;
  std::vector<std::string> labels;
};

struct Import {
  std::string module;
  std::string name;
  int line;
  bool type_checking;
  bool deferred;
};

struct ExportStep {
  enum Action : uint8_t { kClear = 1, kAdd, kRemove, kAddFrom, kAddImported, kUnknown };
  Action action;
  std::string value;
};

struct ModuleApi {
  std::optional<std::string> docstring;
  std::vector<Definition> definitions;
  std::vector<Import> imports;
  std::vector<ExportStep> exports;
};

// `version` is the minor version of Python 3.
ModuleApi ExtractApi(const Syntax& syntax, const LineTable& lines, int version);

}  // namespace tercet::python

#endif  // TERCET_ENGINE_PYTHON_API_API_H_
