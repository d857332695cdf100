#include "engine/python/api/api.h"

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/api/api_conditions.h"
#include "engine/python/api/api_imports.h"
#include "engine/python/api/api_text.h"
#include "engine/python/parse/literals.h"

namespace tercet::python {
namespace {

using enum NodeKind;

// A module or a class, with the names that are bound in it so far.
struct Scope {
  struct Entry {
    Definition definition;
    std::unique_ptr<Scope> members;
    bool removed = false;
  };

  Entry* Find(const std::string& name) {
    const auto found = index.find(name);
    return found == index.end() ? nullptr : &entries[found->second];
  }
  void Remove(const std::string& name) {
    if (Entry* old = Find(name)) old->removed = true;
    index.erase(name);
  }
  Entry& Bind(Definition definition) {
    Checkpoint();
    const Entry* old = definition.name == "*" ? nullptr : Find(definition.name);
    if (for_type_checkers &&
        (old == nullptr || std::ranges::count(old->definition.labels, kTypeChecking) > 0))
      definition.labels.emplace_back(kTypeChecking);
    if (definition.name != "*") Remove(definition.name);
    index[definition.name] = entries.size();
    definition.scope = path;
    return entries.emplace_back(std::move(definition));
  }
  void MoveInto(std::vector<Definition>& out) {
    for (Entry& entry : entries) {
      if (entry.removed) continue;
      out.push_back(std::move(entry.definition));
      if (entry.members != nullptr) entry.members->MoveInto(out);
    }
  }

  std::string path;
  bool for_type_checkers = false;  // Whether only they see the statement that is being read.
  std::vector<Entry> entries;
  absl::flat_hash_map<std::string, size_t> index;
};

void AddLabel(Definition& definition, std::string_view label) {
  if (std::ranges::find(definition.labels, label) == definition.labels.end())
    definition.labels.emplace_back(label);
}

class Extractor {
 public:
  Extractor(const Syntax& syntax, const LineTable& lines, int version)
      : syntax_(syntax), lines_(lines), version_(version), exports_(syntax) {}

  ModuleApi Run() && {
    api_.docstring = Docstring(syntax_.module());
    AddBlock(syntax_.module(), module_, Runs::kAlways);
    module_.MoveInto(api_.definitions);
    api_.imports = FindImports(syntax_, lines_);
    api_.exports = std::move(exports_).Finish();
    return std::move(api_);
  }

 private:
  std::optional<std::string> Docstring(const Node& owner) const {
    const std::vector<const Node*> body = Children(owner, Field::kBody);
    return body.empty() ? std::nullopt : DocstringOf(syntax_, body[0]);
  }

  Definition Start(Definition::Kind kind, std::string name, const Node& node) const {
    return {.kind = kind,
            .name = std::move(name),
            .line = lines_.Line(node.begin),
            .end_line = lines_.Line(std::max(node.begin + 1, node.end) - 1)};
  }

  // Whether this is `if __name__ == "__main__":`, which does not run on import.
  bool IsMainGuard(const Node& node) const {
    const std::string test = node.kind == kIf ? SourceOf(syntax_, Child(node, Field::kTest)) : "";
    return (test == "__name__ == '__main__'" || test == "__name__ == \"__main__\"") &&
           Child(node, Field::kOrelse) == nullptr;
  }

  // A block that is indented for no reason, rather than one under a broken header.
  bool IsStrayBlock(const Node& node) const {
    return node.kind == kError && node.size > 1 &&
           lines_.Line((&node + 1 - node.size)->begin) == lines_.Line(node.begin);
  }

  // `self` is not empty inside `__init__`, where only assignments to its attributes count.
  void AddBlock(const Node& parent, Scope& scope, Runs outer, std::string_view self = "") {
    const Clauses clauses(syntax_, parent, version_);
    const std::vector<const Node*> statements = InnerStatements(syntax_, parent);
    // A `try`'s statements after this one are in a handler, and so conditional.
    const Node* last_sure =
        parent.kind == kTry || parent.kind == kTryStar ? Child(parent, Field::kBody) : nullptr;
    for (size_t i = 0; i < statements.size(); ++i) {
      const Node& node = *statements[i];
      const bool handler = last_sure != nullptr && &node > last_sure && node.field == Field::kBody;
      const Runs runs = std::max({outer, clauses.At(node), handler ? Runs::kMaybe : Runs::kAlways});
      if (runs == Runs::kNever) continue;
      const bool maybe = runs != Runs::kAlways;
      scope.for_type_checkers = runs == Runs::kForTypeCheckers;
      const bool same_block = i + 1 < statements.size() &&
                              statements[i + 1] - statements[i + 1]->size == &node &&
                              statements[i + 1]->field == node.field;
      if (self.empty() && scope.path.empty()) exports_.Add(node, maybe);
      if (node.kind == kAssign || node.kind == kAnnAssign) {
        AddAssignment(node, same_block ? statements[i + 1] : nullptr, scope, maybe, self);
      } else if ((node.kind >= kFor && node.kind <= kTryStar && node.kind != kRaise) ||
                 IsStrayBlock(node)) {
        if (!IsMainGuard(node)) AddBlock(node, scope, runs, self);
      } else if (self.empty() && !(handler && IsFallback(node, scope))) {
        AddStatement(node, scope);
      }
    }
  }

