#include "engine/package/module.h"

#include <algorithm>
#include <filesystem>

#include "base/status.h"

namespace tercet::package {
namespace {

// The tag and length of a field in a message.
constexpr size_t kFieldBytes = 2;

size_t PartBytes(const std::vector<std::string>& texts) {
  size_t bytes = 0;
  for (const std::string& text : texts) bytes += kFieldBytes + text.size();
  return bytes;
}

size_t PartBytes(const python::Signature& signature) {
  size_t bytes = kFieldBytes + signature.returns.size() + PartBytes(signature.type_parameters);
  for (const python::Parameter& one : signature.parameters)
    bytes += 3 * kFieldBytes + one.name.size() + one.annotation.size() + one.default_value.size();
  return bytes;
}

}  // namespace

std::string ModuleName(std::string_view import_path) {
  constexpr std::string_view kStubs = "-stubs";
  const std::filesystem::path file = std::filesystem::path(import_path).lexically_normal();
  std::string name;
  for (const std::filesystem::path& part : (file.parent_path() / file.stem()).relative_path()) {
    std::string word = part;
    if (name.empty() && word.ends_with(kStubs)) word.resize(word.size() - kStubs.size());
    name.append(name.empty() ? "" : ".").append(word);
  }
  if (IsPackageFile(import_path) && name.ends_with(".__init__")) name.resize(name.rfind('.'));
  return name;
}

bool IsPackageFile(std::string_view path) {
  return std::filesystem::path(path).stem() == "__init__";
}

bool IsPublicModule(std::string_view name) {
  return !name.starts_with('_') && name.find("._") == std::string_view::npos;
}

std::string JoinNames(std::string_view outer, std::string_view inner) {
  return Cat(outer, outer.empty() || inner.empty() ? "" : ".", inner);
}

std::string_view ParentName(std::string_view path) {
  const size_t dot = path.rfind('.');
  return path.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::string AbsoluteName(const Module& module, std::string_view path) {
  const size_t dots = std::min(path.size(), path.find_first_not_of('.'));
  std::string_view base = module.name;
  for (size_t i = module.is_package ? 1 : 0; i < dots; ++i) base = ParentName(base);
  return dots == 0 || base.empty() ? std::string(path) : JoinNames(base, path.substr(dots));
}

bool HasLabel(const python::Definition& definition, std::string_view label) {
  return std::ranges::find(definition.labels, label) != definition.labels.end();
}

size_t TextBytes(const python::Definition& definition) {
  size_t bytes = definition.name.size() + definition.scope.size() + definition.annotation.size() +
                 definition.value.size() + PartBytes(definition.decorators) +
                 PartBytes(definition.bases) + PartBytes(definition.type_parameters) +
                 PartBytes(definition.labels);
  if (definition.docstring) bytes += definition.docstring->size();
  if (definition.signature) bytes += PartBytes(*definition.signature);
  for (const python::Signature& overload : definition.overloads) bytes += PartBytes(overload);
  return bytes;
}

}  // namespace tercet::package
