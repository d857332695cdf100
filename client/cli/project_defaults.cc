#include "client/cli/project_defaults.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>

#include "base/status.h"
#include "client/cli/commands/port_flags.h"
#include "client/cli/workspace.h"
#include "client/lib/sources/source_folders.h"

namespace tercet::cli {
namespace {

namespace fs = std::filesystem;

// The folders that may hold a project's outermost packages.
std::set<fs::path> SourceRoots(const std::string& folder) {
  std::error_code error;
  const fs::path project = fs::canonical(folder.empty() ? "." : folder, error);
  std::set<fs::path> roots = sources::SourceFolders(project);
  roots.insert({project, project / "src"});
  return roots;
}

// The outermost package that holds a reference, or its own file if it is in none.
std::optional<std::string> PackageOf(const std::string& reference, const std::string& folder) {
  std::error_code error;
  const auto from_here = [&](const fs::path& path) {
    return path.lexically_proximate(fs::current_path(error)).string();
  };
  if (!port::ReferenceOptions{.path = reference}.is_importable()) {
    fs::path path = fs::absolute(reference, error).lexically_normal();
    while (path.has_relative_path() && fs::exists(path.parent_path() / "__init__.py", error))
      path = path.parent_path();
    return from_here(path);
  }
  const std::set<fs::path> roots = SourceRoots(folder);
  const std::string top = reference.substr(0, reference.find('.'));
  // In Python's order: a package, a module, and then a namespace package.
  for (const std::string suffix : {"/__init__.py", ".py", ""}) {
    for (const fs::path& root : roots) {
      if (fs::exists(root / (top + suffix), error))
        return from_here(root / (suffix == ".py" ? top + suffix : top));
    }
  }
  return std::nullopt;
}

// Whether the user has named the project's reference, as src/shop/money.py does shop.money.
bool IsSameReference(const port::ReferenceOptions& named, const port::ReferenceOptions& own,
                     const std::string& folder) {
  std::error_code error;
  if (!named.is_importable() && !own.is_importable())
    return fs::equivalent(named.path, own.path, error);
  // A file of the same name may be another version, such as old/shop/money.py.
  return named.module_name() == own.module_name() &&
         (named.is_importable() || fs::equivalent(PackageOf(named.path, folder).value_or(""),
                                                  PackageOf(own.path, folder).value_or(""), error));
}

VerifyJob WithDefaults(VerifyJob job, const port::ProjectModule& module,
                       const std::string& folder) {
  const auto is_given = [&](const char* flag) {
    return std::ranges::count(job.given, flag, &GivenFlag::name) > 0;
  };
  const auto fill_text = [&](const char* flag, const std::string& value, std::string& out) {
    if (!value.empty() && !is_given(flag)) out = value;
  };
  const auto fill = [&](const char* flag, const auto& value, auto& out) {
    if (value && !is_given(flag)) out = *value;
  };
  port::ReferenceOptions& reference = job.options.reference;
  port::PortOptions& port = job.options.port;
  for (const fs::path& root : SourceRoots(folder)) reference.source_folders.push_back(root);
  // The project's own modules may be installed anywhere. Any other must be in the workspace.
  if (module.reference.empty()) {
    reference.confined_to = Workspace();
  } else {
    reference.path = module.reference;
    reference.folder = folder;
  }
  if (!is_given("port") && !is_given("scaffold") &&
      (!is_given("port-module") || port.module == module.port_module)) {
    port.command = module.port;
    port.module = module.port_module;
    port.folder = folder;
  } else {
    port.confined_to = Workspace();
  }
  if (!port.module.empty()) fill_text("port-python", module.port_python, port.python);
  fill_text("python", module.python, reference.python);
  fill_text("from-tests", module.from_tests, reference.tests);
  fill_text("examples", module.examples, reference.examples);
  fill_text("config", module.config, reference.config);
  fill("cases", module.cases, reference.cases);
  fill("seed", module.seed, reference.seed);
  fill("case-timeout", module.case_timeout, job.options.limits.case_seconds);
  fill("compare-errors", module.compare_errors, port.compare_errors);
  // The one case of a replay is not held to the gates of a whole run.
  if (!job.options.args) {
    fill("seconds", module.seconds, reference.seconds);
    fill("min-coverage", module.min_coverage, job.options.min_coverage);
    fill("strict", module.strict, job.strict);
  }
  if (!module.cases) LiftDefaultCases(job.given, reference);
  if (!is_given("reference")) job.given.push_back({"reference", true, reference.path});
  return job;
}

}  // namespace

absl::StatusOr<std::vector<VerifyJob>> VerifyJobs(const port::Project& project,
                                                  const VerifyJob& asked) {
  const port::ReferenceOptions& named = asked.options.reference;
  std::vector<VerifyJob> jobs;
  for (const port::ProjectModule& module : project.modules) {
    if (named.path.empty() ||
        (jobs.empty() && IsSameReference(named, {.path = module.reference}, project.folder)))
      jobs.push_back(WithDefaults(asked, module, project.folder));
  }
  if (!jobs.empty()) return jobs;
  if (named.path.empty())
    return Invalid("give a reference, or set `reference` under [tool.tercet] in ",
                   Workspace().empty() ? "" : "the served folder's ", "pyproject.toml");
  port::ProjectModule defaults = project.defaults;
  defaults.reference.clear();
  return std::vector{WithDefaults(asked, defaults, project.folder)};
}

VerifyJob ReplayJob(const port::Project& project, const VerifyJob& asked,
                    const std::string& module) {
  const auto found = std::ranges::find(project.modules, module, [](const port::ProjectModule& one) {
    return port::ReferenceOptions{.path = one.reference}.module_name();
  });
  return WithDefaults(asked, found != project.modules.end() ? *found : project.defaults,
                      project.folder);
}

absl::StatusOr<std::vector<std::string>> PlanSources(const port::Project& project) {
  if (!project.sources.empty()) return project.sources;
  if (project.modules.empty())
    return Invalid(
        "give a path, or set `reference` or `sources` under [tool.tercet] in pyproject.toml");
  std::set<std::string> paths;
  for (const port::ProjectModule& module : project.modules) {
    const std::optional<std::string> path = PackageOf(module.reference, project.folder);
    if (!path)
      return Invalid(project.path, ": the source of ", module.reference,
                     " is not in the project; give its folder in `sources`");
    paths.insert(*path);
  }
  return std::vector(paths.begin(), paths.end());
}

}  // namespace tercet::cli
