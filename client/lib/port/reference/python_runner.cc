#include "client/lib/port/reference/python_runner.h"

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "proto/status_json.h"

namespace tercet::port {
namespace {

constexpr const char* kBootstrap =
#include "python/bootstrap.py.inc"
    ;

// The name and the source of each module, in turn. Each is a command-line argument of its own,
// which Linux limits to 128 KiB.
constexpr const char* kRunnerModules[] = {
#include "python/modules.inc"
};

// Describing may run a project's whole test suite.
constexpr double kSecondsToDescribe = 3600;

std::string DescribeFunction(const DrivenFunction& driven, bool guarded) {
  const v1::ReferenceFunction& function = driven.description;
  std::vector<std::string> types;
  for (const v1::ValueType& type : function.types()) {
    types.push_back(JsonObject()
                        .Add("kind", EnumLabel(type.kind()))
                        .Add("class_name", type.class_name())
                        .Add("builtin", type.builtin())
                        .AddRaw("items", Cat("[", absl::StrJoin(type.items(), ","), "]"))
                        .AddArray("keys", JsonStrings(type.keys()))
                        .AddArray("choices", JsonStrings(type.choices()))
                        .Finish());
  }
  JsonObject json;
  if (!driven.plan.empty()) json.AddRaw("plan", driven.plan);
  return json.Add("name", function.name())
      .Add("readable", driven.readable)
      .Add("guarded", guarded)
      .Add("arguments", function.arguments())
      .AddArray("types", types)
      .Finish();
}

// Its last line, which names the exception, after the place of its last frame if that is a file.
std::string SummarizeTraceback(std::string_view traceback) {
  const std::string_view exception = traceback.substr(traceback.rfind('\n') + 1);
  constexpr std::string_view kFile = "  File \"";
  constexpr std::string_view kLine = "\", line ";
  const size_t file = traceback.rfind(kFile);
  const size_t line = traceback.find(kLine, file);
  if (line == std::string_view::npos || traceback[file + kFile.size()] == '<')
    return std::string(exception);
  const std::string_view rest = traceback.substr(line + kLine.size());
  return Cat(traceback.substr(0, line).substr(file + kFile.size()), ":",
             rest.substr(0, rest.find_first_of(",\n")), ": ", exception);
}

}  // namespace

absl::StatusOr<std::unique_ptr<PythonRunner>> PythonRunner::Create(
    const ReferenceOptions& reference, const PortOptions& port, const Config& config,
    const RunLimits& limits) {
  std::error_code error;
  std::string folder = std::filesystem::temp_directory_path(error) / "tercet-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return FileError("make", folder);
  std::unique_ptr<PythonRunner> runner(new PythonRunner);
  runner->reference_ = reference;
  runner->port_ = port;
  runner->config_ = config;
  runner->limits_ = limits;
  runner->folder_ = std::filesystem::absolute(folder, error);
  if (!std::filesystem::create_directory(runner->scratch(), error))
    return FileError("make", runner->scratch());
  return runner;
}

PythonRunner::~PythonRunner() {
  std::error_code error;
  std::filesystem::remove_all(folder_, error);
}

absl::StatusOr<std::unique_ptr<ProcessPool>> PythonRunner::Start(
    Side side, std::string_view role, std::span<const DrivenFunction> functions) const {
  std::vector<std::string> descriptions;
  for (const DrivenFunction& function : functions) {
    if (!function.skipped())
      descriptions.push_back(
          DescribeFunction(function, reference_.guard.value_or(!function.readable)));
  }
  JsonObject port_names;
  for (const auto& [name, other] : config_.port_names) port_names.Add(name, other);
  const bool port_is_module = !port_.module.empty();
  std::vector<std::string> import_folders;
  if (port_is_module || reference_.is_importable() || !config_.normalize.empty())
    import_folders.push_back(reference_.folder);
  if (port_is_module && port_.folder != reference_.folder) import_folders.push_back(port_.folder);
  const std::string settings =
      JsonObject()
          .Add("role", role)
          .Add("importable", side == kPort || reference_.is_importable())
          .AddArray("import_folders", JsonStrings(import_folders))
          .AddArray("source_folders", JsonStrings(reference_.source_folders))
          .Add("confined_to", side == kPort ? port_.confined_to : reference_.confined_to)
          .AddArray("functions", descriptions)
          .AddRaw("port_names", port_names.Finish())
          .Add("both_in_python", port_is_module)
          .Add("reference_package", reference_.is_importable()
                                        ? reference_.path.substr(0, reference_.path.find('.'))
                                        : std::filesystem::path(reference_.path).stem().string())
          .Add("compare_errors", port_.compare_errors)
          .Add("case_seconds", limits_.case_seconds)
          .Add("scratch", scratch())
          .Finish();

  const bool own_python = side == kPort && !port_.python.empty();
  const std::string& python = own_python ? port_.python : reference_.python;
  const std::string& module = side == kPort ? port_.module : reference_.path;
  // A fixed hash seed gives a set the same order in every process.
  std::vector<std::string> command = {"env", "PYTHONHASHSEED=0", python, "-B",
                                      "-c",  kBootstrap,         module, folder_};
  command.insert(command.end(), std::begin(kRunnerModules), std::end(kRunnerModules));
  auto pool = std::make_unique<ProcessPool>(std::move(command), settings + "\n",
                                            /*is_reference=*/role != "port", limits_);
  const std::string interpreter = Cat(python, own_python ? " (--port-python)" : " (--python)");
  ASSIGN_OR_RETURN(const Outcome outcome, Annotate(pool->Probe(), interpreter));
  if (!outcome.fatal()) return pool;
  return Invalid(interpreter, " cannot import ", module, ": ", SummarizeTraceback(outcome.text));
}

absl::StatusOr<std::string> PythonRunner::Ask(Side side, std::string_view question,
                                              std::string_view args) const {
  ASSIGN_OR_RETURN(const std::unique_ptr<ProcessPool> pool, Start(side, "describe", {}));
  pool->set_case_seconds(kSecondsToDescribe);
  ASSIGN_OR_RETURN(std::vector<Outcome> outcomes, pool->Run(question, {&args, 1}, NeverStop));
  Outcome& outcome = outcomes[0];
  if (outcome.kind == Outcome::kReturned) return std::move(outcome.text);
  if (outcome.kind == Outcome::kRaised) return Invalid(outcome.text);
  return Invalid("Python could not describe ", side == kPort ? port_.module : reference_.path, ": ",
                 outcome.text);
}

absl::StatusOr<std::unique_ptr<ProcessPool>> PythonRunner::Serve(
    Side side, std::span<const DrivenFunction> functions) const {
  return Start(side, side == kPort ? "port" : "reference", functions);
}

}  // namespace tercet::port
