// A value made from files, and made again when they change.

#ifndef TERCET_SERVER_ACCESS_WATCHED_FILES_H_
#define TERCET_SERVER_ACCESS_WATCHED_FILES_H_

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/status.h"

namespace tercet {

// It compares contents, since Kubernetes swaps a Secret's files through a link.
template <typename Value>
class WatchedFiles {
 public:
  struct Source {
    std::string flag;
    std::string path;  // If empty, it reads as empty.
  };
  using Texts = std::vector<std::string>;
  using Make = std::function<absl::StatusOr<Value>(const Texts&)>;

  WatchedFiles(std::vector<Source> sources, Make make)
      : sources_(std::move(sources)), make_(std::move(make)) {}

  // Whether the value changed. A failure keeps the old value, and is reported once. For one thread
  // at a time.
  absl::StatusOr<bool> Reload() {
    absl::StatusOr<Texts> texts = Read();
    if (texts == seen_) return false;
    seen_ = std::move(texts);
    RETURN_IF_ERROR(seen_.status());
    ASSIGN_OR_RETURN(Value value, make_(*seen_));
    const std::lock_guard lock(mutex_);
    value_ = std::make_shared<const Value>(std::move(value));
    return true;
  }

  // Null until a Reload has succeeded. Thread-safe.
  std::shared_ptr<const Value> get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

 private:
  absl::StatusOr<Texts> Read() const {
    Texts texts(sources_.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      if (sources_[i].path.empty()) continue;
      ASSIGN_OR_RETURN(texts[i], Annotate(ReadFile(sources_[i].path), sources_[i].flag));
    }
    return texts;
  }

  const std::vector<Source> sources_;
  const Make make_;
  absl::StatusOr<Texts> seen_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Value> value_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_ACCESS_WATCHED_FILES_H_
