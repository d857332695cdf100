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

absl::Status FetchTo(const Download& download, const std::string& partial) {
  ASSIGN_OR_RETURN(const File file, File::Open(partial, O_WRONLY | O_CREAT | O_TRUNC));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  ProgressBar bar(download.label);
  uint64_t done = 0;
  const auto sink = [&](std::string_view piece, uint64_t length) {
    EVP_DigestUpdate(hash.get(), piece.data(), piece.size());
    bar.Show(done += piece.size(), length);
    while (!piece.empty()) {
      const ssize_t written = write(file.descriptor(), piece.data(), piece.size());
      if (written < 0) return FileError("write", partial);
      piece.remove_prefix(written);
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const HttpReply reply, HttpFetch(download.url, download.token, sink));
  if (reply.status != 200)
    return absl::UnavailableError(Cat(download.url, " answered HTTP ", reply.status));
  std::string digest(32, '\0');
  EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  if (!download.sha256.empty() && absl::BytesToHexString(digest) != download.sha256) {
    return absl::DataLossError(
        Cat(download.label, " arrived damaged: its SHA-256 is not the hub's"));
  }
  if (fsync(file.descriptor()) != 0 || rename(partial.c_str(), download.path.c_str()) != 0) {
    return FileError("write", download.path);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Fetch(const Download& download) {
  const std::string partial = download.path + ".incomplete";
  absl::Status status = FetchTo(download, partial);
  if (!status.ok()) unlink(partial.c_str());
  return status;
}

}  // namespace tercet
