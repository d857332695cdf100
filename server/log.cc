#include "server/log.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>
#include <string>

namespace tercet {
namespace {

spdlog::logger& Logger() {
  static auto& logger =
      *new spdlog::logger("tercetd", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return logger;
}

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  return static_cast<spdlog::level::level_enum>(spdlog::level::debug + static_cast<int>(level));
}

}  // namespace

void StartLogging(LogLevel least) {
  Logger().set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                       spdlog::pattern_time_type::utc);
  Logger().set_level(ToSpdlog(least));
  gpr_set_log_function([](gpr_log_func_args* entry) {
    Log(entry->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kWarning : LogLevel::kDebug,
        entry->message, JsonObject().Add("library", "grpc"));
  });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        Log(LogLevel::kWarning, message, JsonObject().Add("library", "protobuf"));
      });
}

bool IsLogged(LogLevel level) { return Logger().should_log(ToSpdlog(level)); }

void Log(LogLevel level, std::string_view message, JsonObject fields) {
  const std::string rest = fields.Finish();
  const std::string line =
      "\"message\":" + JsonString(message) + (rest == "{}" ? "" : ",") + rest.substr(1);
  Logger().log(ToSpdlog(level), spdlog::string_view_t(line));
}

}  // namespace tercet
