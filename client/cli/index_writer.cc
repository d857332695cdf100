#include "client/cli/index_writer.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/status.h"

namespace tercet::cli {
namespace {

// Batches grow or shrink to take about a second, which is all that an interruption loses.
constexpr size_t kLeastBatchBytes = 32 << 10;
constexpr size_t kMaxBatchBytes = 16 << 20;

}  // namespace

IndexWriter::IndexWriter(Client& client, v1::UpsertRequest blank, bool exists, std::string model)
    : client_(client),
      blank_(std::move(blank)),
      exists_(exists),
      model_(std::move(model)),
      batch_bytes_(kLeastBatchBytes) {}

void IndexWriter::Fail(std::string_view message) {
  ++tally_.failed;
  PrintError(message);
}

absl::Status IndexWriter::Create(const Change& first) {
  if (std::exchange(exists_, true)) return absl::OkStatus();
  v1::CreateCollectionRequest request;
  request.set_collection(blank_.collection());
  if (!first.items.empty())
    request.set_dimensions(static_cast<int>(first.items[0].vector().size() / sizeof(float)));
  const std::string& model = request.dimensions() > 0 ? first.model : model_;
  const size_t at =
      request.dimensions() > 0 ? std::min(model.rfind('@'), model.size()) : model.size();
  request.set_model(model.substr(0, at));
  request.set_revision(model.substr(std::min(at + 1, model.size())));
  const absl::Status status = client_.CreateCollection(request).status();
  return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
}

absl::Status IndexWriter::Add(Change change) {
  if (!waiting_.empty() && waiting_[0].model != change.model) RETURN_IF_ERROR(Flush());
  for (const v1::Item& item : change.items)
    waiting_bytes_ += item.text().size() + item.vector().size() + 64;
  waiting_bytes_ += 8 * change.stale.size();
  waiting_.push_back(std::move(change));
  return waiting_bytes_ >= batch_bytes_ ? Flush() : absl::OkStatus();
}

absl::Status IndexWriter::Flush() {
  if (waiting_.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(Create(waiting_[0]));
  const auto start = std::chrono::steady_clock::now();
  RETURN_IF_ERROR(Write(std::exchange(waiting_, {})));
  const bool quick = std::chrono::steady_clock::now() - start < std::chrono::seconds(1);
  batch_bytes_ =
      std::clamp(quick ? 2 * waiting_bytes_ : waiting_bytes_ / 2, kLeastBatchBytes, kMaxBatchBytes);
  waiting_bytes_ = 0;
  return absl::OkStatus();
}

absl::Status IndexWriter::Write(std::span<const Change> changes) {
  v1::UpsertRequest request = blank_;
  if (!changes[0].model.empty()) request.set_model(changes[0].model);
  for (const Change& change : changes) {
    request.mutable_items()->Add(change.items.begin(), change.items.end());
    request.mutable_delete_ids()->Add(change.stale.begin(), change.stale.end());
  }
  const int count = request.items_size();
  const absl::StatusOr<v1::UpsertResponse> response = client_.Upsert(std::move(request));
  // A vector from no known model is its record's fault, unless all the records are like it.
  const auto vectors = std::ranges::count_if(changes, [](const Change& one) {
    return !one.items.empty() && !one.items[0].vector().empty();
  });
  const bool stray = vectors > 0 && (changes.size() == 1 || vectors < std::ssize(changes));
  const bool own_fault = absl::IsInvalidArgument(response.status()) ||
                         (stray && absl::IsFailedPrecondition(response.status()));
  if (own_fault && changes.size() == 1) {
    Fail(Cat(changes[0].place, ": ", response.status().message()));
    return absl::OkStatus();
  }
  if (own_fault) {
    RETURN_IF_ERROR(Write(changes.first(changes.size() / 2)));
    return Write(changes.subspan(changes.size() / 2));
  }
  RETURN_IF_ERROR(response.status());
  tally_.written += count;
  tally_.embedded += response->embedded_count();
  tally_.truncated += response->truncated_count();
  tally_.deleted += response->deleted_count();
  if (response->has_embedding()) tally_.places.Add(tally_.execution = response->embedding());
  return absl::OkStatus();
}

}  // namespace tercet::cli
