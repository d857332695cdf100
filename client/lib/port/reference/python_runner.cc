#include "client/lib/port/reference/python_runner.h"

#include <iterator>

#include "absl/strings/str_join.h"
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

std::string DescribeFunction(const v1::ReferenceFunction& function) {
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
  return JsonObject()
      .Add("name", function.name())
      .Add("arguments", function.arguments())
      .AddArray("types", types)
      .Finish();
}

}  // namespace

std::vector<std::string> RunnerCommand(const std::string& python, const std::string& path) {
  // A fixed hash seed gives a set the same order in every process.
  std::vector<std::string> command = {"env", "PYTHONHASHSEED=0", python, "-B",
                                      "-c",  kBootstrap,         path};
  command.insert(command.end(), std::begin(kRunnerModules), std::end(kRunnerModules));
  return command;
}

std::string RunnerPreamble(std::span<const v1::ReferenceFunction> functions) {
  std::vector<std::string> descriptions;
  for (const v1::ReferenceFunction& function : functions) {
    if (function.skip_reason().empty()) descriptions.push_back(DescribeFunction(function));
  }
  return Cat("[", absl::StrJoin(descriptions, ","), "]\n");
}

}  // namespace tercet::port