  bool IsFallback(const Node& node, Scope& scope) const {
    return (IsFunction(node) || node.kind == kClassDef) &&
           scope.Find(NameOf(syntax_, node)) != nullptr;
  }

  void AddStatement(const Node& node, Scope& scope) {
    Checkpoint();
    if (IsFunction(node)) return AddFunction(node, scope);
    if (node.kind == kClassDef) return AddClass(node, scope);
    if (node.kind == kImport || node.kind == kImportFrom) return AddImport(node, scope);
    if (node.kind == kDelete) {
      for (const Node* target : Children(node)) scope.Remove(SourceOf(syntax_, target));
    } else if (node.kind == kTypeAlias) {
      Definition alias = Start(Definition::kTypeAlias, NameOf(syntax_, node), node);
      alias.type_parameters = SourcesOf(syntax_, node, Field::kTypeParams);
      alias.value = SourceOf(syntax_, Child(node, Field::kValue));
      scope.Bind(std::move(alias));
    }
  }

  void AddClass(const Node& node, Scope& scope) {
    Definition definition = Start(Definition::kClass, NameOf(syntax_, node), node);
    definition.docstring = Docstring(node);
    definition.decorators = SourcesOf(syntax_, node, Field::kDecoratorList);
    definition.type_parameters = SourcesOf(syntax_, node, Field::kTypeParams);
    definition.bases = SourcesOf(syntax_, node, Field::kBases);
    for (std::string& keyword : SourcesOf(syntax_, node, Field::kKeywords))
      definition.bases.push_back(std::move(keyword));
    auto members = std::make_unique<Scope>();
    members->path =
        Utf8Prefix(Cat(scope.path, scope.path.empty() ? "" : ".", definition.name), 1000);
    AddBlock(node, *members, Runs::kAlways);
    scope.Bind(std::move(definition)).members = std::move(members);
  }

  // A decorator's original name, so that `over` is known after `import overload as over`.
  static std::string_view Meaning(std::string_view decorator, Scope& scope) {
    const Scope::Entry* entry = scope.Find(std::string(decorator));
    return LastName(entry != nullptr && entry->definition.kind == Definition::kImport
                        ? entry->definition.value
                        : decorator);
  }

  void AddFunction(const Node& node, Scope& scope) {
    Definition function = Start(Definition::kFunction, NameOf(syntax_, node), node);
    function.docstring = Docstring(node);
    function.decorators = SourcesOf(syntax_, node, Field::kDecoratorList);
    function.signature = SignatureOf(syntax_, node);
    if (node.kind == kAsyncFunctionDef) AddLabel(function, "async");
    Scope::Entry* old = scope.Find(function.name);
    bool overload = false;
    for (const std::string& decorator : function.decorators) {
      const std::string_view meaning = Meaning(decorator, module_);
      const bool own = old != nullptr && old->definition.kind == Definition::kProperty &&
                       decorator.starts_with(function.name + ".");
      if (own && (meaning == "setter" || meaning == "deleter"))
        return AddLabel(old->definition, meaning == "setter" ? "writable" : "deletable");
      overload = overload || meaning == "overload";
      if (meaning == "property" || meaning == "cached_property" || meaning == "abstractproperty" ||
          (own && meaning == "getter"))
        function.kind = Definition::kProperty;
      if (meaning == "cached_property") AddLabel(function, "cached");
      if (meaning == "staticmethod" || meaning == "classmethod" || meaning == "abstractmethod")
        AddLabel(function, meaning);
    }
    if (old != nullptr && old->definition.kind == Definition::kFunction &&
        !old->definition.signature) {
      function.overloads = std::move(old->definition.overloads);
      if (overload) function.line = old->definition.line;
      if (!function.docstring) function.docstring = old->definition.docstring;
    }
    if (function.signature && (overload || function.kind == Definition::kProperty)) {
      Signature signature = *std::move(function.signature);
      function.signature.reset();
      if (function.kind == Definition::kProperty) function.annotation = signature.returns;
      if (overload) function.overloads.push_back(std::move(signature));
    }
    const bool init = function.name == "__init__" && !scope.path.empty() && function.signature &&
                      !function.signature->parameters.empty();
    const Parameter* first = init ? function.signature->parameters.data() : nullptr;
    const std::string self = init && first->kind < Parameter::kVarPositional ? first->name : "self";
    scope.Bind(std::move(function));
    if (init) AddBlock(node, scope, Runs::kAlways, self);
  }

