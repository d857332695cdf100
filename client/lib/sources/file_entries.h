// Adds a file's content to a request of IndexSources or AnalyzePackage.

#ifndef TERCET_CLIENT_LIB_SOURCES_FILE_ENTRIES_H_
#define TERCET_CLIENT_LIB_SOURCES_FILE_ENTRIES_H_

#include <google/protobuf/repeated_ptr_field.h>

#include <string>
#include <utility>

#include "base/path_text.h"
#include "proto/fragments.h"

namespace tercet::sources {

// A large file takes several entries, since a stream cuts a request only between them. Returns the
// first.
template <typename File>
File& AddFileEntries(const std::string& path, std::string content,
                     google::protobuf::RepeatedPtrField<File>& entries) {
  File& first = *entries.Add();
  first.set_path(EscapePath(path));
  if (content.size() <= kStreamMessageBytes) {
    first.set_content(std::move(content));
    return first;
  }
  File* last = &first;
  for (size_t at = 0; at < content.size(); at += kStreamMessageBytes) {
    last->set_continued(true);
    last = entries.Add();
    last->set_content(content.substr(at, kStreamMessageBytes));
  }
  return first;
}

}  // namespace tercet::sources

#endif  // TERCET_CLIENT_LIB_SOURCES_FILE_ENTRIES_H_
