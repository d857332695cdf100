// Waits for source files to change. It polls, which also works on network and container mounts.

#ifndef TERCET_CLIENT_LIB_FILES_WATCH_H_
#define TERCET_CLIENT_LIB_FILES_WATCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "client/lib/files/file_finder.h"

namespace tercet::files {

class Watcher {
 public:
  explicit Watcher(FileSearch search);

  // Watches these too. If any is new, that counts as a change.
  void Add(const std::vector<std::string>& paths);

  // Returns once a file has been added, removed or changed since the last call, or since the
  // constructor. With `or_a_while` it also returns after a few seconds.
  void WaitForChange(bool or_a_while);

 private:
  uint64_t Fingerprint() const;

  FileSearch search_;
  uint64_t fingerprint_;
};

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_WATCH_H_
