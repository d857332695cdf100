#include "engine/runtime/forecast.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/status.h"

namespace tercet {
namespace {

// For a kind that has never run: enough to bound a flood, and too little to refuse a burst.
constexpr double kFirstGuessSeconds = 0.01;
// Clients name the subjects, so what is remembered of them needs a bound.
constexpr size_t kMaxClasses = 4096;
constexpr double kWeightOfLatest = 0.25;

int Milliseconds(double seconds) { return static_cast<int>(std::clamp(seconds * 1e3, 0.0, 1e9)); }

}  // namespace

// From the nearest size of the same kind.
double Forecast::Guess(const Key& key) const {
  const Class* nearest = nullptr;
  const auto octaves = [&](const Class& other) { return (key.second - other.key.second) / 2.0; };
  for (auto at = classes_.lower_bound({key.first, 0});
       at != classes_.end() && at->first.first == key.first; ++at) {
    const Class& other = at->second;
    if (other.learned &&
        (nearest == nullptr || std::abs(octaves(other)) < std::abs(octaves(*nearest))))
      nearest = &other;
  }
  return nearest != nullptr ? nearest->seconds * std::exp2(octaves(*nearest)) : kFirstGuessSeconds;
}

absl::StatusOr<std::unique_ptr<Forecast::Ticket>> Forecast::Admit(std::string_view method,
                                                                  std::string_view subject,
                                                                  size_t bytes,
                                                                  double seconds_left) {
  const std::hash<std::string_view> hash;
  const Key key = {hash(method) * 31 + hash(subject),
                   static_cast<int>(2 * std::log2(static_cast<double>(bytes + 1)))};
  const std::lock_guard lock(mutex_);
  auto found = classes_.find(key);
  const double own = found != classes_.end() ? found->second.seconds : Guess(key);
  double wait = 0;
  for (const Class* other : open_)
    wait += static_cast<double>(other->open) * std::min(own, other->seconds);
  // Half of the time is margin. A short wait is never the reason, whatever the request may cost.
  // And a second request has less margin, or the pool would stand idle between large ones.
  const bool second = wait <= own && wait + own <= 0.75 * seconds_left;
  if (wait > 0 && !second && wait > std::max(seconds_left / 2 - own, seconds_left / 10)) {
    return absl::UnavailableError(Cat("the server is overloaded: about ", Milliseconds(wait),
                                      " ms of work is ahead of this call, and its deadline is in ",
                                      Milliseconds(seconds_left), " ms; try again in a second"));
  }
  if (found == classes_.end()) {
    if (classes_.size() >= kMaxClasses + open_.size())
      std::erase_if(classes_, [](const auto& entry) { return entry.second.open == 0; });
    found = classes_.emplace(key, Class{key, own}).first;
  }
  if (found->second.open++ == 0) open_.push_back(&found->second);
  return std::make_unique<Ticket>(*this, found->second);
}

void Forecast::Close(Class& kind, double busy_seconds, bool succeeded) {
  const std::lock_guard lock(mutex_);
  // One that was cut short shows only the least that it would have cost.
  if (succeeded || busy_seconds > kind.seconds) {
    kind.seconds += (kind.learned ? kWeightOfLatest : 1) * (busy_seconds - kind.seconds);
    kind.learned = true;
  }
  if (--kind.open > 0) return;
  std::erase(open_, &kind);
  if (!kind.learned) classes_.erase(Key(kind.key));
}

}  // namespace tercet
