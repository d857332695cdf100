// The server's Prometheus metrics. No label takes its value from a client.

#ifndef TERCET_SERVER_METRICS_METRICS_H_
#define TERCET_SERVER_METRICS_METRICS_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/engine.h"

namespace tercet {

// Thread-safe.
class Metrics {
 public:
  struct Item {
    Execution execution;
    bool failed;
  };

  Metrics();
  ~Metrics();

  void RecordBatch(std::string_view operation, const Execution& execution);
  void RecordItems(std::string_view operation, std::span<const Item> items);
  void RecordRequest(std::string_view method, absl::StatusCode code, double seconds);

  // The text exposition format. `engine` is null while the server starts.
  std::string Scrape(const Engine* engine) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_METRICS_METRICS_H_
