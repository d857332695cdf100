#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "base/status.h"
#include "engine/python/api/api_conditions.h"
#include "engine/python/api/api_imports.h"
#include "engine/python/flow/known_functions.h"
#include "engine/python/flow/reader.h"

namespace tercet::python::flow {
namespace {

// "wraps" for `@functools.wraps(f)`.
std::string_view DecoratorName(const Syntax& syntax, const Node& decorator) {
  const std::string_view text = syntax.Spelling(decorator);
  return LastPart(text.substr(0, text.find('(')));
}

Parameter::Kind ParameterKind(Field field) {
  switch (field) {
    case Field::kPosonlyargs: return Parameter::kPositionalOnly;
    case Field::kVararg: return Parameter::kVarPositional;
    case Field::kKwonlyargs: return Parameter::kKeywordOnly;
    case Field::kKwarg: return Parameter::kVarKeyword;
    default: return Parameter::kPositionalOrKeyword;
  }
}

}  // namespace

Flow ReadFlow(const Syntax& syntax, const LineTable& lines, int version) {
  Reader reader(syntax, lines, version);
  reader.Module();
  return std::move(reader).Finish();
}

void Reader::Module() {
  Enter(Scope::kModule, syntax_.module());
  Statements(syntax_.module(), Field::kBody);
  Leave();
}

void Reader::Statements(const Node& parent, Field field) {
  for (const Node* statement : Children(parent, field)) Statement(*statement);
}

void Reader::Branch(const Node& parent, Field field) {
  OpenBlock(false);
  Statements(parent, field);
  CloseBlock();
}

void Reader::Statement(const Node& node) {
  using enum NodeKind;
  At(node);
  switch (node.kind) {
    case kFunctionDef:
    case kAsyncFunctionDef:
      Bind(NameOf(Child(node, Field::kName)), Decorate(node, Function(node)));
      break;
    case kClassDef: return Class(node);
    case kReturn: return Return(Child(node, Field::kValue));
    case kAssign: {
      const Var value = Expression(Child(node, Field::kValue));
      for (const Node* target : Children(node, Field::kTargets)) {
        NoteGrowth(*target, *Child(node, Field::kValue));
        Assign(*target, value);
      }
      break;
    }
    case kAugAssign: {
      const Node& target = *Child(node, Field::kTarget);
      const Var before = Expression(&target);
      return Assign(target,
                    Union(before, Operator(node, before, *Child(node, Field::kValue), true)));
    }
    case kAnnAssign: {
      const Var value = Expression(Child(node, Field::kValue));
      return Assign(*Child(node, Field::kTarget),
                    Union(value, Annotation(Child(node, Field::kAnnotation))));
    }
    case kTypeAlias:
      return Assign(*Child(node, Field::kName), Annotation(Child(node, Field::kValue)));
    case kDelete:
      for (const Node* target : Children(node)) Assign(*target, kNothing);
      break;
    case kFor:
    case kAsyncFor:
    case kWhile: return Loop(node);
    case kIf: return If(node);
    case kWith:
    case kAsyncWith: return With(node);
    case kMatch: return Match(node);
    case kTry:
    case kTryStar: return Try(node);
    case kImport:
    case kImportFrom: return Import(node);
    case kRaise:
      for (const Node* part : Children(node)) {
        const Var raised = Expression(part);
        if (part->kind != kCall) Add(Op::kCallBack, kNothing, Get(Op::kOnlyClasses, raised));
      }
      break;
    case kAssert:
      for (const Node* part : Children(node)) Test(part);
      break;
    case kExpr: Expression(Child(node, Field::kValue)); break;
    case kError: return Statements(node, Field::kBody);
    default: break;
  }
}

// It does not recurse on `elif`, of which there can be any number.
void Reader::If(const Node& node) {
  const Clauses clauses(syntax_, node, version_);
  const auto branch = [&](const Node& clause, Field field) {
    const Node* const last = Child(clause, field);
    if (last != nullptr && clauses.At(*last) != Runs::kNever) Branch(clause, field);
  };
  for (const Node* clause = &node;;) {
    ++scope().branches;
    Test(Child(*clause, Field::kTest));
    branch(*clause, Field::kBody);
    const Node* const next = Child(*clause, Field::kOrelse);
    if (next == nullptr || next->kind != NodeKind::kIf || syntax_.text[next->begin] != 'e')
      return branch(*clause, Field::kOrelse);
    clause = next;
  }
}

// As in `h = h * 31 + c`, in a loop.
void Reader::NoteGrowth(const Node& target, const Node& value) {
  if (frames_.back().blocks.back().loop_depth == 0) return;
  const Node* part = &value;
  if (part->kind == NodeKind::kBinOp && part->tag == Tag::kAdd) part = Child(*part, Field::kLeft);
  if (part->kind != NodeKind::kBinOp || part->tag != Tag::kMult) return;
  const std::vector<const Node*> factors = Children(*part);
  if (std::ranges::count(factors, Tag::kFloat, &Node::tag) > 0) return;
  for (const Node* factor : factors) {
    if (syntax_.Spelling(*factor) == syntax_.Spelling(target)) Note(Concern::kUnboundedInteger);
  }
}

void Reader::Loop(const Node& node) {
  ++scope().branches;
  const Var iterable = Expression(Child(node, Field::kIter));
  Var items = Iterate(iterable, Op::kLoop);
  if (node.kind == NodeKind::kAsyncFor) {
    const Var iterator = Special(iterable, "__aiter__");
    items = Union(Union(items, Get(Op::kItems, iterator)), Special(iterator, "__anext__"));
  }
  OpenBlock(true);
  Test(Child(node, Field::kTest));
  if (const Node* target = Child(node, Field::kTarget)) Assign(*target, items);
  Statements(node, Field::kBody);
  CloseBlock();
  Branch(node, Field::kOrelse);
}

void Reader::With(const Node& node) {
  const bool is_async = node.kind == NodeKind::kAsyncWith;
  for (const Node* item : Children(node, Field::kItems)) {
    const Var manager = Expression(Child(*item, Field::kContextExpr));
    const Var entered = Special(manager, is_async ? "__aenter__" : "__enter__");
    Special(manager, is_async ? "__aexit__" : "__exit__");
    // A generator under @contextmanager gives what it yields.
    if (const Node* target = Child(*item, Field::kOptionalVars))
      Assign(*target, Union(entered, Get(Op::kItems, manager)));
  }
  Statements(node, Field::kBody);
}

void Reader::Try(const Node& node) {
  Branch(node, Field::kBody);
  for (const Node* handler : Children(node, Field::kHandlers)) {
    ++scope().branches;
    OpenBlock(false);
    if (const Name name = NameOf(Child(*handler, Field::kName)))
      Bind(name, Annotation(Child(*handler, Field::kType)));
    Statements(*handler, Field::kBody);
    CloseBlock();
  }
  Branch(node, Field::kOrelse);
  Statements(node, Field::kFinalbody);
}

void Reader::Match(const Node& node) {
  const Var subject = Expression(Child(node, Field::kSubject));
  for (const Node* option : Children(node, Field::kCases)) {
    ++scope().branches;
    OpenBlock(false);
    const Node* const pattern = Child(*option, Field::kPattern);
    for (uint32_t back = 0; pattern != nullptr && back < pattern->size; ++back) {
      const Node& part = *(pattern - back);
      if (part.kind == NodeKind::kMatchClass && subject >= kFixedVars)
        Copy(subject, Annotation(Child(part, Field::kCls)));
      if (part.kind == NodeKind::kMatchAs)
        Bind(NameOf(Child(part, Field::kName)), back == 0 ? subject : kNothing);
    }
    Test(Child(*option, Field::kGuard));
    Statements(*option, Field::kBody);
    CloseBlock();
  }
}

void Reader::Import(const Node& node) {
  const Name from = node.kind == NodeKind::kImportFrom ? Intern(ModuleOf(syntax_, node)) : 0;
  const Var module = from != 0 ? Make(Op::kImport, 0, from) : kNothing;
  for (const Node* alias : Children(node, Field::kNames)) {
    const Name name = NameOf(Child(*alias, Field::kName));
    const Name as = NameOf(Child(*alias, Field::kAsname));
    const Name head = Intern(Text(name).substr(0, Text(name).find('.')));
    if (Text(name) == "*") {
      Make(Op::kImportStar, 0, from);
    } else {
      Bind(as != 0 ? as : head, from != 0 ? Get(Op::kGetAttr, module, name)
                                          : Make(Op::kImport, 0, as != 0 ? name : head));
    }
  }
}

void Reader::Class(const Node& node) {
  std::vector<Var> bases;
  bool is_protocol = false;
  std::optional<Concern> inherited;  // As from `threading.Thread`.
  for (const Node* base : Children(node, Field::kBases)) {
    if (base->kind == NodeKind::kSubscript) base = Child(*base, Field::kValue);
    is_protocol = is_protocol || DottedPath(*base) == "typing.Protocol";
    if (const std::optional<Concern> concern = ConcernOfCall(DottedPath(*base)))
      inherited = concern;
    bases.push_back(Expression(base));
  }
  const Node* metaclass = nullptr;
  for (const Node* keyword : Children(node, Field::kKeywords)) {
    const Node* value = Child(*keyword, Field::kValue);
    Expression(value);
    if (Text(NameOf(Child(*keyword, Field::kArg))) == "metaclass" &&
        DottedPath(*value) != "abc.ABCMeta")
      metaclass = value;
  }
  const uint32_t index = Enter(Scope::kClass, node);
  scope().bases = bases;
  scope().is_protocol = is_protocol;
  At(node);
  if (metaclass != nullptr) Note(Concern::kMetaclass);
  if (inherited) Note(*inherited);
  Statements(node, Field::kBody);
  Leave();
  At(node);
  for (const Var base : bases) Special(Get(Op::kInstanceOf, base), "__init_subclass__");
  Bind(flow_.scopes[index].name, Decorate(node, Make(Op::kDefine, index)));
}

Var Reader::Function(const Node& node) {
  // Defaults and annotations belong to the scope around it.
  const Node& arguments = *Child(node, Field::kArgs);
  std::vector<Var> given;
  for (const Node* part : Children(arguments)) {
    if (arguments.kind == NodeKind::kError) break;
    given.push_back(part->kind == NodeKind::kArg ? Annotation(Child(*part, Field::kAnnotation))
                                                 : Expression(part));
  }
  const Var annotated = Annotation(Child(node, Field::kReturns));
  const bool is_lambda = node.kind == NodeKind::kLambda;
  const bool in_class = scope().kind == Scope::kClass && !is_lambda;
  const uint32_t index = Enter(is_lambda ? Scope::kLambda : Scope::kFunction, node);
  scope().result = NewVar();
  Copy(scope().result, annotated);
  scope().is_class_method =
      IsAmong(Text(scope().name), " __new__ __init_subclass__ __class_getitem__ ");
  for (const Node* decorator : Children(node, Field::kDecoratorList)) {
    scope().is_static |= DecoratorName(syntax_, *decorator) == "staticmethod";
    scope().is_class_method |= DecoratorName(syntax_, *decorator) == "classmethod";
  }
  if (arguments.kind != NodeKind::kError)
    Parameters(arguments, given, in_class && !scope().is_static);
  if (is_lambda) {
    Return(Child(node, Field::kBody));
  } else {
    Statements(node, Field::kBody);
  }
  Leave();
  At(node);
  return Make(Op::kDefine, index);
}

// `given` has a parameter's annotation, and after it its default if it has one.
void Reader::Parameters(const Node& arguments, std::span<const Var> given, bool is_method) {
  constexpr std::string_view kOpaque =
      " IO TextIO BinaryIO TextIOBase TextIOWrapper IOBase BufferedReader socket ModuleType "
      "FrameType TracebackType CodeType Thread Lock Popen Logger ";
  const std::vector<const Node*> parts = Children(arguments);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i]->kind != NodeKind::kArg) continue;
    const bool has_default = i + 1 < parts.size() && parts[i + 1]->kind != NodeKind::kArg &&
                             parts[i + 1]->kind != NodeKind::kAbsent;
    const Node* annotation = Child(*parts[i], Field::kAnnotation);
    const std::string_view type = annotation != nullptr ? syntax_.Spelling(*annotation) : "";
    Scope::Input input = {ParameterKind(parts[i]->field), NameOf(Child(*parts[i], Field::kArg)),
                          kNothing, !IsAmong(type, " str int float bool bytes ")};
    if (!has_default && IsAmong(LastPart(type.substr(0, type.find('['))), kOpaque))
      scope().opaque_parameter = input.name;
    if (input.kind == Parameter::kVarPositional || input.kind == Parameter::kVarKeyword) {
      input.var = NewVar();
      Copy(input.var, given[i]);
      Bind(input.name, ListOf(input.var));
    } else if (is_method && i == 0) {
      const Var self = Get(Op::kInstanceOf, Make(Op::kDefine, scope().parent));
      input.var = Bind(input.name, scope().is_class_method ? Get(Op::kClassOf, self) : self);
      input.takes_arguments = false;
    } else {
      input.var = Bind(input.name, Union(given[i], has_default ? given[i + 1] : kNothing));
    }
    scope().inputs.push_back(input);
  }
}

