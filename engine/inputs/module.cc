#include "engine/inputs/module.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/python/parser.h"

namespace tercet::inputs {
namespace {

uint32_t WordAt(const std::string& column, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, &column[index * sizeof(word)], sizeof(word));
  return word;
}

bool IsMainGuard(Expr statement) {
  return statement.Is(NodeKind::kIf) && statement[Field::kTest][Field::kLeft].value() == "__name__";
}

}  // namespace

std::string_view Expr::value() const {
  if (node_ == nullptr) return "";
  const size_t index = node_ - parsed_->nodes.data();
  const python::TreeColumns& columns = parsed_->columns;
  const uint32_t begin = index == 0 ? 0 : WordAt(columns.value_ends, index - 1);
  return std::string_view(columns.values).substr(begin, WordAt(columns.value_ends, index) - begin);
}

std::string Expr::Quote() const {
  if (node_ == nullptr) return "nothing";
  const std::string_view all =
      std::string_view(parsed_->text).substr(node_->begin, node_->end - node_->begin);
  const std::string_view shown = Utf8Prefix(all.substr(0, all.find('\n')), 80);
  return Cat("`", shown, shown.size() < all.size() ? "...`" : "`");
}

int Expr::line() const {
  return 1 + static_cast<int>(
                 std::count(parsed_->text.begin(), parsed_->text.begin() + node_->begin, '\n'));
}

Expr Expr::operator[](Field field) const {
  return {parsed_, node_ != nullptr ? python::Child(*node_, field) : nullptr};
}

std::vector<Expr> Expr::All(Field field) const {
  Checkpoint();
  std::vector<Expr> children;
  if (node_ == nullptr) return children;
  for (const python::Node* child : python::Children(*node_, field))
    children.emplace_back(parsed_, child);
  return children;
}

std::vector<Expr> Expr::Descendants() const {
  std::vector<Expr> all;
  all.reserve(node_->size);
  for (const python::Node* node = node_ + 1 - node_->size; node <= node_; ++node)
    all.emplace_back(parsed_, node);
  return all;
}

Expr Expr::Keyword(std::string_view name) const {
  for (const Expr keyword : All(Field::kKeywords)) {
    if (keyword[Field::kArg].value() == name) return keyword[Field::kValue];
  }
  return {};
}

absl::StatusOr<std::unique_ptr<Module>> Module::Parse(std::string source) {
  auto module = std::make_unique<Module>();
  ASSIGN_OR_RETURN(const Expr root, module->Add(std::move(source)));
  std::vector<Expr> pending = root.All();
  for (std::ranges::reverse(pending); !pending.empty();) {
    const Expr statement = pending.back();
    pending.pop_back();
    module->Bind(statement);
    // Only `if` and `try` are entered, and not a handler, which binds only fallbacks, as for a
    // failed import.
    if ((!statement.Is(NodeKind::kIf) && !statement.Is(NodeKind::kTry)) || IsMainGuard(statement))
      continue;
    const std::vector<Expr> inner = statement.All();
    pending.insert(pending.end(), inner.rbegin(), inner.rend());
  }
  return module;
}

absl::StatusOr<Expr> Module::Add(std::string source) {
  python::Source decoded = {.text = std::move(source)};
  python::Decode(decoded);
  ParsedText& parsed = texts_.emplace_back(ParsedText{.text = decoded.text});
  ASSIGN_OR_RETURN(python::ParsedFile file,
                   python::Parser().Parse(decoded, {.tree = true, .fold_constants = true}, {}));
  if (!file.errors.empty() || !file.tree)
    return Invalid("line ", file.errors[0].line, ": ", file.errors[0].message);
  const python::TreeColumns& columns = parsed.columns = *std::move(file.tree);
  for (size_t i = 0; i < columns.kinds.size(); ++i) {
    parsed.nodes.push_back(
        {static_cast<NodeKind>(columns.kinds[i]), static_cast<Field>(columns.fields[i]),
         static_cast<Tag>(columns.tags[i]), python::Origin::kTokens, WordAt(columns.sizes, i),
         WordAt(columns.begins, i), WordAt(columns.ends, i)});
  }
  return Expr(&parsed, &parsed.nodes.back());
}

