#include "engine/runtime/workspace.h"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "base/status.h"

namespace tercet {

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Create(Device& device, int halvings) {
  ASSIGN_OR_RETURN(std::unique_ptr<Stream> stream, device.NewStream());
  return std::unique_ptr<Workspace>(new Workspace(device, std::move(stream), halvings));
}

Workspace::Workspace(Device& device, std::unique_ptr<Stream> stream, int halvings)
    : device_(device), stream_(std::move(stream)), halvings_(halvings) {}

absl::Status Workspace::Begin(MemoryNeed need) {
  staged_ = synced_ = scratch_used_ = 0;
  if (need.staging > capacity_.staging) {
    const bool shared = device_.info().shares_host_memory;
    ASSIGN_OR_RETURN(Buffer pinned,
                     device_.Allocate(shared ? Memory::kDevice : Memory::kPinned, need.staging));
    if (!shared) {
      ASSIGN_OR_RETURN(mirror_, device_.Allocate(Memory::kDevice, need.staging));
    }
    pinned_ = std::move(pinned);
    capacity_.staging = need.staging;
  }
  if (need.scratch > capacity_.scratch) {
    ASSIGN_OR_RETURN(scratch_, device_.Allocate(Memory::kDevice, need.scratch));
    capacity_.scratch = need.scratch;
  }
  return absl::OkStatus();
}

size_t Workspace::Take(size_t& used, size_t capacity, size_t bytes, size_t alignment) {
  const size_t at = AlignUp(used, alignment);
  used = at + bytes;
  if (used > capacity) {
    std::fputs("tercet: a batch took more memory than it declared\n", stderr);
    std::abort();
  }
  return at;
}

void Workspace::Upload() {
  synced_ = staged_;
  Enqueue(Copy{Copy::kUpload, pinned_.get(), device_staging(), synced_});
}

absl::Status Workspace::Finish() {
  if (staged_ > synced_) {
    Enqueue(Copy{Copy::kDownload, device_staging() + synced_, pinned_.get() + synced_,
                 staged_ - synced_});
    synced_ = staged_;
  }
  return stream_->Finish(Clock::now() + device_.timeout());
}

}  // namespace tercet
