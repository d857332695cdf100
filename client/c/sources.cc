// The functions of the C interface that take this machine's files.

#include <deque>
#include <utility>
#include <vector>

#include "base/path_text.h"
#include "client/c/guard.h"
#include "client/lib/sources/index.h"
#include "client/lib/sources/package.h"

namespace tercet {
namespace {

// Owns strings, whose addresses never change.
class StringPool {
 public:
  const char* Keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

 private:
  std::deque<std::string> texts_;
};

// Each is the public struct, followed by what its pointers point into.
struct Indexed : tercet_indexed {
  StringPool strings;
  std::vector<const char*> error_list;
  v1::Execution ran;
  std::string label;
};

struct Package : tercet_package {
  v1::AnalyzePackageResponse response;
  StringPool strings;
  std::vector<tercet_module> module_list;
  std::deque<std::vector<tercet_definition>> definition_lists;
  std::deque<std::vector<tercet_syntax_error>> syntax_error_lists;
  std::vector<const char*> error_list;
  std::string label;
};

absl::StatusOr<files::FileSearch> SearchOf(const char* const* paths, size_t count, uint32_t flags,
                                           uint32_t known_flags) {
  if ((flags & ~known_flags) != 0)
    return Invalid("flags has a bit that this function does not know");
  if (count == 0) return Invalid("give at least one path");
  files::FileSearch search = {.no_ignore = (flags & TERCET_FIND_NO_IGNORE) != 0};
  for (size_t i = 0; i < count; ++i) {
    RETURN_IF_ERROR(CheckGiven({paths == nullptr ? nullptr : paths[i]}));
    search.paths.emplace_back(paths[i]);
  }
  return search;
}

void AddModule(const v1::LinkedModule& module, Package& package) {
  const auto path = [&](const std::string& text) {
    return package.strings.Keep(UnescapePath(text));
  };
  std::vector<tercet_definition>& definitions = package.definition_lists.emplace_back();
  for (const v1::LinkedDefinition& linked : module.definitions()) {
    const v1::Definition& one = linked.definition();
    definitions.push_back({package.strings.Keep(EnumLabel(one.kind())), one.scope().c_str(),
                           one.name().c_str(), one.docstring().c_str(), path(linked.target()),
                           one.line(), linked.is_public() ? 1 : 0});
  }
  std::vector<tercet_syntax_error>& errors = package.syntax_error_lists.emplace_back();
  for (const int file : module.files()) {
    for (const v1::SyntaxError& error : package.response.files(file).syntax_errors())
      errors.push_back({error.line(), error.column(), error.message().c_str()});
  }
  package.module_list.push_back({path(module.name()), path(module.path()), path(module.stub_path()),
                                 definitions.data(), definitions.size(), errors.data(),
                                 errors.size(), module.is_public() ? 1 : 0});
}

}  // namespace
}  // namespace tercet

tercet_error* tercet_index(tercet_client* client, const char* collection, const char* model,
                           const char* const* paths, size_t path_count, uint32_t flags,
                           tercet_indexed** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet::Indexed>> {
    RETURN_IF_ERROR(tercet::CheckGiven({client, collection}));
    auto indexed = std::make_unique<tercet::Indexed>();
    tercet::sources::IndexOptions options = {.collection = collection,
                                             .model = model != nullptr ? model : "",
                                             .prune = (flags & TERCET_INDEX_PRUNE) != 0};
    ASSIGN_OR_RETURN(options.search, tercet::SearchOf(paths, path_count, flags,
                                                      TERCET_FIND_NO_IGNORE | TERCET_INDEX_PRUNE));
    options.vector_model = options.model;
    options.on_error = [&](std::string_view message) {
      indexed->error_list.push_back(indexed->strings.Keep(std::string(message)));
    };
    ASSIGN_OR_RETURN(const tercet::sources::IndexSummary done,
                     tercet::sources::IndexFiles(*client->client, options));
    if (done.files == 0 && done.removed_files == 0)
      return tercet::Invalid("nothing was indexed: ", indexed->error_list.at(0));
    static_cast<tercet_indexed&>(*indexed) = {done.files,
                                              done.changed_files,
                                              done.removed_files,
                                              done.written,
                                              done.embedded,
                                              done.truncated,
                                              done.deleted,
                                              indexed->error_list.data(),
                                              indexed->error_list.size(),
                                              "",
                                              ""};
    // If any batch fell back to another device, that one is reported.
    for (const tercet::v1::Execution& ran : done.embeddings) {
      if (indexed->ran.fallback_reason().empty()) indexed->ran = ran;
    }
    if (!done.embeddings.empty())
      tercet::Describe(indexed->ran, indexed->label, indexed->device, indexed->implementation);
    return indexed;
  });
}

tercet_error* tercet_api(tercet_client* client, const char* const* paths, size_t path_count,
                         uint32_t flags, tercet_package** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<tercet::Package>> {
    RETURN_IF_ERROR(tercet::CheckGiven({client}));
    ASSIGN_OR_RETURN(const tercet::files::FileSearch search,
                     tercet::SearchOf(paths, path_count, flags, TERCET_FIND_NO_IGNORE));
    ASSIGN_OR_RETURN(tercet::sources::AnalyzedPackage analyzed,
                     tercet::sources::AnalyzeFiles(*client->client, search, {}));
    if (analyzed.response.modules().empty()) RETURN_IF_ERROR(analyzed.inputs[0].status);
    auto package = std::make_unique<tercet::Package>();
    package->response = std::move(analyzed.response);
    for (const tercet::v1::LinkedModule& module : package->response.modules())
      tercet::AddModule(module, *package);
    for (const tercet::sources::PackageInput& input : analyzed.inputs) {
      if (!input.status.ok())
        package->error_list.push_back(package->strings.Keep(std::string(input.status.message())));
    }
    static_cast<tercet_package&>(*package) = {
        package->module_list.data(), package->module_list.size(), package->error_list.data(),
        package->error_list.size()};
    tercet::Describe(package->response.execution(), package->label, package->device,
                     package->implementation);
    return package;
  });
}

tercet_error* tercet_package_json(const tercet_package* package, char** out) {
  return tercet::Guard(out, [&]() -> absl::StatusOr<std::unique_ptr<char[]>> {
    RETURN_IF_ERROR(tercet::CheckGiven({package}));
    return tercet::ToJsonText(static_cast<const tercet::Package*>(package)->response);
  });
}

void tercet_indexed_free(tercet_indexed* indexed) { delete static_cast<tercet::Indexed*>(indexed); }
void tercet_package_free(tercet_package* package) { delete static_cast<tercet::Package*>(package); }
