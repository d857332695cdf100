// Who may call the server: its certificates and its keys, kept up to date with their files.

#ifndef TERCET_SERVER_ACCESS_ACCESS_H_
#define TERCET_SERVER_ACCESS_ACCESS_H_

#include <memory>
#include <string>
#include <string_view>

#include "server/access/api_keys.h"
#include "server/access/certificates.h"
#include "server/access/watched_files.h"

namespace tercet {

// If all are empty, anyone may call, in plain text.
struct AccessOptions {
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string api_keys_file;
  std::string api_keys;  // Separated by commas.
};

// Thread-safe, but for Reload.
class Access {
 public:
  static absl::StatusOr<std::unique_ptr<Access>> Open(const AccessOptions& options);

  // Reads the certificates and keys again if their files have changed, and logs the outcome.
  void Reload();

  bool has_tls() const { return !options_.tls_cert.empty(); }
  bool is_mutual() const { return !options_.tls_client_ca.empty(); }
  bool has_keys() const { return !options_.api_keys_file.empty() || !options_.api_keys.empty(); }

  std::shared_ptr<const Certificates> certificates() const { return certificates_.get(); }
  // Takes the value of a request's Authorization header.
  absl::Status CheckKey(std::string_view authorization) const {
    return has_keys() ? keys_.get()->Check(authorization) : absl::OkStatus();
  }

  // Logs a warning if other machines can reach `address`, and it lacks TLS or authentication.
  void WarnIfExposed(std::string_view flag, std::string_view address, bool uses_tls) const;

 private:
  explicit Access(const AccessOptions& options);

  const AccessOptions options_;
  WatchedFiles<Certificates> certificates_;
  WatchedFiles<ApiKeys> keys_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_ACCESS_ACCESS_H_
