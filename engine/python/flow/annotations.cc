#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "engine/python/flow/reader.h"

namespace tercet::python::flow {
namespace {

constexpr std::string_view kSequenceTypes =
    " list List set Set frozenset FrozenSet deque Deque Sequence MutableSequence AbstractSet "
    "MutableSet Collection Iterable Iterator Generator AsyncIterable AsyncIterator AsyncGenerator "
    "ContextManager ";
constexpr std::string_view kMappingTypes =
    " dict Dict Mapping MutableMapping OrderedDict defaultdict DefaultDict ChainMap ";
constexpr std::string_view kWrappingTypes =
    " Optional Annotated Final ClassVar Required NotRequired Awaitable ";

}  // namespace

Var Reader::Annotation(const Node* node) {
  using enum NodeKind;
  if (node == nullptr || depth_ >= kMaxExpressionDepth) return kNothing;
  if (IsString(*node)) return QuotedAnnotation(Text(NameOf(node)));
  if (node->kind == kName || node->kind == kAttribute) {
    const std::string path = DottedPath(*node);
    if (path == "str" || path == "int") return path == "str" ? kString : kInteger;
    if (path == "dict") return Make(Op::kNewDict);
    if (path == "object" || path == "typing.Any") return kNothing;
    if (path == "typing.Self" && EnclosingClass() != 0)
      return Get(Op::kInstanceOf, Make(Op::kDefine, EnclosingClass()));
    return Get(Op::kInstanceOf, Expression(node));
  }
  if (node->kind != kSubscript && node->kind != kBinOp && node->kind != kTuple) return kNothing;
  const Node* const origin = node->kind == kSubscript ? Child(*node, Field::kValue) : nullptr;
  const std::string_view name = origin != nullptr ? LastPart(syntax_.Spelling(*origin)) : "Union";
  if (name == "Literal" || name == "Callable") return kNothing;
  const Node* const list = origin != nullptr ? Child(*node, Field::kSlice) : node;
  std::vector<Var> arguments;
  ++depth_;
  for (const Node* part :
       list->kind == kTuple || list == node ? Children(*list) : std::vector{list})
    arguments.push_back(Annotation(part));
  const Var result = Generic(name, Annotation(origin), arguments);
  --depth_;
  return result;
}

// Quotes are rare enough that it reads only the outermost brackets.
Var Reader::QuotedAnnotation(std::string_view text) {
  const auto read = [&](absl::string_view dotted) {
    Var value = kNothing;
    for (const absl::string_view part : absl::StrSplit(dotted, '.', absl::SkipEmpty()))
      value = value == kNothing ? Read(Intern(ToStd(part)))
                                : Get(Op::kGetAttr, value, Intern(ToStd(part)));
    return dotted == "str" ? kString : Get(Op::kInstanceOf, value);
  };
  std::vector<Var> parts;
  for (const absl::string_view word :
       absl::StrSplit(ToAbsl(text), absl::ByAnyChar("[],| \n'\""), absl::SkipEmpty()))
    parts.push_back(read(word));
  const size_t bracket = text.find('[');
  if (parts.empty() || bracket == std::string_view::npos || text.find('|') < bracket)
    return Generic("Union", kNothing, parts);
  const std::string_view name = LastPart(text.substr(0, bracket));
  return name == "Literal" || name == "Callable"
             ? kNothing
             : Generic(name, parts[0], std::span(parts).subspan(1));
}

Var Reader::Generic(std::string_view name, Var origin, std::span<const Var> arguments) {
  if (arguments.empty()) return origin;
  if (IsAmong(name, kSequenceTypes)) return ListOf(arguments[0]);
  if (name == "type" || name == "Type") return Get(Op::kClassOf, arguments[0]);
  if (name == "Annotated") return arguments[0];
  if (IsAmong(name, kMappingTypes)) {
    const Var dict = Make(Op::kNewDict);
    Add(Op::kStoreKey, kNothing, dict, 0, arguments[0]);
    Add(Op::kStore, kNothing, dict, 0, arguments.back());
    return dict;
  }
  if (name == "tuple" || name == "Tuple") {
    if (arguments.size() == 2 && arguments[1] == kNothing) return ListOf(arguments[0]);
    const Var tuple = Make(Op::kNewList);
    for (size_t i = 0; i < arguments.size(); ++i)
      Add(Op::kStore, kNothing, tuple, Intern(Cat(i)), arguments[i]);
    return tuple;
  }
  if (name != "Union" && !IsAmong(name, kWrappingTypes)) return origin;
  Var any = kNothing;
  for (const Var argument : arguments) any = Union(any, argument);
  return any;
}

}  // namespace tercet::python::flow
