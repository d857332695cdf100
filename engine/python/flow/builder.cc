#include "engine/python/flow/builder.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/api/api_imports.h"
#include "engine/python/parse/literals.h"

namespace tercet::python::flow {
namespace {

constexpr size_t kMaxNameBytes = 1000;

}  // namespace

Builder::Builder(const Syntax& syntax, const LineTable& lines) : syntax_(syntax), lines_(lines) {
  Intern("");
}

Flow Builder::Finish() && {
  flow_.names.assign(std::make_move_iterator(texts_.begin()),
                     std::make_move_iterator(texts_.end()));
  flow_.ops.shrink_to_fit();
  return std::move(flow_);
}

Name Builder::Intern(std::string_view text) {
  if (text.size() > kMaxNameBytes) text = Utf8Prefix(text, kMaxNameBytes);
  if (const auto found = names_.find(text); found != names_.end()) return found->second;
  const auto name = static_cast<Name>(texts_.size());
  names_.emplace(texts_.emplace_back(text), name);
  return name;
}

Name Builder::NameOf(const Node* node) {
  if (node == nullptr) return 0;
  const std::optional<std::string_view> plain = PlainValue(syntax_, *node);
  return plain ? Intern(*plain) : Intern(ValueOf(syntax_, *node));
}

void Builder::At(const Node& node) {
  Checkpoint();
  const std::vector<uint32_t>& starts = lines_.offsets();
  const auto line = static_cast<size_t>(line_);
  if (line >= starts.size() || node.begin < starts[line - 1] || node.begin >= starts[line])
    line_ = lines_.Line(node.begin);
}

void Builder::Add(Op::Kind kind, Var to, Var from, Name name, Var other,
                  std::span<const Argument> arguments) {
  const bool is_call = kind == Op::kCall || kind == Op::kInspect;
  if (from == kNothing && !is_call && kind != Op::kGetAttr) return;
  if (other == kNothing && (kind == Op::kStore || kind == Op::kStoreKey)) return;
  flow_.ops.push_back({kind, frames_.back().scope, line_, to, from, other, name,
                       static_cast<uint32_t>(flow_.arguments.size()),
                       static_cast<uint32_t>(arguments.size())});
  flow_.arguments.insert(flow_.arguments.end(), arguments.begin(), arguments.end());
}

Var Builder::Get(Op::Kind kind, Var from, Name name) {
  if (from == kNothing && kind != Op::kGetAttr) return kNothing;
  const Var to = NewVar();
  Add(kind, to, from, name);
  return to;
}

Var Builder::Make(Op::Kind kind, uint32_t index, Name name) {
  flow_.ops.push_back({.kind = kind,
                       .scope = frames_.back().scope,
                       .line = line_,
                       .to = NewVar(),
                       .name = name,
                       .index = index});
  return flow_.ops.back().to;
}

Var Builder::Union(Var a, Var b) {
  if (a == kNothing || a == b) return b;
  if (b == kNothing) return a;
  const Var both = Get(Op::kCopy, a);
  Copy(both, b);
  return both;
}

Var Builder::Special(Var object, std::string_view method,
                     std::initializer_list<Argument> arguments) {
  if (object < kFixedVars) return kNothing;
  const Var result = NewVar();
  Add(Op::kSpecial, result, object, Intern(method), kNothing, arguments);
  return result;
}

Var Builder::ListOf(Var items) {
  if (items == kNothing) return kForeign;
  const Var list = Make(Op::kNewList);
  Add(Op::kStore, kNothing, list, 0, items);
  return list;
}

Var Builder::PairOf(Var first, Var second) {
  const Var pair = Make(Op::kNewList);
  Add(Op::kStore, kNothing, pair, Intern("0"), first);
  Add(Op::kStore, kNothing, pair, Intern("1"), second);
  return pair;
}

Var Builder::Iterate(Var iterable, Op::Kind kind) {
  if (iterable < kFixedVars) return iterable;
  const Var iterator = Special(iterable, "__iter__");
  const Var items = Special(iterator, "__next__");
  Add(kind, items, iterable);
  Add(Op::kItems, items, iterator);
  return items;
}

uint32_t Builder::Enter(Scope::Kind kind, const Node& node) {
  const auto index = static_cast<uint32_t>(flow_.scopes.size());
  const uint32_t begin =
      std::min(node.begin, node.size > 1 ? (&node + 1 - node.size)->begin : node.begin);
  flow_.scopes.push_back(
      {.kind = kind,
       .parent = frames_.empty() ? 0 : frames_.back().scope,
       .name = NameOf(kind == Scope::kModule ? nullptr : Child(node, Field::kName)),
       .line = kind == Scope::kModule ? 1 : lines_.Line(begin),
       .end_line = lines_.Line(std::max(node.begin + 1, node.end) - 1)});
  last_item_ = {};
  frames_.push_back({.scope = index, .blocks = {{++serials_, 0}}});
  DeclareNames(node);
  return index;
}

void Builder::Leave() {
  if (scope().kind == Scope::kModule || scope().kind == Scope::kClass) {
    for (const auto& [name, binding] : frames_.back().bindings)
      scope().members.emplace_back(name, binding.all);
    std::ranges::sort(scope().members);
  }
  last_item_ = {};
  frames_.pop_back();
}

uint32_t Builder::EnclosingClass() const {
  uint32_t index = frames_.back().scope;
  while (index != 0 && flow_.scopes[index].kind != Scope::kClass)
    index = flow_.scopes[index].parent;
  return index;
}

// A comprehension's variables count as those of the scope around it.
void Builder::DeclareNames(const Node& node) {
  using enum NodeKind;
  Frame& frame = frames_.back();
  std::vector<Name> outer;
  for (uint32_t back = 1; back < node.size; ++back) {
    const Node& inner = *(&node - back);
    const bool opens_scope = IsFunction(inner) || inner.kind == kClassDef || inner.kind == kLambda;
    Name name = 0;
    if (inner.kind == kName && inner.tag == Tag::kStore) {
      name = NameOf(&inner);
    } else if (inner.kind == kArg) {
      name = NameOf(Child(inner, Field::kArg));
    } else if (opens_scope || inner.kind == kExceptHandler || inner.kind == kMatchAs ||
               inner.kind == kMatchStar) {
      name = NameOf(Child(inner, Field::kName));
    } else if (inner.kind == kImport || inner.kind == kImportFrom) {
      DeclareImports(inner);
    } else if (inner.kind == kGlobal || inner.kind == kNonlocal) {
      for (const Node* each : Children(inner)) {
        outer.push_back(NameOf(each));
        if (inner.kind == kGlobal) frame.globals.push_back(outer.back());
      }
    }
    if (name != 0 && frame.bindings[name].all == kNothing) frame.bindings[name].all = NewVar();
    if (opens_scope) back += inner.size - 1;
    Checkpoint();
  }
  std::ranges::sort(frame.globals);
  if (frames_.size() == 1) return;
  for (const Name name : outer) frame.bindings.erase(name);
  for (const Name name : frame.globals) {
    if (Binding& global = frames_[0].bindings[name]; global.all == kNothing) global.all = NewVar();
  }
}

void Builder::DeclareImports(const Node& statement) {
  const std::string from =
      statement.kind == NodeKind::kImportFrom ? ModuleOf(syntax_, statement) + "." : "";
  for (const Node* alias : Children(statement, Field::kNames)) {
    const std::string_view name = Text(NameOf(Child(*alias, Field::kName)));
    const Name as = NameOf(Child(*alias, Field::kAsname));
    const std::string_view head = name.substr(0, name.find('.'));
    has_star_ = has_star_ || name == "*";
    if (name == "*") continue;
    Binding& binding = frames_.back().bindings[as != 0 ? as : Intern(head)];
    if (binding.all == kNothing) binding.all = NewVar();
    binding.imported = Intern(Cat(from, as != 0 ? name : head));
  }
}

void Builder::CloseBlock() {
  last_item_ = {};
  frames_.back().blocks.pop_back();
}

void Builder::OpenBlock(bool is_loop) {
  last_item_ = {};
  std::vector<Block>& blocks = frames_.back().blocks;
  blocks.push_back({++serials_, is_loop ? blocks.size() : blocks.back().loop_depth});
}

Builder::Binding* Builder::Find(Name name, bool reading, bool& own) {
  for (size_t i = frames_.size(); i-- > 0;) {
    if (std::ranges::binary_search(frames_[i].globals, name)) i = 0;
    own = i + 1 == frames_.size();
    const auto found = frames_[i].bindings.find(name);
    if (found == frames_[i].bindings.end()) continue;
    // A class's names are hidden from its methods, and from itself until they are assigned.
    const bool in_class = flow_.scopes[frames_[i].scope].kind == Scope::kClass;
    if (!in_class || (own && (!reading || found->second.latest != kNothing))) return &found->second;
  }
  return nullptr;
}

Var Builder::Bind(Name name, Var value) {
  last_item_ = {};
  bool own = false;
  const Var var = NewVar();
  Copy(var, value);
  Binding* const binding = Find(name, false, own);
  if (binding == nullptr) return var;
  Copy(binding->all, var);
  const std::vector<Block>& blocks = frames_.back().blocks;
  *binding = {
      binding->all,     var, blocks.size() - 1, blocks.back().serial, binding->shared || !own,
      binding->imported};
  return var;
}

Var Builder::Read(Name name) {
  bool own = false;
  const Binding* const binding = Find(name, true, own);
  if (binding == nullptr) return has_star_ ? Make(Op::kFromStar, 0, name) : kForeign;
  const std::vector<Block>& blocks = frames_.back().blocks;
  const bool is_sure = own && !binding->shared && binding->depth < blocks.size() &&
                       blocks[binding->depth].serial == binding->serial &&
                       binding->depth >= blocks.back().loop_depth;
  return is_sure ? binding->latest : binding->all;
}

std::string Builder::DottedPath(const Node& node) {
  constexpr int kMaxParts = 6;
  const Node* parts[kMaxParts];
  int count = 0;
  const Node* head = &node;
  for (; head->kind == NodeKind::kAttribute && count < kMaxParts; head -= 2)
    parts[count++] = head - 1;
  if (head->kind != NodeKind::kName) return "";
  bool own = false;
  const Name name = NameOf(head);
  const Binding* const binding = Find(name, true, own);
  if (binding != nullptr && binding->imported == 0) return "";
  std::string path(Text(binding != nullptr ? binding->imported : name));
  while (count > 0) path.append(".").append(syntax_.Spelling(*parts[--count]));
  for (const std::string_view same : {"builtins.", "typing.", "typing_extensions."}) {
    if (path.starts_with(same)) return (same[0] == 't' ? "typing." : "") + path.substr(same.size());
  }
  return path;
}

}  // namespace tercet::python::flow
