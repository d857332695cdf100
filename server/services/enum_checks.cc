// The engine knows no protobuf, so it has its own enums, which the services convert by casting.
// This file fails to compile if one of them and its proto ever differ in a name or a number.

#include <algorithm>
#include <source_location>
#include <string_view>
#include <utility>

#include "engine/collections/search/search.h"
#include "engine/engine.h"
#include "engine/inputs/value.h"
#include "tercet/v1/collections.pb.h"
#include "tercet/v1/inputs.pb.h"
#include "tercet/v1/parse.pb.h"
#include "tercet/v1/verify.pb.h"

namespace tercet {
namespace {

// The enumerator's own name, or "" if the value has none. The compiler spells the value at the end
// of this function's name, as in "tercet::Overflow::kRefuse]" or "(tercet::Overflow)9]".
template <auto kValue>
consteval auto NameOf() {
  std::string_view name = std::source_location::current().function_name();
  name = name.substr(0, name.size() - 1);
  name = name.substr(name.find_last_of(": )") + 1);
  return name[0] >= '0' && name[0] <= '9' ? std::string_view() : name;
}

// Whether they are like "kTypeAlias" and "TYPE_ALIAS".
consteval bool SameWords(std::string_view engine, std::string_view proto) {
  size_t at = 1;
  for (const char letter : proto) {
    if (letter == '_') continue;
    if (at >= engine.size() || (engine[at] | ' ') != (letter | ' ')) return false;
    ++at;
  }
  return at == engine.size();
}

template <typename Engine, typename Proto, int kOffset, int kNumber>
consteval bool SameValue() {
  const size_t prefix = NameOf<Proto{}>().size() - std::string_view("UNSPECIFIED").size();
  const std::string_view proto = NameOf<static_cast<Proto>(kNumber)>();
  const std::string_view engine = NameOf<static_cast<Engine>(kNumber - kOffset)>();
  // With an offset, the engine also has values of its own, which it never sends.
  if (proto.empty()) return engine.empty() || kOffset != 0;
  return SameWords(engine, proto.substr(prefix));
}

// Compares each value from 1 to one past the proto's last. The engine's is less by `kOffset`.
template <typename Engine, auto kLast, int kOffset = 0>
consteval bool Mirrors() {
  return []<int... kIndex>(std::integer_sequence<int, kIndex...>) consteval {
    return (SameValue<Engine, decltype(kLast), kOffset, kIndex + 1>() && ...);
  }(std::make_integer_sequence<int, kLast + 1>());
}

static_assert(Mirrors<python::ChunkKind, v1::ChunkKind_MAX>());
static_assert(Mirrors<DType, v1::DataType_MAX>());
static_assert(Mirrors<Implementation, v1::Implementation_MAX>());
static_assert(Mirrors<inputs::Kind, v1::ValueKind_MAX>());
static_assert(Mirrors<Overflow, v1::Overflow_MAX>());
static_assert(Mirrors<Preset, v1::Preset_MAX>());
static_assert(Mirrors<Priority, v1::Priority_MAX>());
static_assert(Mirrors<python::Definition::Kind, v1::DefinitionKind_MAX>());
static_assert(Mirrors<python::ExportStep::Action, v1::ExportAction_MAX>());
static_assert(Mirrors<python::Field, v1::NodeField_MAX>());
static_assert(Mirrors<python::Format, v1::SourceFormat_MAX>());
static_assert(Mirrors<python::NodeKind, v1::NodeKind_MAX>());
static_assert(Mirrors<python::Parameter::Kind, v1::ParameterKind_MAX>());
static_assert(Mirrors<python::Tag, v1::NodeTag_MAX>());
static_assert(Mirrors<python::TokenKind, v1::TokenKind_MAX, 1>());
static_assert(Mirrors<SearchMode, v1::SearchMode_MAX>());
static_assert(!Mirrors<Overflow, v1::SearchMode_MAX>(), "the check itself must be able to fail");

}  // namespace
}  // namespace tercet
