#include "client/lib/port/reference/corpus.h"

#include <algorithm>
#include <charconv>

#include "base/json.h"

namespace tercet::port {
namespace {

// Each wave sends these to the server, so they stay well within its limits.
constexpr size_t kMaxKeptCases = 4000;
constexpr size_t kMaxKeptBytes = 1 << 20;
constexpr size_t kMaxKeptCaseBytes = 2000;
constexpr int kMaxKeptConstants = 1024;

constexpr size_t kMaxSamples = 48;
constexpr size_t kMaxSampleBytes = 300;

}  // namespace

bool Corpus::Add(const std::string& args, const Outcome& outcome, bool always) {
  bool is_new = false;
  if (!outcome.coverage.empty()) {
    if (const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(outcome.coverage);
        document.ok()) {
      const Json& news = document->root();
      for (const Json* each : news["reached"].Elements())
        is_new |= reached_.insert(each->String()).second;
      for (const Json* each : news["goals"].Elements()) goals_.insert(each->String());
      for (const Json* each : news["texts"].Elements()) AddText(each->String());
      for (const Json* each : news["ints"].Elements())
        AddConstant('i', each->String(), *constants_.mutable_ints());
      for (const Json* each : news["patterns"].Elements())
        AddConstant('p', each->String(), *constants_.mutable_patterns());
    }
  }
  // Most new paths are ways to refuse an input. Mutating those seldom gives a valid one, so
  // accepted cases are kept too, until they are the majority.
  const bool accepted = outcome.accepted();
  if (accepted && samples_.size() < kMaxSamples && args.size() < kMaxSampleBytes)
    samples_.emplace(args, outcome.text.size() < kMaxSampleBytes ? outcome.text : "");
  const bool needed = accepted && accepted_ < 2 * (std::ssize(cases_) - accepted_) &&
                      std::ranges::count(cases_, args) == 0;
  if ((is_new || always || needed) && args.size() <= kMaxKeptCaseBytes &&
      cases_.size() < kMaxKeptCases && bytes_ < kMaxKeptBytes &&
      outcome.kind <= Outcome::kUnusable) {
    bytes_ += cases_.emplace_back(args).size();
    accepted_ += accepted ? 1 : 0;
  }
  return is_new;
}

void Corpus::AddConstant(char kind, const std::string& value,
                         google::protobuf::RepeatedPtrField<std::string>& all) {
  if (all.size() < kMaxKeptConstants && known_constants_.insert(kind + value).second)
    *all.Add() = value;
}

Coverage Corpus::coverage() const {
  Coverage coverage;
  for (const std::string& goal : goals_) {
    const bool reached = reached_.contains(goal);
    if (goal.ends_with('+') || goal.ends_with('-')) {
      ++coverage.branches;
      coverage.reached += reached ? 1 : 0;
      continue;
    }
    const size_t colon = goal.rfind(':');
    int line = 0;
    std::from_chars(goal.data() + colon + 1, goal.data() + goal.size(), line);
    (reached ? coverage.run : coverage.missed)[goal.substr(0, colon)].insert(line);
  }
  return coverage;
}

}  // namespace tercet::port
