#include "server/access/access.h"

#include <arpa/inet.h>

#include "server/log.h"

namespace tercet {
namespace {

bool IsLoopback(std::string_view address) {
  if (address.starts_with("unix:") || address.starts_with("unix-abstract:")) return true;
  std::string host(address.substr(0, address.rfind(':')));
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  in_addr four = {};
  in6_addr six = {};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == 127;
  if (inet_pton(AF_INET6, host.c_str(), &six) == 1) return IN6_IS_ADDR_LOOPBACK(&six);
  return host == "localhost";
}

void LogReload(const absl::StatusOr<bool>& changed, std::string_view what) {
  if (!changed.ok()) {
    Log(LogLevel::kWarning, Cat("cannot reload the ", what, ", so the old ones stay"),
        JsonObject().Add("reason", ToStd(changed.status().message())));
  } else if (*changed) {
    Log(LogLevel::kInfo, Cat("reloaded the ", what));
  }
}

}  // namespace

Access::Access(const AccessOptions& options)
    : options_(options),
      certificates_({{"--tls-cert", options.tls_cert},
                     {"--tls-key", options.tls_key},
                     {"--tls-client-ca", options.tls_client_ca}},
                    [this](const auto& texts) {
                      return Annotate(Certificates::Read(texts[0], texts[1], texts[2], is_mutual()),
                                      Cat("reading ", options_.tls_cert, ", ", options_.tls_key,
                                          is_mutual() ? ", " : "", options_.tls_client_ca));
                    }),
      keys_({{"--api-keys-file", options.api_keys_file}},
            [this](const auto& texts) -> absl::StatusOr<ApiKeys> {
              ApiKeys keys;
              if (!options_.api_keys_file.empty())
                RETURN_IF_ERROR(Annotate(keys.AddFile(texts[0]), options_.api_keys_file));
              if (!options_.api_keys.empty()) RETURN_IF_ERROR(keys.AddList(options_.api_keys));
              return keys;
            }) {}

absl::StatusOr<std::unique_ptr<Access>> Access::Open(const AccessOptions& options) {
  std::unique_ptr<Access> access(new Access(options));
  if (access->has_tls()) RETURN_IF_ERROR(access->certificates_.Reload().status());
  if (access->has_keys()) RETURN_IF_ERROR(access->keys_.Reload().status());
  return access;
}

void Access::Reload() {
  if (has_tls()) LogReload(certificates_.Reload(), "certificates");
  if (has_keys()) LogReload(keys_.Reload(), "API keys");
}

void Access::WarnIfExposed(std::string_view flag, std::string_view address, bool uses_tls) const {
  const bool authenticates = has_keys() || is_mutual();
  if (IsLoopback(address) || (uses_tls && authenticates)) return;
  const char* lack = "TLS or authentication";
  if (uses_tls || authenticates) lack = uses_tls ? "authentication" : "TLS";
  Log(LogLevel::kWarning, Cat("listening beyond loopback without ", lack),
      JsonObject().Add("flag", flag).Add("address", address));
}

}  // namespace tercet
