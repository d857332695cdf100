#include "client/cpp/credentials.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "base/file.h"
#include "base/status.h"

namespace tercet {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Reads the file into `text`, and gives its first block of the kind that `read` takes.
template <typename T>
absl::StatusOr<Owned<T>> ReadPem(const std::string& path, std::string_view role,
                                 std::string_view kind,
                                 T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                 void (*release)(T*), std::string& text) {
  // The "path" may be a key's own text, which an error must not quote.
  if (path.find("-----BEGIN") != std::string::npos)
    return Invalid(role, " must be a file's path, not its text");
  ASSIGN_OR_RETURN(text, Annotate(ReadFile(path), role));
  const Owned<BIO> input(BIO_new_mem_buf(text.c_str(), -1), BIO_vfree);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  Owned<T> block(read(input.get(), nullptr, no_password, nullptr), release);
  if (block == nullptr) return Invalid(role, ": ", path, " holds no ", kind, " in PEM form");
  return block;
}

absl::StatusOr<Owned<X509>> ReadCertificate(const std::string& path, std::string_view role,
                                            std::string& text) {
  return ReadPem(path, role, "certificate", PEM_read_bio_X509, X509_free, text);
}

}  // namespace

bool UsesTls(const Credentials& credentials) {
  return credentials.tls || !credentials.tls_ca.empty() || !credentials.client_cert.empty() ||
         !credentials.client_key.empty();
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentials(
    const Credentials& credentials) {
  if (!UsesTls(credentials)) return grpc::InsecureChannelCredentials();
  if (credentials.client_cert.empty() != credentials.client_key.empty())
    return Invalid("the client certificate and the client key must be given together");
  // An error left on OpenSSL's queue would be blamed on this thread's next use of OpenSSL.
  const absl::Cleanup clear = ERR_clear_error;
  grpc::SslCredentialsOptions pem;
  if (!credentials.tls_ca.empty())
    RETURN_IF_ERROR(ReadCertificate(credentials.tls_ca, "the CA", pem.pem_root_certs).status());
  if (!credentials.client_cert.empty()) {
    ASSIGN_OR_RETURN(
        const Owned<X509> certificate,
        ReadCertificate(credentials.client_cert, "the client certificate", pem.pem_cert_chain));
    ASSIGN_OR_RETURN(const Owned<EVP_PKEY> key,
                     ReadPem(credentials.client_key, "the client key", "unencrypted private key",
                             PEM_read_bio_PrivateKey, EVP_PKEY_free, pem.pem_private_key));
    if (X509_check_private_key(certificate.get(), key.get()) != 1) {
      return Invalid("the client key: ", credentials.client_key, " is not the key of ",
                     credentials.client_cert);
    }
  }
  return grpc::SslCredentials(pem);
}

absl::StatusOr<std::string> Authorization(const Credentials& credentials) {
  const absl::string_view key = absl::StripAsciiWhitespace(credentials.api_key);
  // gRPC aborts on a header that is not printable ASCII.
  if (!std::ranges::all_of(key, absl::ascii_isprint))
    return Invalid("the API key must be printable ASCII, on one line");
  return key.empty() ? "" : Cat("Bearer ", key);
}

std::string_view WhyNotConnected(std::string_view message, const Credentials& credentials) {
  const auto has = [&](std::string_view part) { return message.find(part) != std::string::npos; };
  if (has("certificate verify failed"))
    return "its certificate is not signed by a CA that this client trusts, or has expired";
  if (has("not in peer certificate")) return "its certificate is for another name";
  if (has("wrong version number")) return "it does not use TLS";
  // A server that refuses a client only hangs up, so the cause is a guess.
  if (!has("last error") || !(has("Socket closed") || has("reset by peer") || has("Broken pipe") ||
                              has("andshake") || has("unwrap failed")))
    return "";
  if (!UsesTls(credentials)) return "it hung up, and may need TLS";
  return credentials.client_cert.empty() ? "it hung up, and may need a client certificate"
                                         : "it hung up, and may not trust the client certificate";
}

}  // namespace tercet
