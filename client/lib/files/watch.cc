#include "client/lib/files/watch.h"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "base/hash.h"
#include "base/status.h"

namespace tercet::files {

Watcher::Watcher(FileSearch search) : search_(std::move(search)) {
  search_.on_passed_over = nullptr;
  fingerprint_ = Fingerprint();
}

void Watcher::Add(const std::vector<std::string>& paths) {
  const std::set<std::string> known(search_.paths.begin(), search_.paths.end());
  std::ranges::copy_if(paths, std::back_inserter(search_.paths),
                       [&](const std::string& path) { return !known.contains(path); });
}

uint64_t Watcher::Fingerprint() const {
  uint64_t hash = 0;
  FileFinder finder(search_);
  while (const std::optional<FoundFile> file = finder.Next()) {
    struct stat info = {};
    stat(file->path.c_str(), &info);
    hash = Hash(Cat(file->path, " ", info.st_ino, " ", info.st_size, " ", info.st_ctim.tv_sec, " ",
                    info.st_ctim.tv_nsec),
                hash);
  }
  return hash;
}

void Watcher::WaitForChange(bool or_a_while) {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration kShortestPause = std::chrono::milliseconds(300);
  const Clock::time_point end = Clock::now() + std::chrono::seconds(5);
  for (Clock::duration pause = kShortestPause; !or_a_while || Clock::now() < end;) {
    std::this_thread::sleep_for(pause);
    const Clock::time_point start = Clock::now();
    const uint64_t now = Fingerprint();
    if (std::exchange(fingerprint_, now) != now) return;
    // So that watching takes at most a twentieth of a core.
    pause = std::max(kShortestPause, 20 * (Clock::now() - start));
  }
}

}  // namespace tercet::files
