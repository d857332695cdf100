// The AnalyzePackage job: parses a package's files, and links their modules.

#ifndef TERCET_ENGINE_PACKAGE_PACKAGE_JOB_H_
#define TERCET_ENGINE_PACKAGE_PACKAGE_JOB_H_

#include <optional>
#include <string>
#include <vector>

#include "engine/collections/workers.h"
#include "engine/package/module.h"
#include "engine/package/plan/plan.h"
#include "engine/python/named_files.h"

namespace tercet::package {

struct AnalyzeRequest {
  struct File {
    std::string path;
    std::string import_path;  // Empty if it is `path`.
    std::string content;
  };
  std::vector<File> files;
  int version = python::kNewestVersion;
  bool fold_constants = false;
  std::vector<std::string> native_modules;
  std::optional<PlanOptions> plan;
};

struct AnalyzeResult {
  ParseResults files;  // Their APIs have moved to `modules`.
  std::vector<Module> modules;
  Plan plan;
  Execution execution;  // Of the linking.
};

// Uses up the request.
Async<absl::Status> AnalyzePackage(Workers& workers, const ParseFunction& parse,
                                   AnalyzeRequest& request, const CallContext& context,
                                   AnalyzeResult& out);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_PACKAGE_JOB_H_
