#include "engine/inputs/hints.h"

#include <algorithm>
#include <map>

#include "base/number_text.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/inputs/value.h"

namespace tercet::inputs {
namespace {

// The most constants of each type. Those nearest the function are kept.
constexpr size_t kMaxConstants = 256;
constexpr size_t kMaxGivenConstants = 1024;
constexpr size_t kLongestText = 200;
constexpr size_t kLongestGivenPattern = 4000;

template <typename T>
void Keep(T constant, std::vector<T>& all, size_t most = kMaxConstants) {
  if (all.size() < most && std::ranges::count(all, constant) == 0)
    all.push_back(std::move(constant));
}

void AddConstant(const python::Literal& literal, Hints& hints) {
  const std::string& value = literal.value;
  if (literal.type == Tag::kInt) return Keep(mpz_class(value), hints.ints);
  if (literal.type == Tag::kFloat) return Keep(ParseDouble(value), hints.floats);
  std::u32string text;
  if (literal.type == Tag::kStr) text = ToCodePoints(value);
  for (size_t i = 0; literal.type == Tag::kBytes && i < value.size(); ++i)
    text.push_back(static_cast<uint8_t>(value[i]));
  std::erase_if(text, [](char32_t c) { return c >= 0xD800 && c <= 0xDFFF; });
  if (!text.empty()) Keep(text.substr(0, kLongestText), hints.texts);
}

// Whether the truth of `test` is that of a value, and not of a comparison.
bool IsBareValue(Expr test) {
  return test.Is(NodeKind::kName) || test.Is(NodeKind::kAttribute) ||
         test.Is(NodeKind::kSubscript) || test[Field::kFunc][Field::kAttr].value() == "get";
}

std::string_view UseOf(const Module& module, Expr node) {
  using enum NodeKind;
  static const std::map<Tag, std::string_view> operators = {
      {Tag::kAdd, "+"}, {Tag::kMult, "*"}, {Tag::kDiv, "/"},     {Tag::kFloorDiv, "//"},
      {Tag::kMod, "%"}, {Tag::kPow, "**"}, {Tag::kLShift, "<<"}, {Tag::kRShift, ">>"}};
  if (const auto found = operators.find(node.tag()); found != operators.end()) return found->second;
  if (node.Is(kCall)) return module.ExternalName(node);
  if (node.Is(kSubscript)) return "[]";
  if (node.Is(kFormattedValue)) return "format";
  const bool tests_truth = node.Is(kBoolOp) || node.tag() == Tag::kNot
                               ? std::ranges::any_of(node.All(), IsBareValue)
                               : IsBareValue(node[Field::kTest]) || IsBareValue(node[Field::kIfs]);
  return tests_truth ? "truth" : "";
}

void AddPattern(const Module& module, Expr call, Hints& hints) {
  const std::vector<Expr> arguments = call.All(Field::kArgs);
  if (call[Field::kFunc][Field::kValue].value() != "re" || arguments.empty()) return;
  const std::optional<python::Literal> pattern = module.Evaluate(arguments[0]);
  if (pattern && pattern->type == Tag::kStr && FindInvalidUtf8(pattern->value) == std::string::npos)
    Keep(ToCodePoints(pattern->value).substr(0, 2 * kLongestText), hints.patterns);
}

// The name whose value `node` changes in place, if any.
std::string_view MutatedBy(const Module& module, Expr node) {
  constexpr std::string_view kMethods =
      " add append appendleft clear discard extend insert pop popitem popleft remove reverse "
      "setdefault sort update ";
  const std::string_view called = node.Is(NodeKind::kCall) ? module.ExternalName(node) : "?";
  Expr target;
  if (node.tag() == Tag::kStore || node.tag() == Tag::kDel) target = node[Field::kValue];
  if (kMethods.find(Cat(" ", called, " ")) != std::string_view::npos)
    target = node[Field::kFunc][Field::kValue];
  if ((called.starts_with("heap") || called.starts_with("insort")) && node[Field::kArgs])
    target = node.All(Field::kArgs)[0];
  while (target.Is(NodeKind::kSubscript) || target.Is(NodeKind::kAttribute))
    target = target[Field::kValue];
  return target.Is(NodeKind::kName) ? target.value() : "";
}

}  // namespace

absl::Status AddConstants(const GivenConstants& given, Hints& hints) {
  for (const std::string& text : given.texts) {
    if (!text.empty())
      Keep(ToCodePoints(Utf8Prefix(text, kLongestText)), hints.texts, kMaxGivenConstants);
  }
  for (const std::string& pattern : given.patterns)
    Keep(ToCodePoints(Utf8Prefix(pattern, kLongestGivenPattern)), hints.patterns,
         kMaxGivenConstants);
  for (const std::string& digits : given.ints) {
    mpz_class integer;
    if (digits.size() > kLongestText || integer.set_str(digits, 10) != 0)
      return Invalid("constants.ints has \"", Utf8Prefix(digits, 40),
                     "\", which is not an integer of up to ", kLongestText, " digits");
    Keep(std::move(integer), hints.ints, kMaxGivenConstants);
  }
  return absl::OkStatus();
}

Hints FindHints(const Module& module, Expr function) {
  Hints hints;
  std::vector<Expr> definitions = {function};
  std::set<std::string_view> seen = {function[Field::kName].value()};
  for (size_t i = 0; i < definitions.size(); ++i) {
    const std::vector<Expr> nodes = definitions[i].Descendants();
    // Backwards, so that a subtree can be passed over.
    for (size_t end = nodes.size(); end > 0; --end) {
      const Expr node = nodes[end - 1];
      const Field field = node.node()->field;
      const bool is_message =
          node.Is(NodeKind::kRaise) || python::IsDocstring(*node.node()) || field == Field::kMsg;
      if (is_message || field == Field::kReturns) {
        end -= node.node()->size - 1;
        continue;
      }
      if (const std::string_view use = UseOf(module, node);
          !use.empty() && !(node.Is(NodeKind::kSubscript) && field == Field::kAnnotation))
        hints.uses.emplace(use);
      if (node.Is(NodeKind::kName) && module.Find(node.value()) && seen.insert(node.value()).second)
        definitions.push_back(module.Find(node.value()));
      if (node.Is(NodeKind::kCall)) AddPattern(module, node, hints);
      if (i == 0) hints.mutated.emplace(MutatedBy(module, node));
      if (!node.Is(NodeKind::kConstant) && !node.Is(NodeKind::kBinOp)) continue;
      if (const std::optional<python::Literal> literal = module.Evaluate(node))
        AddConstant(*literal, hints);
    }
  }
  const auto uses_any = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return hints.uses.contains(name); });
  };
  hints.reads_numbers =
      uses_any({"int", "float", "Decimal", "Fraction", "isdigit", "isdecimal", "isnumeric"});
  hints.uses_case = uses_any(
      {"lower", "upper", "casefold", "title", "capitalize", "swapcase", "islower", "isupper"});
  hints.uses_whitespace =
      uses_any({"split", "rsplit", "splitlines", "strip", "lstrip", "rstrip", "isspace"});
  return hints;
}

}  // namespace tercet::inputs
