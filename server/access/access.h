// Who may call the server: its certificates, keys and callers, kept up to date with their files.

#ifndef TERCET_SERVER_ACCESS_ACCESS_H_
#define TERCET_SERVER_ACCESS_ACCESS_H_

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "server/access/certificates.h"
#include "server/access/identities.h"
#include "server/access/watched_files.h"

namespace tercet {

// If all are empty, anyone may call, in plain text.
struct AccessOptions {
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string api_keys_file;
  std::string api_keys;  // Separated by commas.
  std::string callers_file;
};

// Thread-safe, but for Reload.
class Access {
 public:
  static absl::StatusOr<std::unique_ptr<Access>> Open(const AccessOptions& options);

  // Reads the certificates and keys again if their files have changed, and logs the outcome.
  void Reload();

  bool has_tls() const { return !options_.tls_cert.empty(); }
  bool is_mutual() const { return !options_.tls_client_ca.empty(); }
  bool has_keys() const {
    return !options_.api_keys_file.empty() || !options_.api_keys.empty() ||
           !options_.callers_file.empty();
  }

  std::shared_ptr<const Certificates> certificates() const { return certificates_.get(); }
  // Takes the value of a request's Authorization header, and the names in its client's certificate.
  // With no keys, every call is the anonymous caller's.
  absl::StatusOr<Caller*> Identify(std::string_view authorization, bool has_certificate,
                                   std::span<const std::string> certificate_names) const {
    if (is_mutual() && !has_certificate)
      return absl::UnauthenticatedError("this route needs TLS with a client certificate");
    if (!has_keys()) return anonymous_.get();
    return identities_.get()->Find(authorization, certificate_names);
  }
  // It stands for every caller that could not be identified.
  Caller& unknown() const { return *unknown_; }

  // Logs a warning if other machines can reach `address`, and it lacks TLS or authentication.
  void WarnIfExposed(std::string_view flag, std::string_view address, bool uses_tls) const;

 private:
  explicit Access(const AccessOptions& options);
  absl::StatusOr<Identities> ReadIdentities(std::string_view keys_file,
                                            std::string_view callers_file);
  absl::Status AddPlainKeys(std::string_view keys_file, Identities& identities);
  absl::Status AddCallers(std::string_view callers_file, Identities& identities);
  Caller& CallerNamed(const std::string& name, bool is_tenant);

  const AccessOptions options_;
  const std::unique_ptr<Caller> anonymous_{new Caller{"anonymous"}};
  const std::unique_ptr<Caller> unknown_{new Caller{"unknown"}};
  std::map<std::string, std::unique_ptr<Caller>>
      callers_;  // None is removed, since calls point to them.
  WatchedFiles<Certificates> certificates_;
  WatchedFiles<Identities> identities_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_ACCESS_ACCESS_H_
