// Downloads one file, so that it appears whole or not at all.

#ifndef TERCET_ENGINE_MODELS_HUB_DOWNLOAD_H_
#define TERCET_ENGINE_MODELS_HUB_DOWNLOAD_H_

#include <string>

#include "absl/status/status.h"

namespace tercet {

struct Download {
  std::string url;
  std::string token;
  std::string label;  // For the progress bar on standard error.
  std::string path;
  std::string sha256;  // In hex; empty if unknown.
};

// Writes to PATH.incomplete first, and goes on from what that has. The caller must keep other
// processes from fetching the same path.
absl::Status Fetch(const Download& download);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_HUB_DOWNLOAD_H_
