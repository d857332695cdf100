#include "engine/python/parse_job.h"

#include <memory>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

struct ParseCall : ItemCall<python::ParsedFile> {
  using ItemCall::ItemCall;
  ParseRequest request;
};

}  // namespace

void ParseJob::Submit(Scheduler& scheduler, ParseRequest request, CallOptions options,
                      Done<python::ParsedFile> done) {
  std::vector<Item> items;
  size_t bytes = 0;
  for (const std::string& source : request.sources) {
    items.push_back({this, source.size() + 64});
    bytes += source.size();
  }
  auto call = std::make_unique<ParseCall>(items.size(), std::move(options), std::move(done));
  call->request = std::move(request);
  scheduler.Submit("parse", std::move(call), bytes, std::move(items));
}

absl::Status ParseJob::Run(std::span<Item> batch, Workspace& /*workspace*/) {
  thread_local python::Parser parser;
  for (const Item& item : batch) {
    auto& call = static_cast<ParseCall&>(*item.call);
    std::string& source = call.request.sources[item.index];
    if (source.size() > python::kMaxSourceBytes) {
      call.results[item.index].status = Invalid(
          "source has ", source.size(), " bytes, over the limit of ", python::kMaxSourceBytes);
    } else {
      call.results[item.index].value = parser.Parse(std::move(source), call.request.outputs);
    }
  }
  return absl::OkStatus();
}

}  // namespace tercet
