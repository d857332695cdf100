// The models that are used when none is named.

#ifndef TERCET_BASE_DEFAULT_MODELS_H_
#define TERCET_BASE_DEFAULT_MODELS_H_

namespace tercet {

inline constexpr char kDefaultModel[] =
    "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

inline constexpr int kDefaultModelDimensions = 384;
inline constexpr char kDefaultReranker[] = "cross-encoder/ms-marco-MiniLM-L6-v2";

}  // namespace tercet

#endif  // TERCET_BASE_DEFAULT_MODELS_H_
