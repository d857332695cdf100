#include "engine/runtime/workspace.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

constexpr size_t kPieceBytes = size_t{4} << 20;

}  // namespace

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Create(Device& device, int halvings) {
  ASSIGN_OR_RETURN(std::unique_ptr<Stream> stream, device.NewStream());
  return std::unique_ptr<Workspace>(new Workspace(device, std::move(stream), halvings));
}

Workspace::Workspace(Device& device, std::unique_ptr<Stream> stream, int halvings)
    : device_(device), stream_(std::move(stream)), halvings_(halvings) {}

absl::Status Workspace::Begin(MemoryNeed need) {
  staged_ = synced_ = scratch_used_ = 0;
  if (need.staging > capacity_.staging) {
    ASSIGN_OR_RETURN(staging_, device_.AllocateStaging(need.staging));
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

const char* Workspace::StageInput(std::string_view bytes, size_t alignment) {
  if (const void* mapped = device_.MapHostMemory(bytes.data()))
    return static_cast<const char*>(mapped);
  const Staged<char> staged = Stage<char>(bytes.size(), alignment);
  bytes.copy(staged.host, bytes.size());
  return staged.device;
}

void Workspace::Upload() {
  synced_ = staged_;
  Enqueue(Copy{Copy::kUpload, staging_.host_side(), staging_.device_side(), synced_});
}

absl::Status Workspace::Finish() {
  if (staged_ > synced_) {
    Enqueue(Copy{Copy::kDownload, staging_.device_side() + synced_, staging_.host_side() + synced_,
                 staged_ - synced_});
    synced_ = staged_;
  }
  return stream_->Finish(Clock::now() + device_.timeout());
}

absl::Status Workspace::UploadRows(void* to, size_t rows, size_t row_bytes, Fill fill) {
  const size_t step = std::max<size_t>(1, kPieceBytes / row_bytes);
  for (size_t first = 0; first < rows; first += step) {
    const size_t count = std::min(step, rows - first);
    RETURN_IF_ERROR(Begin({count * row_bytes}));
    fill(first, count, staging_.host_side());
    Enqueue(Copy{Copy::kUpload, staging_.host_side(),
                 static_cast<std::byte*>(to) + first * row_bytes, count * row_bytes});
    RETURN_IF_ERROR(Finish());
  }
  return absl::OkStatus();
}

absl::Status Workspace::UploadBytes(void* to, std::span<const std::byte> from) {
  return UploadRows(to, from.size(), 1, [&](size_t first, size_t count, std::byte* out) {
    std::memcpy(out, &from[first], count);
  });
}

absl::Status Workspace::DownloadBytes(const void* from, std::span<std::byte> to) {
  for (size_t first = 0; first < to.size(); first += kPieceBytes) {
    const size_t count = std::min(kPieceBytes, to.size() - first);
    RETURN_IF_ERROR(Begin({count}));
    Enqueue(Copy{Copy::kDownload, static_cast<const std::byte*>(from) + first, staging_.host_side(),
                 count});
    RETURN_IF_ERROR(Finish());
    std::memcpy(&to[first], staging_.host_side(), count);
  }
  return absl::OkStatus();
}

}  // namespace tercet
