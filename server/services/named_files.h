// What IndexService and PackageService share: their requests bring files with paths.

#ifndef TERCET_SERVER_SERVICES_NAMED_FILES_H_
#define TERCET_SERVER_SERVICES_NAMED_FILES_H_

#include <google/protobuf/repeated_ptr_field.h>

#include <string>
#include <utility>

#include "base/status.h"
#include "engine/python/named_files.h"
#include "server/backend.h"

namespace tercet {

// Joins each entry that has `continued` set with those that hold the rest of its content.
template <typename File>
absl::Status JoinContinuedFiles(google::protobuf::RepeatedPtrField<File>& files) {
  int whole = 0;
  for (int next = 0; next < files.size(); ++whole) {
    files.SwapElements(whole, next++);
    for (File& file = files[whole]; file.continued(); ++next) {
      if (next == files.size() || !files[next].path().empty())
        return Invalid("files[", next - 1, "] has `continued` set, but no entry continues it");
      file.mutable_content()->append(std::exchange(*files[next].mutable_content(), {}));
      file.set_continued(files[next].continued());
    }
  }
  files.DeleteSubrange(whole, files.size() - whole);
  return absl::OkStatus();
}

// Runs the Parse job, and counts its files in the metrics.
inline Async<absl::StatusOr<ParseResults>> ParseAndCount(Backend& backend, ParseRequest& request,
                                                         const CallContext& context) {
  CO_ASSIGN_OR_RETURN(ParseResults results, co_await backend.engine.Parse(request, context));
  backend.metrics.RecordResults("parse", results);
  co_return results;
}

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_NAMED_FILES_H_