// The name keeps the definition itself too, since that is what its callers mean.
Var Reader::Decorate(const Node& node, Var value) {
  constexpr std::string_view kTransparent =
      " wraps staticmethod classmethod abstractmethod overload override final dataclass ";
  const uint32_t index = flow_.ops.back().index;
  const Var plain = value;
  Var all = value;
  const std::vector<const Node*> decorators = Children(node, Field::kDecoratorList);
  for (const Node* decorator : std::views::reverse(decorators)) {
    const std::string_view name = DecoratorName(syntax_, *decorator);
    if (IsAmong(name, kTransparent)) continue;
    At(*decorator);
    const bool is_getter = name.ends_with("property") || name == "getter";
    if (name != "setter" && name != "deleter" && name != "getter") {
      const Var result = NewVar();
      const Argument argument[] = {{value}};
      Add(Op::kInspect, result, Expression(decorator), Intern(name), kNothing, argument);
      flow_.scopes[index].decorated = true;
      const Var wrappers = NewVar();
      Add(Op::kWrapper, wrappers, result, 0, plain);
      all = Union(plain, wrappers);
      // An outside decorator gives nothing back, and then the next one gets the definition.
      const std::string path = DottedPath(
          decorator->kind == NodeKind::kCall ? *Child(*decorator, Field::kFunc) : *decorator);
      if (path.empty() || path[0] == '.') {
        value = result;
      } else {
        value = Union(value, result);
      }
    }
    if (is_getter) all = value = Union(Get(Op::kGetter, plain), Get(Op::kGetter, all));
    if (name == "setter" || name == "deleter") all = value = Get(Op::kSetter, all);
  }
  return all;
}

