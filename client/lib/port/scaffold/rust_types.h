// Gives each of a reference's types a Rust one, and collects the classes that must be defined.

#ifndef TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_TYPES_H_
#define TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_TYPES_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/json.h"
#include "tercet/v1/inputs.pb.h"

namespace tercet::port {

// A call of one of a class's functions, whose arguments are the members of a JSON object.
struct RustCall {
  std::string function;
  std::vector<std::string> parameters;  // Such as "count: i64".
  std::vector<std::string> arguments;   // Expressions that read them from `value`.
  std::string access;                   // As in a plan, for a call on an object.
};

struct RustClass {
  enum Kind : uint8_t { kOpaque, kEnum, kStruct, kTuple };

  std::string name;
  Kind kind = kOpaque;
  // Each field and its type, or each variant of an enum and "".
  std::vector<std::pair<std::string, std::string>> members;
  // The next two are set for an opaque class, whose fields are the porter's to choose.
  std::map<std::string, RustCall> constructors;  // By the "$class" of an object that it makes.
  std::string observed;                          // As in tercet_runner/encoding.py.
  std::map<std::string, RustCall> steps;         // By Python's name.
  std::map<std::string, std::string> methods;    // The signatures, by their names.
};

class RustTypes {
 public:
  explicit RustTypes(std::string module) : module_(std::move(module)) {}

  // Indices are then those of this function's types. Both must outlive their use.
  void Use(const v1::ReferenceFunction& function, const Json& plan) {
    types_ = &function.types();
    plan_ = &plan;
  }

  // `stored_inline` is set for a field of a struct, and not for an element of a collection, which
  // is on the heap.
  std::string NameOf(int index, bool stored_inline = false);
  // `builder` is as in tercet_runner/descriptions.py.
  RustClass& ClassOf(const Json& builder);
  // Adds the calls that a list of steps may make.
  void AddSteps(int list, RustClass& owner);

  // By their whole names in Python.
  std::map<std::string, RustClass>& classes() { return classes_; }

 private:
  const v1::ValueType& TypeAt(int index) const { return (*types_)[index]; }
  const Json& BuilderOf(const v1::ValueType& type) const;
  RustClass& ClassOf(const v1::ValueType& type);
  RustClass& ClassNamed(const std::string& module, const std::string& name);
  // The members of a union and of the unions in it, or else the type itself.
  std::vector<int> Alternatives(int index) const;
  bool MayBeAbsent(int index) const;
  RustCall CallOf(const v1::ValueType& record, std::string function);

  std::string NameByKind(int index, bool stored_inline);
  std::string ChoiceName(const v1::ValueType& type);
  std::string UnionName(int index, bool stored_inline);
  std::string ObjectName(const v1::ValueType& type);
  std::string StructName(const v1::ValueType& type, bool stored_inline);

  const std::string module_;
  const google::protobuf::RepeatedPtrField<v1::ValueType>* types_ = nullptr;
  const Json* plan_ = nullptr;
  std::map<std::string, RustClass> classes_;
  std::vector<int> enclosing_;                // The types being named, from the outermost in.
  std::vector<const RustClass*> unfinished_;  // The structs whose fields are being named.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_SCAFFOLD_RUST_TYPES_H_
