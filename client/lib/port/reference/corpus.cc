#include "client/lib/port/reference/corpus.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/json.h"

namespace tercet::port {
namespace {

// Each wave sends these to the server, so they stay well within its limits.
constexpr size_t kMaxKeptCases = 4000;
constexpr size_t kMaxKeptBytes = 1 << 20;
constexpr size_t kMaxKeptCaseBytes = 2000;
constexpr int kMaxKeptConstants = 1024;

constexpr int64_t kMaxAcceptedToFill = 40;
constexpr int kWavesOnBranch = 4;
constexpr size_t kFewBranches = 10;
constexpr size_t kMaxSamples = 48;
constexpr size_t kMaxSampleBytes = 300;

bool IsBranch(const std::string& goal) { return goal.ends_with('+') || goal.ends_with('-'); }
bool IsOwn(const std::string& goal) { return !goal.starts_with('/'); }

}  // namespace

bool Corpus::TakeFeatures(const Json& news, int64_t number, Kept& kept) {
  const Shortest mine = {news["size"].Int().value_or(0), number};
  bool is_new = false;
  for (const Json* feature : news["features"].Elements()) {
    const auto [entry, added] = features_.try_emplace(feature->String(), mine);
    if (!added && entry->second.size <= mine.size) continue;
    if (!added) Release(std::exchange(entry->second, mine).number);
    const bool is_count = entry->first.find('*') != std::string::npos;
    is_new = is_new || (added && !is_count);
    kept.only_counts = kept.only_counts && is_count;
    ++kept.uses;
  }
  return is_new;
}

void Corpus::TakeOperands(const Json& news, const std::string& args) {
  const int64_t size = news["size"].Int().value_or(0);
  for (const auto& [name, found] : news["operands"].Members()) {
    Branch& branch = branches_[std::string(name)];
    if (branch.size <= size || args.size() > kMaxKeptCaseBytes) continue;
    branch = {size};
    branch.shortest.set_args(args);
    v1::Constants& operands = *branch.shortest.mutable_operands();
    for (const Json* each : (*found)["texts"].Elements()) operands.add_texts(each->String());
    for (const Json* each : (*found)["ints"].Elements()) operands.add_ints(each->String());
    for (const Json* each : (*found)["patterns"].Elements()) operands.add_patterns(each->String());
  }
}

std::vector<v1::OpenBranch> Corpus::NextOpenBranches() {
  std::vector<v1::OpenBranch> open;
  size_t bytes = 0;
  for (auto& [name, branch] : branches_) {
    if (reached_.contains(name + "+") && reached_.contains(name + "-")) continue;
    // One that resists may be out of reach, so it gets fewer turns.
    ++branch.waves;
    if (branch.waves > kWavesOnBranch && branch.waves % (2 * kWavesOnBranch) != 0 &&
        branches_.size() > kFewBranches)
      continue;
    bytes += branch.shortest.ByteSizeLong();
    if (bytes < kMaxKeptBytes / 2) open.push_back(branch.shortest);
  }
  return open;
}

void Corpus::Release(int64_t number) {
  const auto found = cases_.find(number);
  if (found == cases_.end() || --found->second.uses > 0) return;
  bytes_ -= found->second.args.size();
  accepted_ -= found->second.accepted ? 1 : 0;
  cases_.erase(found);
}

bool Corpus::Add(const std::string& args, const Outcome& outcome, bool always) {
  const int64_t number = cases_seen_++;
  bool is_new = false;
  Kept kept = {.accepted = outcome.accepted(), .only_counts = !always, .uses = always ? 1 : 0};
  if (!outcome.coverage.empty()) {
    if (const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(outcome.coverage);
        document.ok()) {
      const Json& news = document->root();
      is_new = TakeFeatures(news, number, kept);
      TakeOperands(news, args);
      for (const Json* each : news["reached"].Elements()) reached_.insert(each->String());
      for (const Json* each : news["goals"].Elements()) goals_.insert(each->String());
      for (const Json* each : news["texts"].Elements()) AddText(each->String());
      for (const Json* each : news["ints"].Elements())
        AddConstant('i', each->String(), *constants_.mutable_ints());
      for (const Json* each : news["patterns"].Elements())
        AddConstant('p', each->String(), *constants_.mutable_patterns());
    }
  }
  const bool accepted = kept.accepted;
  if (number < kFirstCases && (!accepted || always)) ++refused_at_first_;
  if (accepted && samples_.size() < kMaxSamples && args.size() < kMaxSampleBytes)
    samples_.emplace(args, outcome.text.size() < kMaxSampleBytes ? outcome.text : "");
  // Most new paths are ways to refuse an input. Mutating those seldom gives a valid one, so
  // accepted cases are kept too, until they are a good share.
  if (accepted && accepted_ < std::min(std::ssize(cases_) - accepted_, kMaxAcceptedToFill) &&
      std::ranges::none_of(cases_, [&](const auto& each) { return each.second.args == args; })) {
    ++kept.uses;
    kept.only_counts = false;
  }
  if (kept.uses > 0 && args.size() <= kMaxKeptCaseBytes && cases_.size() < kMaxKeptCases &&
      bytes_ < kMaxKeptBytes && outcome.kind <= Outcome::kUnusable) {
    kept.args = args;
    cases_[number] = std::move(kept);
    bytes_ += args.size();
    accepted_ += accepted ? 1 : 0;
  }
  return is_new;
}

std::vector<std::string> Corpus::cases() const {
  std::vector<std::string> cases;
  cases.reserve(cases_.size());
  for (const bool only_counts : {true, false}) {
    for (const auto& [number, kept] : cases_) {
      if (kept.only_counts == only_counts) cases.push_back(kept.args);
    }
  }
  return cases;
}

bool Corpus::IsComplete() const {
  return std::ranges::all_of(goals_,
                             [&](const std::string& goal) { return reached_.contains(goal); });
}

void Corpus::AddConstant(char kind, const std::string& value,
                         google::protobuf::RepeatedPtrField<std::string>& all) {
  if (all.size() < kMaxKeptConstants && known_constants_.insert(kind + value).second)
    *all.Add() = value;
}

Coverage Corpus::coverage() const {
  Coverage coverage;
  const bool is_wrapper =
      std::ranges::none_of(goals_, [](const auto& goal) { return IsOwn(goal) && IsBranch(goal); });
  for (const std::string& goal : goals_) {
    if (!is_wrapper && !IsOwn(goal)) continue;
    const bool reached = reached_.contains(goal);
    if (IsBranch(goal)) {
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
