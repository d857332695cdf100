// Turns a tree into a Flow. Its methods are in statements.cc, expressions.cc, calls.cc and
// annotations.cc.

#ifndef TERCET_ENGINE_PYTHON_FLOW_READER_H_
#define TERCET_ENGINE_PYTHON_FLOW_READER_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/python/flow/builder.h"

namespace tercet::python::flow {

// Whether `word` is one of `words`, which have a space before and after each.
inline bool IsAmong(std::string_view word, std::string_view words) {
  for (size_t at = 0; !word.empty() && (at = words.find(word, at + 1)) != std::string_view::npos;) {
    if (words[at - 1] == ' ' && words[at + word.size()] == ' ') return true;
  }
  return false;
}

// "c" for "a.b.c".
inline std::string_view LastPart(std::string_view dotted) {
  return dotted.substr(dotted.rfind('.') + 1);
}

class Reader : public Builder {
 public:
  Reader(const Syntax& syntax, const LineTable& lines, int version)
      : Builder(syntax, lines), version_(version) {}

  void Module();

 private:
  struct CallSite {
    const Node& node;
    std::string path;  // The DottedPath of what is called.
    std::vector<const Node*> positional;
    std::vector<Argument> arguments;  // The positional ones come first.

    Var operator[](size_t i) const { return i < positional.size() ? arguments[i].value : kNothing; }
  };

  void Statements(const Node& parent, Field field);
  void Branch(const Node& parent, Field field);
  void Statement(const Node& node);
  void If(const Node& node);
  void Loop(const Node& node);
  void With(const Node& node);
  void Try(const Node& node);
  void Match(const Node& node);
  void Import(const Node& node);
  void Class(const Node& node);
  // Of a `def` or a lambda.
  Var Function(const Node& node);
  void Parameters(const Node& arguments, std::span<const Var> given, bool is_method);
  Var Decorate(const Node& node, Var value);
  void NoteGrowth(const Node& target, const Node& value);
  void Return(const Node* value);
  void Assign(const Node& target, Var value);

  Var Expression(const Node* node);
  Var Evaluate(const Node& node);
  Var Test(const Node* node);
  Var Constant(const Node& node);
  Var Operator(const Node& node, Var left, const Node& right, bool in_place);
  void Compare(const Node& node);
  Var Sequence(const Node& node);
  Var Dict(const Node& node);
  Var Comprehension(const Node& node);
  Var Subscript(const Node& node);
  Var Slice(Var object, const Node& slice);
  Var Yield(const Node& node);
  void ToText(Var value);
  // The name of a constant index or key, or 0.
  Name KeyOf(const Node& node);

  Var Call(const Node& node);
  // These give nothing for a function or a method that they do not know.
  Var BuiltIn(const CallSite& call);
  Var IterationTool(const CallSite& call);
  Var Reflection(const CallSite& call);
  Var ContainerMethod(const CallSite& call, Var receiver, std::string_view method);
  Var Regex(const CallSite& call);
  void NoteConcerns(const CallSite& call);

  // The values that an annotation describes.
  Var Annotation(const Node* node);
  Var QuotedAnnotation(std::string_view text);
  Var Generic(std::string_view name, Var origin, std::span<const Var> arguments);

  const int version_;
  int depth_ = 0;
};

}  // namespace tercet::python::flow

#endif  // TERCET_ENGINE_PYTHON_FLOW_READER_H_
