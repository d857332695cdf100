// Values as a port reads them. The spelling is described in tercet/v1/inputs.proto.

#ifndef TERCET_ENGINE_INPUTS_VALUE_JSON_H_
#define TERCET_ENGINE_INPUTS_VALUE_JSON_H_

#include <optional>
#include <string>
#include <string_view>

#include "engine/inputs/value.h"

namespace tercet::inputs {

std::string ToJson(const Value& value);
std::string BytesToJson(std::string_view bytes);

// Returns nullopt unless the text is a value of `type`, within its bounds.
std::optional<Value> FromJson(const Type& type, std::string_view text);

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_VALUE_JSON_H_
