#include "client/lib/port/record.h"

#include <vector>

#include "base/message_text.h"
#include "base/status.h"
#include "client/lib/port/reference/case_stream.h"
#include "client/lib/port/reference/reference.h"
#include "client/lib/port/storage/recording.h"

namespace tercet::port {
namespace {

absl::Status RecordFunction(Reference& reference, const DrivenFunction& function, Client& client,
                            Observer& observer, const Warn& warn, Recording& recording) {
  CaseStream stream(reference, function, client);
  const std::string module = reference.options().module_name();
  const int64_t first_id = recording.cases + 1;
  int64_t left_out = 0;
  std::string first_reason;
  for (;;) {
    observer.OnProgress(function.name(), recording.cases + 1 - first_id + left_out, stream.total());
    ASSIGN_OR_RETURN(std::vector<CaseResult> results, stream.Next());
    if (results.empty()) break;
    for (CaseResult& result : results) {
      if (result.expected.answered()) {
        result.id = ++recording.cases;
        recording.text
            .append(RecordingLine(module, function.description, result, result.id == first_id))
            .push_back('\n');
      } else if (left_out++ == 0) {
        first_reason = result.expected.text;
      }
    }
  }
  for (const std::string& note :
       {left_out == 0 ? ""
                      : Cat(Count(left_out, "case"), " left out, the first since ", first_reason),
        stream.NarrowingNote(), stream.StopReason()}) {
    if (!note.empty()) warn(Cat(function.name(), ": ", note));
  }
  return reference.SaveCorpus(function, stream.corpus());
}

}  // namespace

absl::StatusOr<Recording> Record(const ReferenceOptions& options, const RunLimits& limits,
                                 Client& client, Observer& observer, const Warn& warn) {
  ASSIGN_OR_RETURN(Reference reference, Reference::Open(options, /*port=*/{}, limits, client));
  Recording recording;
  for (const DrivenFunction& function : reference.functions()) {
    if (!function.skipped()) {
      RETURN_IF_ERROR(RecordFunction(reference, function, client, observer, warn, recording));
    } else {
      warn(Cat(function.name(), ": skipped: ", function.description.skip_reason()));
    }
  }
  if (recording.cases == 0) return Invalid("no case was recorded");
  return recording;
}

}  // namespace tercet::port