void Reader::Return(const Node* value) {
  const Var result = Expression(value);
  const auto input = std::ranges::find(scope().inputs, result, &Scope::Input::var);
  if (input != scope().inputs.end()) {
    input->returned = true;
  } else if (scope().result != kNothing) {
    Copy(scope().result, result);
  }
}

void Reader::Assign(const Node& target, Var value) {
  using enum NodeKind;
  const bool deletes = target.tag == Tag::kDel;
  if (target.kind == kName && !deletes) {
    Bind(NameOf(&target), value);
  } else if (target.kind == kAttribute) {
    last_item_ = {};
    const Var object = Expression(Child(target, Field::kValue));
    Add(Op::kSetAttr, kNothing, object, NameOf(Child(target, Field::kAttr)), value);
  } else if (target.kind == kSubscript) {
    const Node& slice = *Child(target, Field::kSlice);
    const Var object = Expression(Child(target, Field::kValue));
    const Var key = Expression(&slice);
    Special(object, deletes ? "__delitem__" : "__setitem__", {{key}, {value}});
    Special(key, "__hash__");
    Add(Op::kStore, kNothing, object, KeyOf(slice), value);
    Add(Op::kStoreKey, kNothing, object, 0, key);
    last_item_ = {KeyOf(slice) != 0 ? syntax_.Spelling(target) : "", value};
  } else if (target.kind == kTuple || target.kind == kList) {
    const Var iterator = Special(value, "__iter__");
    const Var iterated = Union(Get(Op::kItems, iterator), Special(iterator, "__next__"));
    bool counted = true;  // Until a star, after which the positions are unknown.
    for (int i = 0; const Node* part : Children(target)) {
      counted = counted && part->kind != kStarred;
      const Var item = Union(iterated, Get(Op::kLoad, value, counted ? Intern(Cat(i++)) : 0));
      if (part->kind == kStarred) {
        Assign(part[-1], ListOf(item));
      } else {
        Assign(*part, item);
      }
    }
  }
}

}  // namespace tercet::python::flow
