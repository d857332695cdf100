// One client of an HttpListener.

#ifndef TERCET_SERVER_HTTP_CONNECTION_H_
#define TERCET_SERVER_HTTP_CONNECTION_H_

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <list>
#include <memory>

#include "server/http/exchange.h"
#include "server/http/listener.h"

namespace tercet {

// Only the listener's thread may use it.
class HttpConnection {
 public:
  // What the connections of one listener share.
  struct Shared {
    HttpListener::Options options;
    HttpRoutes routes;
    std::unique_ptr<boost::asio::ssl::context> tls;
    // Those that wait for a request's headers, longest first, and all the others.
    std::list<HttpConnection*> idle;
    std::list<HttpConnection*> busy;
  };

  // The connection lives until its client leaves, or breaks a limit.
  static void Serve(boost::asio::ip::tcp::socket socket, Shared& shared);

  virtual ~HttpConnection() = default;

  // It is in `busy` from then on, until it ends, soon after.
  virtual void Close() = 0;
};

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_CONNECTION_H_
