// Structured logs: one JSON object a line, on standard error.

#ifndef TERCET_SERVER_LOG_H_
#define TERCET_SERVER_LOG_H_

#include <cstdint>
#include <string_view>

#include "base/json_writer.h"

namespace tercet {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

// Also takes over the logs of gRPC and protobuf.
void StartLogging(LogLevel least);

bool IsLogged(LogLevel level);
void Log(LogLevel level, std::string_view message, JsonObject fields = {});

}  // namespace tercet

#endif  // TERCET_SERVER_LOG_H_
