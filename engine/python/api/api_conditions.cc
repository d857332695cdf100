#include "engine/python/api/api_conditions.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/python/api/api_text.h"

namespace tercet::python {
namespace {

constexpr int kMaxTestDepth = 8;

// For a test such as `sys.version_info[:2]>=(3,11)`, with no spaces.
std::optional<bool> PassesVersionTest(absl::string_view test, int version) {
  absl::ConsumePrefix(&test, "sys.");
  if (!absl::ConsumePrefix(&test, "version_info")) return std::nullopt;
  std::vector<int> ours = {3, version, 99, 0, 0};  // The last of the version's releases.
  if (absl::ConsumePrefix(&test, "[:2]") || absl::ConsumePrefix(&test, "[0:2]")) ours.resize(2);
  if (absl::ConsumePrefix(&test, "[:3]")) ours.resize(3);
  if (absl::ConsumePrefix(&test, "[0]") || absl::ConsumePrefix(&test, ".major")) ours = {3};
  if (absl::ConsumePrefix(&test, "[1]") || absl::ConsumePrefix(&test, ".minor")) ours = {version};
  const absl::string_view sign = test.substr(0, test.find_first_not_of("<>=!"));
  std::vector<int> theirs;
  for (const absl::string_view part :
       absl::StrSplit(test.substr(sign.size()), absl::ByAnyChar("(,)"), absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(part, &theirs.emplace_back())) return std::nullopt;
  }
  if (sign.empty() || theirs.empty()) return std::nullopt;
  if (sign == "!=") return ours != theirs;
  return ours == theirs ? sign.back() == '=' : sign[0] == (ours < theirs ? '<' : '>');
}

// Nothing if only running it would tell.
std::optional<bool> TruthOf(const Syntax& syntax, const Node& test, int version, int depth = 0) {
  if (depth > kMaxTestDepth) return std::nullopt;
  if (test.tag == Tag::kNot) {
    const std::optional<bool> inner = TruthOf(syntax, (&test)[-1], version, depth + 1);
    return inner ? std::optional(!*inner) : std::nullopt;
  }
  if (test.kind == NodeKind::kBoolOp) {
    const bool decisive = test.tag == Tag::kOr;
    std::optional<bool> all = !decisive;
    for (const Node* part : Children(test)) {
      const std::optional<bool> truth = TruthOf(syntax, *part, version, depth + 1);
      if (truth == decisive) return truth;
      if (!truth) all.reset();
    }
    return all;
  }
  if (test.kind != NodeKind::kCompare) return std::nullopt;
  std::string text = SourceOf(syntax, &test);
  std::erase(text, ' ');
  return PassesVersionTest(text, version);
}

}  // namespace

bool IsTypeChecking(const Syntax& syntax, const Node& test) {
  return syntax.Spelling(test.kind == NodeKind::kAttribute ? (&test)[-1] : test) == "TYPE_CHECKING";
}

Clauses::Clauses(const Syntax& syntax, const Node& statement, int version) {
  Runs rest = Runs::kAlways;
  for (const Node* clause = &statement; clause != nullptr && clause->kind == NodeKind::kIf;) {
    const Node& test = *Child(*clause, Field::kTest);
    Runs body = Runs::kMaybe;
    Runs others = Runs::kMaybe;
    if (const std::optional<bool> truth = TruthOf(syntax, test, version)) {
      body = *truth ? Runs::kAlways : Runs::kNever;
      others = *truth ? Runs::kNever : Runs::kAlways;
    } else if (IsTypeChecking(syntax, test.tag == Tag::kNot ? (&test)[-1] : test)) {
      (test.tag == Tag::kNot ? others : body) = Runs::kForTypeCheckers;
    }
    if (const Node* last = Child(*clause, Field::kBody))
      ends_.emplace_back(last->end, std::max(rest, body));
    rest = std::max(rest, others);
    clause = Child(*clause, Field::kOrelse);
    if (clause != nullptr && syntax.text[clause->begin] != 'e') break;  // It is no `elif`.
  }
  ends_.emplace_back(UINT32_MAX, rest);
}

Runs Clauses::At(const Node& inner) const {
  return std::ranges::lower_bound(ends_, inner.end, {}, &std::pair<uint32_t, Runs>::first)->second;
}

}  // namespace tercet::python
