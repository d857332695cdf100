// Writes a model with seeded weights, which Tercet and transformers both load.

#ifndef TERCET_BENCH_GPU_SEEDED_MODEL_H_
#define TERCET_BENCH_GPU_SEEDED_MODEL_H_

#include <string>

#include "absl/status/status.h"

namespace tercet::bench {

inline constexpr int kSeededVocabulary = 8192;

struct ModelShape {
  bool modern;  // ModernBERT, and not BERT.
  int layers;
  int width;
  int inner_width;
  int max_tokens;
  bool cross_encoder = false;  // Only for BERT.
};

// The usual initialisation makes attention nearly uniform, so a broken kernel would hardly change a
// vector. These weights make it sharp. With `zero_queries` it is uniform, as a planted bug.
absl::Status WriteSeededModel(const ModelShape& shape, bool zero_queries,
                              const std::string& folder);

}  // namespace tercet::bench

#endif  // TERCET_BENCH_GPU_SEEDED_MODEL_H_
