#include "server/http/listener.h"

#include <httplib.h>

#include "absl/strings/numbers.h"
#include "base/status.h"

namespace tercet {

namespace {

// Gives each connection the certificates of the moment.
int OnHello(SSL* connection, int* /*alert*/, void* access) {
  const auto certificates = static_cast<const Access*>(access)->certificates();
  return SSL_set_SSL_CTX(connection, certificates->context.get()) != nullptr
             ? SSL_CLIENT_HELLO_SUCCESS
             : SSL_CLIENT_HELLO_ERROR;
}

std::unique_ptr<httplib::Server> NewServer(HttpListener::Tls tls) {
  if (tls.access == nullptr) return std::make_unique<httplib::Server>();
  return std::make_unique<httplib::SSLServer>([&](SSL_CTX& context) {
    SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION);
    // A resumed session would outlive the authority that admitted it.
    SSL_CTX_set_options(&context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_num_tickets(&context, 0);
    SSL_CTX_set_session_cache_mode(&context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_client_hello_cb(&context, OnHello, const_cast<Access*>(tls.access));
    if (tls.access->is_mutual()) {
      SSL_CTX_set_verify(
          &context, SSL_VERIFY_PEER | (tls.admits_anyone ? 0 : SSL_VERIFY_FAIL_IF_NO_PEER_CERT),
          nullptr);
    }
    return true;
  });
}

}  // namespace

absl::Status Authenticate(const Access& access, const httplib::Request& request) {
  // One that does not verify has already failed the handshake.
  if (access.is_mutual() &&
      (request.ssl == nullptr || SSL_get0_peer_certificate(request.ssl) == nullptr))
    return absl::UnauthenticatedError("this route needs TLS with a client certificate");
  return access.CheckKey(request.get_header_value("Authorization"));
}

HttpListener::HttpListener(Tls tls) : server_(NewServer(tls)) {}

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(
    const std::string& address, std::string_view flag, Tls tls,
    const std::function<void(httplib::Server&)>& set_up) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port < 0 || port > 65535)
    return Invalid(flag, " must be HOST:PORT or off, not '", address, "'");
  std::string host = colon == 0 ? "0.0.0.0" : address.substr(0, colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });

  std::unique_ptr<HttpListener> listener(new HttpListener(tls));
  httplib::Server& server = *listener->server_;
  // The library's default lets a second server share the port, unnoticed.
  const auto bound = std::make_shared<int>(-1);
  server.set_socket_options([bound](int socket) {
    *bound = socket;
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  server.set_tcp_nodelay(true);
  set_up(server);
  if (port == 0) {
    port = server.bind_to_any_port(host);
  } else if (!server.bind_to_port(host, port)) {
    port = -1;
  }
  if (port < 0)
    return absl::UnavailableError(
        Cat("cannot listen on ", address, " (", flag, "): is it in use, or not this machine's?"));
  listen(*bound, SOMAXCONN);  // The library's backlog of 5 drops a burst of connections.
  listener->address_ = Cat(address.substr(0, colon), ":", port);
  listener->thread_ = std::thread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();  // Until then `stop` does nothing.
  return listener;
}

HttpListener::~HttpListener() {
  if (!thread_.joinable()) return;
  server_->stop();
  thread_.join();
}

}  // namespace tercet
