#include "client/cli/connect.h"

#include <arpa/inet.h>
#include <grpc/support/log.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

#include "absl/strings/ascii.h"
#include "base/file.h"
#include "base/key_text.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/lib/files/text_file.h"

namespace tercet::cli {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread so far.
void Forget(const char* name) {
  // /proc/PID/environ would still show the text after unsetenv.
  if (char* value = std::getenv(name)) std::memset(value, 0, std::strlen(value));
  unsetenv(name);
}
// NOLINTEND(concurrency-mt-unsafe)

absl::StatusOr<bool> TlsFromEnvironment() {
  const std::string value = absl::AsciiStrToLower(GetEnv("TERCET_TLS"));
  if (value == "1" || value == "true" || value == "yes" || value == "on") return true;
  if (value.empty() || value == "0" || value == "false" || value == "no" || value == "off")
    return false;
  return Invalid("TERCET_TLS must be 1 or 0");
}

absl::StatusOr<std::string> FirstKey(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, Annotate(files::ReadText(path), "--api-key-file"));
  ASSIGN_OR_RETURN(const auto keys, KeysInFile(text, Cat("--api-key-file: ", path)));
  return std::string(keys.front());
}

// Hides gRPC's log of a failed TLS handshake, since the call's error explains it better.
void LogAllButHandshakes(gpr_log_func_args* entry) {
  if (std::strstr(entry->file, "ssl_transport_security") == nullptr)
    PrintError(Cat("gRPC: ", entry->message));
}

}  // namespace

std::string TakeApiKey() {
  std::string key = GetEnv("TERCET_API_KEY");
  Forget("TERCET_API_KEY");
  Forget("TERCET_API_KEYS");
  return key;
}

bool IsDefaultAddressInUse() {
  const sockaddr_in address = {AF_INET, htons(50051), {htonl(INADDR_LOOPBACK)}};
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool in_use =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
  close(probe);
  return in_use;
}

absl::StatusOr<std::unique_ptr<Client>> Connect(const std::string& address, Credentials credentials,
                                                const std::string& api_key_file) {
  if (!credentials.tls) {
    ASSIGN_OR_RETURN(credentials.tls, TlsFromEnvironment());
  }
  if (credentials.tls_ca.empty()) credentials.tls_ca = GetEnv("TERCET_TLS_CA");
  if (credentials.client_cert.empty()) credentials.client_cert = GetEnv("TERCET_CLIENT_CERT");
  if (credentials.client_key.empty()) credentials.client_key = GetEnv("TERCET_CLIENT_KEY");
  if (!api_key_file.empty()) {
    ASSIGN_OR_RETURN(credentials.api_key, FirstKey(api_key_file));
  }
  if (GetEnv("GRPC_VERBOSITY").empty()) gpr_set_log_function(LogAllButHandshakes);
  return Client::Connect(address, credentials);
}

}  // namespace tercet::cli
