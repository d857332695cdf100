// Loads the model that a --model value names.

#ifndef TERCET_ENGINE_MODELS_LOAD_MODEL_H_
#define TERCET_ENGINE_MODELS_LOAD_MODEL_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "base/default_models.h"
#include "engine/models/hub/hub.h"
#include "engine/models/model.h"

namespace tercet {

// `spec` is a folder, a matrix's FILE[#TENSOR], ID[@REVISION] on the hub, or mock:SHAPE. A
// transformer whose `matrix_type` is not float32 runs only on the CPU.
absl::StatusOr<std::unique_ptr<Model>> LoadModel(const std::string& spec, const HubOptions& hub,
                                                 DType matrix_type);

bool IsMock(const std::string& spec);
bool IsOnHub(const std::string& spec);

// What requests call the model: `spec` less any revision.
std::string ModelName(const std::string& spec);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_LOAD_MODEL_H_
