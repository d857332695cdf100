// BackupService. Each of its calls is one long request, which is admitted a message at a time.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/collections/restore_job.h"
#include "proto/fragments.h"
#include "proto/wire_format.h"
#include "server/services/collection_messages.h"
#include "server/transport/service.h"
#include "server/transport/whole_calls.h"
#include "tercet/v1/backup.pb.h"

namespace tercet {
namespace {

// Reads the call's next message, and charges the call for it. Returns its size on the wire.
Async<absl::StatusOr<size_t>> ReceiveMessage(Rpc& rpc, google::protobuf::Message& message,
                                             const char* if_none) {
  grpc::ByteBuffer buffer;
  const bool arrived = co_await rpc.Read(buffer);
  if (!arrived) co_return Invalid(if_none);
  co_return ChargeAndParse(rpc, buffer, message);
}

// The work on one message of a call.
struct MessageWork {
  absl::Status Admit(Rpc& rpc, std::string_view collection, size_t bytes, bool is_first) {
    context = rpc.context();
    context.memory = &rpc.memory();
    const Admission::Demand demand = {.method = rpc.method(),
                                      .subject = collection.substr(0, 1024),
                                      .queue = "store",
                                      .bytes = bytes,
                                      .under_way = !is_first};
    ASSIGN_OR_RETURN(ticket, rpc.backend().engine.admission().Admit(demand, context));
    return absl::OkStatus();
  }

  CallContext context;
  std::unique_ptr<Admission::Ticket> ticket;
};

// Writes the part of a backup that follows the id `last`, and moves that on. Returns how many
// items it has.
absl::StatusOr<int> WriteBackupPart(const Snapshot& snapshot, bool is_first, std::string& last,
                                    grpc::ByteBuffer& out) {
  v1::BackupCollectionResponse part;
  if (is_first) ToProto(snapshot.info, *part.mutable_description());
  size_t bytes = 0;
  snapshot.InOrder(last, [&](ItemRef item) {
    if (bytes > 0 && bytes + item.record().bytes() > kStreamMessageBytes) return false;
    bytes += ToProto(item, /*text=*/true, /*vector=*/true, *part.add_items());
    return true;
  });
  if (!part.items().empty()) last = part.items().rbegin()->id();
  RETURN_IF_ERROR(WriteMessage(part, out));
  return part.items_size();
}

Async<absl::Status> ServeBackup(Rpc& rpc) {
  Collections& collections = rpc.backend().engine.collections();
  v1::BackupCollectionRequest request;
  CO_ASSIGN_OR_RETURN(const size_t request_bytes,
                      co_await ReceiveMessage(rpc, request, "the call has no request message"));
  CO_RETURN_IF_ERROR(rpc.record().BeginRequest(request.collection()));
  // Room for a part and its bytes is held throughout, so that other calls cannot take it midway.
  CO_RETURN_IF_ERROR(rpc.memory().Grow(3 * kStreamMessageBytes));
  const size_t held = rpc.memory().bytes();
  SharedSnapshot snapshot;
  std::string last;
  for (int64_t sent = 0; snapshot == nullptr || sent < snapshot->info.items;) {
    const bool is_first = snapshot == nullptr;
    MessageWork work;
    CO_RETURN_IF_ERROR(work.Admit(rpc, request.collection(), request_bytes, is_first));
    if (is_first) {
      CO_ASSIGN_OR_RETURN(snapshot, co_await collections.Load(request.collection(), work.context));
    }
    grpc::ByteBuffer part;
    CO_RETURN_IF_ERROR(co_await collections.workers().Cpu("backup").Once(work.context, [&] {
      const absl::StatusOr<int> count = WriteBackupPart(*snapshot, is_first, last, part);
      sent += count.value_or(0);
      return count.status();
    }));
    work.ticket->MarkSucceeded();
    work.ticket.reset();
    rpc.memory().Force(held);
    const bool written = co_await rpc.Write(part);
    if (!written) co_return absl::CancelledError("the client went away");
  }
  co_return absl::OkStatus();
}

CollectionInfo RestoredInfo(const v1::RestoreCollectionRequest& in) {
  const v1::Collection& given = in.description();
  return {.name = in.collection(),
          .model = given.model(),
          .revision = given.revision(),
          .dimensions = static_cast<size_t>(given.dimensions()),
          .items = given.item_count(),
          .expiry = given.expiry_unix_seconds()};
}

// It makes `job` from the first message.
Async<absl::Status> ReceiveRestore(Rpc& rpc, std::optional<RestoreJob>& job) {
  while (true) {
    v1::RestoreCollectionRequest in;
    CO_ASSIGN_OR_RETURN(const size_t bytes,
                        co_await ReceiveMessage(
                            rpc, in, "the stream ended with no `commit`, so nothing was restored"));
    const bool is_first = !job.has_value();
    if (is_first) {
      CO_RETURN_IF_ERROR(rpc.record().BeginRequest(in.collection(), /*drops=*/in.replace()));
      job.emplace(rpc.backend().engine.collections(), RestoredInfo(in), in.replace());
    } else if (!in.collection().empty() || in.has_description() || in.replace()) {
      co_return Invalid("only the first message may have `collection`, `description` or `replace`");
    }
    MessageWork work;
    CO_RETURN_IF_ERROR(work.Admit(rpc, job->wanted().name, bytes, is_first));
    if (is_first) CO_RETURN_IF_ERROR(co_await job->Begin(work.context));
    CO_RETURN_IF_ERROR(work.context.Charge(in.items_size() * sizeof(Record)));
    std::vector<Record> records = TakeRecords(*in.mutable_items());
    CO_RETURN_IF_ERROR(co_await job->Add(records, work.context));
    if (in.commit()) CO_RETURN_IF_ERROR(co_await job->Commit(work.context));
    work.ticket->MarkSucceeded();
    if (in.commit()) co_return absl::OkStatus();
    if (!job->holds_records()) rpc.memory().Force(0);
  }
}

Async<absl::Status> ServeRestore(Rpc& rpc) {
  std::optional<RestoreJob> job;
  const absl::Status status = co_await ReceiveRestore(rpc, job);
  if (!job) co_return status;
  if (!status.ok()) {
    const absl::Status abandoned = co_await job->Abandon();
    abandoned.IgnoreError();  // The draft then expires.
    co_return status;
  }
  v1::RestoreCollectionResponse out;
  ToProto(job->wanted(), *out.mutable_collection());
  co_return WriteMessage(out, rpc.reply());
}

const ServiceRegistration kBackupService("tercet.v1.BackupService",
                                         {{.name = "BackupCollection", .stream = ServeBackup},
                                          {.name = "RestoreCollection", .unary = ServeRestore}});

}  // namespace
}  // namespace tercet