  void AddImport(const Node& node, Scope& scope) {
    std::string from = node.kind == kImportFrom ? ModuleOf(syntax_, node) : "";
    if (!from.empty() && from.back() != '.') from.push_back('.');
    for (const Node* alias : Children(node, Field::kNames)) {
      const std::string name = NameOf(syntax_, *alias);
      const std::string as = NameOf(syntax_, *alias, Field::kAsname);
      // `import a.b` binds `a`.
      Definition import =
          Start(Definition::kImport, as.empty() ? name.substr(0, name.find('.')) : as, node);
      import.value = from + (as.empty() ? import.name : name);
      if (as == name) AddLabel(import, "reexport");
      scope.Bind(std::move(import));
    }
  }

  void AddAssignment(const Node& node, const Node* next, Scope& scope, bool conditional,
                     std::string_view self) {
    const std::string value = SourceOf(syntax_, Child(node, Field::kValue));
    const std::string annotation = SourceOf(syntax_, Child(node, Field::kAnnotation));
    std::vector<const Node*> stack =
        Children(node, node.kind == kAssign ? Field::kTargets : Field::kTarget);
    // The docstring and the value are copied to only so many targets, or the cost would be
    // quadratic.
    int copies = 16;
    for (std::ranges::reverse(stack); !stack.empty();) {
      const Node& target = *stack.back();
      stack.pop_back();
      if (target.kind == kTuple || target.kind == kList || target.kind == kStarred) {
        const std::vector<const Node*> elements = Children(target);
        stack.insert(stack.end(), elements.rbegin(), elements.rend());
        continue;
      }
      const bool attribute =
          target.kind == kAttribute && syntax_.Spelling(*Child(target, Field::kValue)) == self;
      if (self.empty() ? target.kind != kName : !attribute) continue;
      Definition variable = Start(
          Definition::kVariable,
          attribute ? NameOf(syntax_, target, Field::kAttr) : SourceOf(syntax_, &target), node);
      variable.annotation = annotation;
      if (copies-- > 0 && (target.field == Field::kTargets || target.field == Field::kTarget)) {
        variable.value = value;
        variable.docstring = DocstringOf(syntax_, next);
      }
      if (attribute) AddLabel(variable, "instance");
      AddVariable(std::move(variable), scope, conditional);
    }
  }

  static void AddVariable(Definition variable, Scope& scope, bool conditional) {
    if (Scope::Entry* old = scope.Find(variable.name)) {
      if (!scope.for_type_checkers) std::erase(old->definition.labels, kTypeChecking);
      // `f = wrap(f)` is a decorator spelled out.
      const std::string argument = Cat("(", variable.name, ")");
      if (old->definition.kind == Definition::kFunction && variable.labels.empty() &&
          variable.value.ends_with(argument) && variable.value != "property" + argument &&
          old->definition.decorators.size() < 100) {
        std::vector<std::string>& decorators = old->definition.decorators;
        decorators.insert(decorators.begin(),
                          variable.value.substr(0, variable.value.size() - argument.size()));
        const std::string_view name = decorators.front();
        if (name == "staticmethod" || name == "classmethod") AddLabel(old->definition, name);
        return;
      }
      // A fallback, such as `except ImportError: yaml = None`, does not hide the real thing.
      if (conditional ||
          (old->definition.kind == Definition::kProperty && !variable.labels.empty()))
        return;
      if (variable.annotation.empty()) variable.annotation = old->definition.annotation;
      if (!variable.docstring) variable.docstring = old->definition.docstring;
    }
    const std::string_view type = LastName(variable.annotation);
    const bool capitals = std::ranges::any_of(variable.name, absl::ascii_isupper) &&
                          std::ranges::none_of(variable.name, absl::ascii_islower);
    if (capitals || type == "Final") variable.kind = Definition::kConstant;
    if (type == "TypeAlias") variable.kind = Definition::kTypeAlias;
    scope.Bind(std::move(variable));
  }

  const Syntax& syntax_;
  const LineTable& lines_;
  const int version_;
  ExportTracker exports_;
  Scope module_;
  ModuleApi api_;
};

}  // namespace

ModuleApi ExtractApi(const Syntax& syntax, const LineTable& lines, int version) {
  return Extractor(syntax, lines, version).Run();
}

}  // namespace tercet::python
