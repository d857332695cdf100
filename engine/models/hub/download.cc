#include "engine/models/hub/download.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/strings/escaping.h"
#include "base/file.h"
#include "base/status.h"
#include "engine/models/hub/http.h"

namespace tercet {
namespace {

// Redraws itself on a terminal, and elsewhere adds a line for each quarter.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ~ProgressBar() {
    if (terminal_ && step_ >= 0) std::fputc('\n', stderr);
  }

  void Show(uint64_t done, uint64_t total) {
    if (total < (1 << 20)) return;
    const auto percent = static_cast<int>(std::min(done, total) * 100 / total);
    const int step = terminal_ ? percent : percent / 25;
    if (std::exchange(step_, step) == step) return;
    std::fprintf(stderr, "%sDownloading %s [%-25s] %3d%% of %.1f MB%s", terminal_ ? "\r" : "",
                 label_.c_str(), std::string(percent / 4, '#').c_str(), percent,
                 static_cast<double>(total) / 1e6, terminal_ ? "" : "\n");
  }

 private:
  const std::string label_;
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  int step_ = -1;
};

absl::StatusOr<std::string> Sha256Of(const File& file) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  std::string bytes(1 << 20, '\0');
  for (uint64_t at = 0, size = file.size(); at < size; at += bytes.size()) {
    bytes.resize(std::min<uint64_t>(bytes.size(), size - at));
    RETURN_IF_ERROR(file.ReadAt(at, bytes.data(), bytes.size()));
    EVP_DigestUpdate(hash.get(), bytes.data(), bytes.size());
  }
  bytes.resize(32);
  EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(bytes.data()), nullptr);
  return absl::BytesToHexString(bytes);
}

// Fetches what `file` lacks, and goes on after a break for as long as that gains something.
absl::Status FetchRest(const Download& download, const std::string& path, const File& file) {
  ProgressBar bar(download.label);
  const auto sink = [&](std::string_view piece, uint64_t offset, uint64_t length) {
    if (offset == 0 && ftruncate(file.descriptor(), 0) != 0) return FileError("write", path);
    bar.Show(offset + piece.size(), length);
    while (!piece.empty()) {
      const ssize_t written = write(file.descriptor(), piece.data(), piece.size());
      if (written < 0) return FileError("write", path);
      piece.remove_prefix(written);
    }
    return absl::OkStatus();
  };
  for (uint64_t had = file.size();; had = file.size()) {
    absl::StatusOr<HttpReply> reply = HttpFetch(download.url, download.token, sink, had);
    if (reply.ok() && reply->status == 416) reply = HttpFetch(download.url, download.token, sink);
    if (absl::IsUnavailable(reply.status()) && file.size() > had) continue;
    RETURN_IF_ERROR(reply.status());
    if (reply->status == 200 || reply->status == 206) return absl::OkStatus();
    return absl::UnavailableError(Cat(download.url, " answered HTTP ", reply->status));
  }
}

}  // namespace

absl::Status Fetch(const Download& download) {
  const std::string partial = download.path + ".incomplete";
  // Only a digest can show that what an earlier run left is sound.
  const int fresh = download.sha256.empty() ? O_TRUNC : 0;
  ASSIGN_OR_RETURN(const File file, File::Open(partial, O_RDWR | O_CREAT | O_APPEND | fresh));
  RETURN_IF_ERROR(FetchRest(download, partial, file));
  ASSIGN_OR_RETURN(const std::string sha256, Sha256Of(file));
  if (!download.sha256.empty() && sha256 != download.sha256) {
    unlink(partial.c_str());
    return absl::DataLossError(
        Cat(download.label, " arrived damaged: its SHA-256 is not the hub's"));
  }
  if (fsync(file.descriptor()) != 0 || rename(partial.c_str(), download.path.c_str()) != 0)
    return FileError("write", download.path);
  return absl::OkStatus();
}

}  // namespace tercet
