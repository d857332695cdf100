#include "engine/package/changes/signature_changes.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/checkpoint.h"
#include "base/status.h"
#include "engine/package/changes/spelling.h"

namespace tercet::package {
namespace {

using python::Parameter;
using Parameters = std::span<const Parameter>;

bool ByPosition(const Parameter& one) { return one.kind <= Parameter::kPositionalOrKeyword; }
bool ByName(const Parameter& one) {
  return one.kind == Parameter::kPositionalOrKeyword || one.kind == Parameter::kKeywordOnly;
}

const char* KindOfParameter(const Parameter& one) {
  constexpr const char* kNames[] = {"positional-only", "positional or keyword",
                                    "variadic positional", "keyword-only", "variadic keyword"};
  return kNames[one.kind - 1];
}

// The parameter that takes the place of before[i]. No caller sees the name of one that it cannot
// pass by name.
const Parameter* Successor(Parameters before, size_t i, Parameters after) {
  Checkpoint(std::ssize(after));
  const Parameter& one = before[i];
  auto found = ByName(one) || ByPosition(one)
                   ? std::ranges::find(after, one.name, &Parameter::name)
                   : std::ranges::find(after, one.kind, &Parameter::kind);
  if (found == after.end() && !ByName(one) && !ByPosition(one))
    found = std::ranges::find(after, one.name, &Parameter::name);
  if (found != after.end()) return &*found;
  return one.kind == Parameter::kPositionalOnly && i < after.size() && ByPosition(after[i])
             ? &after[i]
             : nullptr;
}

// Such as "1000" for `1_000`, and "hashkey" for `keys.hashkey`.
std::string ValueSpelling(const std::string& value) {
  std::string digits = value;
  std::erase(digits, '_');
  double number = 0;
  if (absl::ascii_isdigit(value[0]) && value.size() < 16 && absl::SimpleAtod(digits, &number))
    return absl::StrFormat(
        "%.17g%s", number,
        !value.starts_with("0x") && value.find_first_of(".eE") != std::string::npos ? "." : "");
  const bool is_dotted = std::ranges::all_of(
      value, [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; });
  return is_dotted && absl::ascii_islower(value[0]) ? value.substr(value.rfind('.') + 1)
                                                    : PlainSpelling(value);
}

}  // namespace

bool ValuesDiffer(const std::string& before, const std::string& after) {
  if (before == after || before.empty() || after.empty() || before == "..." || after == "...")
    return false;
  return ValueSpelling(before) != ValueSpelling(after);
}

bool TypesDiffer(const std::string& before, const std::string& after) {
  return before != after && !before.empty() && !after.empty() &&
         TypeSpelling(before) != TypeSpelling(after);
}

void AddSignatureChanges(const std::string& name, const python::Signature& old_signature,
                         const python::Signature& new_signature, std::vector<ApiChange>& changes) {
  const Parameters before = old_signature.parameters;
  const Parameters after = new_signature.parameters;
  const auto add = [&](const char* change, bool breaking, const auto&... detail) {
    changes.push_back({name, change, breaking, Cat(detail...)});
  };
  const bool takes_more =
      std::ranges::count(after, Parameter::kVarPositional, &Parameter::kind) > 0;
  const bool takes_others = std::ranges::count(after, Parameter::kVarKeyword, &Parameter::kind) > 0;
  const bool took_more =
      std::ranges::count(before, Parameter::kVarPositional, &Parameter::kind) > 0;
  std::vector<bool> is_old(after.size());
  for (size_t i = 0; i < before.size(); ++i) {
    const Parameter& was = before[i];
    const Parameter* const now = Successor(before, i, after);
    const bool is_variadic = !ByName(was) && !ByPosition(was);
    if (now == nullptr) {
      add("parameter_removed",
          is_variadic || (ByPosition(was) && !takes_more) || (ByName(was) && !takes_others),
          was.name, " was removed");
      continue;
    }
    const auto place = static_cast<size_t>(now - after.data());
    is_old[place] = true;
    if (ByPosition(was) && ByPosition(*now) && place != i)
      add("parameter_moved", true, was.name, " moved from position ", i + 1, " to ", place + 1);
    if (was.kind != now->kind) {
      add("parameter_kind_changed",
          is_variadic || (ByPosition(was) && !ByPosition(*now)) || (ByName(was) && !ByName(*now)),
          was.name, " was ", KindOfParameter(was), ", and is ", KindOfParameter(*now));
    }
    if (!is_variadic && (ByName(*now) || ByPosition(*now)) &&
        was.default_value.empty() != now->default_value.empty()) {
      const bool required = now->default_value.empty();
      add(required ? "parameter_now_required" : "parameter_now_optional", required, was.name,
          required ? " lost its default" : " got a default");
    }
    if (ValuesDiffer(was.default_value, now->default_value))
      add("default_changed", true, "the default of ", was.name, " was ", was.default_value,
          ", and is ", now->default_value);
    if (TypesDiffer(was.annotation, now->annotation))
      add("annotation_changed", false, was.name, " was ", was.annotation, ", and is ",
          now->annotation);
  }
  for (size_t i = 0; i < after.size(); ++i) {
    const bool required =
        (ByName(after[i]) || ByPosition(after[i])) && after[i].default_value.empty();
    const bool displaces = ByPosition(after[i]) && took_more;
    if (!is_old[i])
      add("parameter_added", required || displaces, after[i].name, " was added",
          required ? ", with no default"
                   : (displaces ? ", and takes what went to the variadic parameter" : ""));
  }
  if (TypesDiffer(old_signature.returns, new_signature.returns))
    add("annotation_changed", false, "the result was ", old_signature.returns, ", and is ",
        new_signature.returns);
}

}  // namespace tercet::package
