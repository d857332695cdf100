// Models with seeded placeholder weights, for client tests and offline benchmarks.

#ifndef TERCET_ENGINE_MODELS_MOCK_MODEL_H_
#define TERCET_ENGINE_MODELS_MOCK_MODEL_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/models/model.h"

namespace tercet {

absl::StatusOr<std::unique_ptr<Model>> LoadMockModel(std::string_view shape, DType matrix_type);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_MOCK_MODEL_H_