absl::StatusOr<Expr> Module::ParseExpression(std::string_view text) {
  const absl::StatusOr<Expr> root = Add(Cat("(", text, "\n)"));
  if (root.ok() && root->All().size() == 1 && (*root)[Field::kBody].Is(NodeKind::kExpr))
    return (*root)[Field::kBody][Field::kValue];
  return Invalid("`", RepairUtf8(text.substr(0, 80)), "` is not a Python expression");
}

void Module::Bind(Expr statement) {
  using enum NodeKind;
  const auto bind = [&](Expr name, Expr meaning) {
    if (meaning && (name.Is(kName) || name.Is(kIdentifier))) names_[name.value()] = meaning;
  };
  if (python::IsFunction(*statement.node()) || statement.Is(kClassDef) || statement.Is(kTypeAlias))
    bind(statement[Field::kName], statement);
  if (statement.Is(kAnnAssign)) bind(statement[Field::kTarget], statement[Field::kValue]);
  if (statement.Is(kAssign)) {
    for (const Expr target : statement.All(Field::kTargets)) bind(target, statement[Field::kValue]);
  }
  if (!statement.Is(kImportFrom)) return;
  for (const Expr alias : statement.All(Field::kNames)) {
    const Expr name = alias[Field::kName];
    imports_[(alias[Field::kAsname] ? alias[Field::kAsname] : name).value()] = {statement,
                                                                                name.value()};
  }
}

Expr Module::Find(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? Expr() : found->second;
}

Expr Module::FindImport(std::string_view name) const {
  const auto found = imports_.find(name);
  return found == imports_.end() ? Expr() : found->second.statement;
}

std::vector<Expr> Module::Functions() const {
  std::vector<Expr> functions;
  for (const auto& [name, meaning] : names_) {
    if (python::IsFunction(*meaning.node())) functions.push_back(meaning);
  }
  std::ranges::sort(functions, {}, [](Expr function) { return function.node()->begin; });
  return functions;
}

std::string_view Module::ExternalName(Expr name) const {
  if (name.Is(NodeKind::kCall)) name = name[Field::kFunc];
  if (name.Is(NodeKind::kSubscript)) name = name[Field::kValue];
  if (name.Is(NodeKind::kAttribute)) return name[Field::kAttr].value();
  if (!name.Is(NodeKind::kName) || Find(name.value())) return "";
  const auto imported = imports_.find(name.value());
  return imported == imports_.end() ? name.value() : imported->second.name;
}

std::optional<python::Literal> Module::Evaluate(Expr expression) const {
  int budget = 200;  // Constants may refer to each other in a cycle.
  return Evaluate(expression, budget);
}

std::optional<python::Literal> Module::Evaluate(Expr expression, int& budget) const {
  using python::Literal;
  if (!expression || --budget < 0) return std::nullopt;
  const Tag tag = expression.IsString() ? Tag::kStr : expression.tag();
  if (expression.Is(NodeKind::kConstant)) {
    if (tag != Tag::kInt && tag != Tag::kFloat && tag != Tag::kStr && tag != Tag::kBytes)
      return std::nullopt;
    return Literal{tag, std::string(expression.value())};
  }
  if (expression.Is(NodeKind::kUnaryOp)) {
    const std::optional<Literal> operand = Evaluate(expression[Field::kOperand], budget);
    return operand ? python::ApplyUnary(tag, *operand) : std::nullopt;
  }
  if (expression.Is(NodeKind::kBinOp)) {
    const std::optional<Literal> left = Evaluate(expression[Field::kLeft], budget);
    const std::optional<Literal> right = Evaluate(expression[Field::kRight], budget);
    return left && right ? python::ApplyBinary(tag, *left, *right) : std::nullopt;
  }
  std::string name(ExternalName(expression));
  if (expression.Is(NodeKind::kCall))
    name = name == "float" ? absl::AsciiStrToLower(ToAbsl(expression[Field::kArgs].value())) : "";
  if (name == "inf" || name == "-inf" || name == "nan") return Literal{Tag::kFloat, name};
  if (name == "pi") return Literal{Tag::kFloat, "3.141592653589793"};
  if (name == "maxsize") return Literal{Tag::kInt, "9223372036854775807"};
  return expression.Is(NodeKind::kName) ? Evaluate(Find(expression.value()), budget) : std::nullopt;
}

}  // namespace tercet::inputs
