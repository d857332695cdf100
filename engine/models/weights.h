// A model's weights as one block, on the host and on each device that runs it.

#ifndef TERCET_ENGINE_MODELS_WEIGHTS_H_
#define TERCET_ENGINE_MODELS_WEIGHTS_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "kernels/device.h"

namespace tercet {

class Weights {
 public:
  // Plans room for `count` values, and returns their offset.
  size_t Add(size_t count);
  // Allocates what was planned.
  absl::Status Allocate();
  float* host() { return host_.get(); }

  // Call it for each GPU before any worker calls On.
  absl::Status CopyTo(Device& gpu, DType type);
  // The CPU's are float32.
  const std::byte* On(const Device& device) const;

 private:
  size_t count_ = 0;
  std::unique_ptr<float[], void (*)(void*)> host_ = {nullptr, nullptr};
  std::map<const Device*, Buffer> copies_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_WEIGHTS_H_
