// Calls, and what Python's own functions do with their arguments.

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status.h"
#include "engine/python/flow/known_functions.h"
#include "engine/python/flow/reader.h"
#include "engine/python/parse/literals.h"

namespace tercet::python::flow {
namespace {

// None of these calls a function that it is given.
constexpr std::string_view kInspecting =
    " isinstance issubclass hasattr getattr setattr callable type id repr str print len vars dir "
    "list tuple set dict wraps update_wrapper signature property staticmethod classmethod cast "
    "append add insert extend update get pop setdefault remove discard index count format join "
    "debug info warning error isfunction ismethod isclass getmembers getdoc ";
// The order of their argument does not matter.
constexpr std::string_view kUnordered = " sorted set frozenset dict len any all sum min max ";
constexpr std::string_view kTextMethods =
    " strip lstrip rstrip lower upper casefold title decode removeprefix removesuffix ";

// The start of a name that is built as "visit_" + x, f"visit_{x}", "visit_%s" % x or
// "visit_{}".format(x).
std::string PrefixOf(const Syntax& syntax, const Node& name) {
  const Node& first = *(&name + 1 - name.size);
  if (!IsString(first)) return "";
  const std::string text = ValueOf(syntax, first);
  return text.substr(0, text.find_first_of("%{"));
}

}  // namespace

Var Reader::Call(const Node& node) {
  const Node& function = *Child(node, Field::kFunc);
  const bool is_method = function.kind == NodeKind::kAttribute;
  const Var receiver = is_method ? Expression(Child(function, Field::kValue)) : kNothing;
  const Name name = NameOf(is_method ? Child(function, Field::kAttr)
                                     : (function.kind == NodeKind::kName ? &function : nullptr));
  CallSite call = {node, DottedPath(function)};
  Var callee = is_method ? kNothing : Expression(&function);

  const size_t remarks = flow_.remarks.size();
  const size_t ops = flow_.ops.size();
  std::vector<Argument> keywords;
  bool counted = true;  // Until a star, after which the positions are unknown.
  for (const Node* argument : Children(node)) {
    if (argument->field == Field::kKeywords) {
      const Argument given = {Expression(Child(*argument, Field::kValue)),
                              NameOf(Child(*argument, Field::kArg))};
      if (given.keyword != 0) keywords.push_back(given);
    } else if (argument->field == Field::kArgs) {
      const Var value = Expression(argument);
      counted = counted && argument->kind != NodeKind::kStarred;
      if (!counted) continue;
      call.positional.push_back(argument);
      call.arguments.push_back({value});
    }
  }
  call.arguments.insert(call.arguments.end(), keywords.begin(), keywords.end());
  if (IsAmong(call.path, kUnordered)) {
    const auto dropped = std::ranges::remove(std::span(flow_.remarks).subspan(remarks),
                                             Concern::kDictOrder, &Remark::concern);
    flow_.remarks.resize(flow_.remarks.size() - dropped.size());
    for (Op& op : std::span(flow_.ops).subspan(ops))
      op.kind = op.kind == Op::kLoop ? Op::kItems : op.kind;
  }

  last_item_ = {};
  At(is_method ? (&function)[-1] : node);
  NoteConcerns(call);
  if (const Var known = call.path.empty() ? kNothing : BuiltIn(call)) return known;
  if (is_method)
    callee =
        Text(name) == "__class__" ? Get(Op::kClassOf, receiver) : Get(Op::kGetAttr, receiver, name);
  const Var result = NewVar();
  Add(IsAmong(Text(name), kInspecting) ? Op::kInspect : Op::kCall, result, callee, name, receiver,
      call.arguments);
  if (is_method) Copy(result, ContainerMethod(call, receiver, Text(name)));
  return result;
}

Var Reader::BuiltIn(const CallSite& call) {
  const std::string& path = call.path;
  if (IsAmong(path, " len bool int float hash abs round bytes repr str format ")) {
    const Var result = Special(call[0], Cat("__", path, "__"));
    if (path == "format") ToText(call[0]);
    if (path == "abs" || path == "round") return Union(result, kForeign);
    return IsAmong(path, " str repr format ")
               ? kString
               : (path == "len" || path == "int" ? kInteger : kForeign);
  }
  if (path == "print") {
    for (size_t i = 0; i < call.positional.size(); ++i) ToText(call[i]);
    return kForeign;
  }
  if (path.starts_with("heapq.") || path.starts_with("bisect."))
    Special(Union(Get(Op::kItems, call[0]), call[1]), "__lt__");
  if (path == "range") return ListOf(kInteger);
  if (path == "super") return EnclosingClass() != 0 ? Make(Op::kSuper, EnclosingClass()) : kForeign;
  if (path == "typing.cast" && call.positional.size() == 2)
    return Union(call[1], Annotation(call.positional[0]));
  if (path == "typing.TypeVar") {
    const Node* const keyword = Child(call.node, Field::kKeywords);
    return keyword != nullptr ? Annotation(Child(*keyword, Field::kValue)) : kNothing;
  }
  if (IsAmong(path, " copy.copy copy.deepcopy dataclasses.replace staticmethod classmethod ")) {
    if (path.starts_with("copy.")) Special(call[0], Cat("__", LastPart(path), "__"));
    return call[0];
  }
  if (path == "functools.partial" || path == "functools.partialmethod") return call[0];
  if (path == "functools.update_wrapper") return call[0];
  if (path == "property")
    return Union(Get(Op::kGetter, call[0]), Get(Op::kSetter, Union(call[1], call[2])));
  if (path.starts_with("re.")) return Regex(call);
  const Var reflected = Reflection(call);
  return reflected != kNothing ? reflected : IterationTool(call);
}

Var Reader::Reflection(const CallSite& call) {
  const std::string& path = call.path;
  const size_t count = call.positional.size();
  if (path == "type" && count == 1) return Get(Op::kClassOf, call[0]);
  if (path == "type" && count == 3) Note(Concern::kMetaclass);
  if (path == "isinstance" && count == 2) {
    if (call.positional[0]->kind == NodeKind::kName && call[0] >= kFixedVars) {
      if (const Var type = Annotation(call.positional[1]); type >= kFixedVars) Copy(call[0], type);
    }
    return kForeign;
  }
  if (path == "hasattr" && count == 2 && !IsString(*call.positional[1]))
    Note(Concern::kComputedAttribute);
  if (count < 2 || !IsAmong(path, " getattr setattr delattr ")) return kNothing;
  const Node& attribute = *call.positional[1];
  if (!IsString(attribute)) {
    Note(Concern::kComputedAttribute);
    const std::string prefix = path == "getattr" ? PrefixOf(syntax_, attribute) : "";
    return Union(call[2],
                 prefix.empty() ? NewVar() : Get(Op::kGetPrefixed, call[0], Intern(prefix)));
  }
  if (path == "getattr") return Union(Get(Op::kGetAttr, call[0], NameOf(&attribute)), call[2]);
  Add(Op::kSetAttr, kNothing, call[0], NameOf(&attribute), call[2]);
  return kForeign;
}

Var Reader::IterationTool(const CallSite& call) {
  const std::string& path = call.path;
  const bool is_dict = IsAmong(path, " dict collections.OrderedDict collections.defaultdict ");
  if (!is_dict && !path.starts_with("itertools.") &&
      !IsAmong(path,
               " list tuple set frozenset sorted reversed iter next min max sum any all enumerate "
               "zip map filter collections.deque "))
    return kNothing;
  if (is_dict) {
    const Var dict = Make(Op::kNewDict);
    for (const Argument& given : call.arguments) {
      Var value = given.value;
      if (given.keyword == 0) {
        value = Union(Get(Op::kLoad, value), Get(Op::kLoad, Iterate(value), Intern("1")));
        if (value != kNothing)
          Add(Op::kCallBack, value, given.value);  // The factory of a defaultdict.
      }
      Add(Op::kStore, kNothing, dict,
          given.keyword != 0 ? Intern(Cat("'", Text(given.keyword))) : 0, value);
    }
    return dict;
  }
  if (path == "next")
    return Union(Union(Special(call[0], "__next__"), Get(Op::kItems, call[0])), call[1]);
  if (path == "enumerate") return ListOf(PairOf(kInteger, Iterate(call[0], Op::kLoop)));
  if (path == "zip")
    return ListOf(PairOf(Iterate(call[0], Op::kLoop), Iterate(call[1], Op::kLoop)));
  const Var items = NewVar();
  for (size_t i = 0; i < call.positional.size(); ++i)
    Copy(items, Iterate(call[i], path == "list" || path == "tuple" ? Op::kLoop : Op::kItems));
  const Var returned = NewVar();
  const Argument item[] = {{items}};
  const bool takes_function = path == "map" || path == "filter" || path.starts_with("itertools.");
  for (const Argument& given : call.arguments) {
    if (takes_function || given.keyword != 0)
      Add(Op::kCallBack, returned, given.value, 0, kNothing, item);
  }
  if (path == "map") return ListOf(returned);
  if (path == "reversed") Copy(items, Iterate(Special(call[0], "__reversed__")));
  if (path == "set" || path == "frozenset") Special(items, "__hash__");
  if (path == "any" || path == "all" || path == "sum") return kForeign;
  if (path == "min" || path == "max") {
    const Var chosen = call.positional.size() > 1 ? Union(call[0], call[1]) : items;
    Special(chosen, path == "min" ? "__lt__" : "__gt__");
    return chosen;
  }
  if (path == "sorted") Special(items, "__lt__");
  return ListOf(path.ends_with("from_iterable") ? Iterate(items) : items);
}

Var Reader::ContainerMethod(const CallSite& call, Var receiver, std::string_view method) {
  const size_t count = call.positional.size();
  const Name key = count > 0 ? KeyOf(*call.positional[0]) : 0;
  if (IsAmong(method, kTextMethods)) return kString;
  if (receiver == kString && (method == "join" || method == "format")) {
    for (const Argument& given : call.arguments)
      method == "join" ? static_cast<void>(Iterate(given.value, Op::kLoop)) : ToText(given.value);
    return kString;
  }
  if (receiver < kFixedVars) return kNothing;
  if (count > 0 && IsAmong(method, " append appendleft add insert put setdefault ")) {
    Add(Op::kStore, kNothing, receiver, method == "setdefault" ? key : 0, call[count - 1]);
  } else if (method == "extend") {
    Add(Op::kStore, kNothing, receiver, 0, Iterate(call[0], Op::kLoop));
  } else if (method == "update") {
    Add(Op::kStore, kNothing, receiver, 0, Get(Op::kLoad, call[0]));
  } else if (method == "sort") {
    Special(Get(Op::kItems, receiver), "__lt__");
  }
  if (IsAmong(method, " get pop popleft setdefault "))
    return Union(Get(Op::kLoad, receiver, key), call[1]);
  if (method == "copy") return receiver;
  if (!call.arguments.empty() || !IsAmong(method, " keys values items ")) return kNothing;
  Note(Concern::kDictOrder);
  if (method == "items") return ListOf(PairOf(Get(Op::kItems, receiver), Get(Op::kLoad, receiver)));
  return ListOf(Get(method == "keys" ? Op::kItems : Op::kLoad, receiver));
}

// A compiled pattern takes its hazard to the functions that use it.
Var Reader::Regex(const CallSite& call) {
  if (call.arguments.empty() || call.path == "re.escape") return kNothing;
  Var value = call.arguments[0].value;
  // Here any string is a pattern, so `\1` can only be a back-reference.
  const Node& pattern =
      call.positional.empty() ? *Child(call.node, Field::kKeywords) : *call.positional[0];
  for (uint32_t back = 0; back < pattern.size; ++back) {
    const Node& part = *(&pattern - back);
    const bool is_literal = IsString(part) || part.tag == Tag::kBytes;
    if (is_literal && NeedsBacktracking(ValueOf(syntax_, part))) value = kFancyRegex;
  }
  Get(Op::kGetAttr, value, Intern("match"));
  return call.path == "re.compile" ? Union(value == kString ? kNothing : value, kForeign)
                                   : kNothing;
}

void Reader::NoteConcerns(const CallSite& call) {
  if (const std::optional<Concern> concern = ConcernOfCall(call.path)) {
    // With a modulus, `pow` stays small.
    if (call.path != "pow" || call.positional.size() < 3) Note(*concern);
  }
}

}  // namespace tercet::python::flow
