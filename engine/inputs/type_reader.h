// Turns annotations into types. An error says what cannot be generated.

#ifndef TERCET_ENGINE_INPUTS_TYPE_READER_H_
#define TERCET_ENGINE_INPUTS_TYPE_READER_H_

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/inputs/module.h"
#include "engine/inputs/value.h"

namespace tercet::inputs {

// Types point at each other, so they never move.
using TypeTable = std::deque<Type>;

class TypeReader {
 public:
  // `base_bounds` applies to every number and string that is read. Its lengths are ignored.
  TypeReader(Module& module, TypeTable& table, Bounds base_bounds);

  // Binds the type parameters, such as `[T]`, of a def, a class or an alias.
  absl::Status BindVariables(Expr definition);
  absl::StatusOr<const Type*> Read(Expr annotation);
  // The type that a default value suggests, for a parameter with no annotation.
  absl::StatusOr<const Type*> Infer(Expr value);

  // `type`, or each of its alternatives, within `bounds`.
  const Type* Narrowed(const Type* type, const Bounds& bounds);
  Type& Add(Kind kind, std::vector<const Type*> items = {}, std::string_view builtin = "");
  const Type* Choice(std::vector<std::string> choices, std::string_view class_name = "");

  // A default value as JSON, or nullopt unless it is plain data.
  std::optional<std::string> JsonOf(Expr value, int depth = 0);

 private:
  using Types = std::vector<const Type*>;
  struct Fields;

  // Counts a step against a limit, which bounds the time for types that double at each level.
  absl::Status TakeStep();
  absl::StatusOr<const Type*> ReadNested(Expr annotation);
  absl::StatusOr<Types> ReadAll(std::span<const Expr> annotations);
  absl::StatusOr<const Type*> ReadExternal(Expr whole, std::string_view name,
                                           std::span<const Expr> arguments);
  absl::StatusOr<const Type*> ReadContainer(Expr whole, std::string_view name,
                                            std::span<const Expr> arguments);
  absl::StatusOr<const Type*> ReadLiteral(std::span<const Expr> arguments);
  const Type* ReadScalar(std::string_view name);
  const Type* Anything(bool hashable);

  // These are in type_reader_definitions.cc.
  absl::StatusOr<const Type*> ReadLocal(std::string_view name, std::span<const Expr> arguments);
  absl::StatusOr<const Type*> ReadDefinition(std::string_view name, Expr definition);
  absl::StatusOr<const Type*> ReadVariable(Expr variable);
  absl::StatusOr<const Type*> ReadClass(Expr definition);
  absl::Status ReadFields(Expr definition, Fields& fields, int depth);
  absl::Status ReadField(std::string_view name, Expr annotation, Expr value, bool required,
                         Fields& fields);
  const Type* Finish(std::string_view name, const Fields& fields);
  std::vector<std::string_view> VariablesOf(Expr definition) const;

  Module& module_;
  TypeTable& table_;
  Bounds base_bounds_;
  int depth_ = 0;
  int steps_ = 0;
  std::map<std::string_view, const Type*> variables_;
  // Includes the definitions that are still being read.
  std::map<std::pair<std::string_view, Types>, const Type*> known_;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_TYPE_READER_H_
