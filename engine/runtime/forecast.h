// Refuses a request that the work ahead of it would keep from its deadline.
//
// Calls take turns, so under overload all of them would run a little and then expire. The forecast
// learns what each kind and size of request costs. With turns, a request waits for as much of each
// open one as it costs itself, or for all of a cheaper one.

#ifndef TERCET_ENGINE_RUNTIME_FORECAST_H_
#define TERCET_ENGINE_RUNTIME_FORECAST_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

// Thread-safe. Costs are in seconds of a whole pool, as CallContext::busy_seconds counts them.
class Forecast {
  using Key = std::pair<uint64_t, int>;  // Of the kind, and the size in half octaves.
  struct Class {
    Key key;
    double seconds;
    bool learned = false;
    size_t open = 0;
  };

 public:
  // An open request. The forecast must outlive it.
  class Ticket {
   public:
    Ticket(Forecast& forecast, Class& kind) : forecast_(forecast), class_(kind) {}
    ~Ticket() { forecast_.Close(class_, busy_seconds, succeeded); }

    std::atomic<double> busy_seconds = 0;
    bool succeeded = false;

   private:
    Forecast& forecast_;
    Class& class_;
  };

  // `subject` is the model or the collection, if any. `seconds_left` may be infinite.
  absl::StatusOr<std::unique_ptr<Ticket>> Admit(std::string_view method, std::string_view subject,
                                                size_t bytes, double seconds_left);

 private:
  double Guess(const Key& key) const;
  void Close(Class& kind, double busy_seconds, bool succeeded);

  std::mutex mutex_;
  std::map<Key, Class> classes_;
  std::vector<const Class*> open_;  // Those that have an open request.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_FORECAST_H_
