#include "server/http/connection.h"

#include <poll.h>

#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <charconv>
#include <chrono>
#include <coroutine>
#include <cstdint>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/status.h"

namespace tercet {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Socket = asio::ip::tcp::socket;

constexpr size_t kMaxHeaderBytes = 16 << 10;  // With the request line.
constexpr size_t kReadBytes = 64 << 10;
constexpr size_t kBytesPerStall = 1 << 20;
constexpr std::chrono::milliseconds kCheckInterval{50};

std::string PathOf(std::string_view target) {
  target = target.substr(0, target.find('?'));
  std::string path;
  for (size_t i = 0; i < target.size(); ++i) {
    const bool escaped = target[i] == '%' && i + 2 < target.size() &&
                         absl::ascii_isxdigit(target[i + 1]) && absl::ascii_isxdigit(target[i + 2]);
    auto byte = static_cast<uint8_t>(target[i]);
    if (escaped) std::from_chars(&target[i + 1], &target[i + 1] + 2, byte, 16);
    path += static_cast<char>(byte);
    i += escaped ? 2 : 0;
  }
  return path;
}

struct ResumeOn : std::suspend_always {
  // NOLINTNEXTLINE(readability-identifier-naming): the language sets this name.
  void await_suspend(std::coroutine_handle<> caller) const {
    // With a copy, since the coroutine may end before `post` returns.
    asio::post(Socket::executor_type(executor), [caller] { caller.resume(); });
  }
  Socket::executor_type executor;
};

class BeastConnection final : public HttpConnection,
                              public HttpRequest,
                              public std::enable_shared_from_this<BeastConnection> {
 public:
  BeastConnection(Socket socket, Shared& shared) : socket_(std::move(socket)), shared_(shared) {
    error_code ignored;
    std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    caller = socket_.remote_endpoint(ignored).address().to_string();
    cancelled = cancelled_;
    if (shared.tls != nullptr)
      tls_ = std::make_unique<asio::ssl::stream<Socket&>>(socket_, *shared.tls);
  }
  BeastConnection(const BeastConnection&) = delete;
  BeastConnection& operator=(const BeastConnection&) = delete;
  ~BeastConnection() override { list_->erase(place_); }

  Async<absl::Status> Run() {
    AwaitClient();
    error_code error;
    if (tls_) {
      error = co_await Io([&](const auto& done) {
        tls_->async_handshake(asio::ssl::stream_base::server,
                              [done](error_code why) { done(why, 0); });
      });
      // A certificate that does not verify has failed the handshake.
      const X509* const certificate = SSL_get0_peer_certificate(tls_->native_handle());
      has_certificate = !error && certificate != nullptr;
      if (has_certificate) certificate_names = NamesIn(*certificate);
    }
    while (!error && socket_.is_open()) {
      const absl::Status status = co_await ServeRequest();
      if (!status.ok()) break;
    }
    Close();
    co_return absl::OkStatus();
  }

  void Close() override {
    error_code ignored;
    MoveTo(shared_.busy);
    *cancelled_ = true;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
  }

  std::string_view Header(std::string_view name) const override {
    const auto value = parser_->get()[{name.data(), name.size()}];
    return {value.data(), value.size()};
  }

  Async<absl::Status> ReadBody(std::function<absl::Status(std::string_view)> take) override {
    if (absl::EqualsIgnoreCase(ToAbsl(Header("Expect")), "100-continue"))
      CO_RETURN_IF_ERROR(co_await Send("HTTP/1.1 100 Continue\r\n\r\n"));
    std::vector<char> piece(kReadBytes);
    buffer_.reserve(kReadBytes);
    for (size_t size = 0, due = 0; !parser_->is_done();) {
      if (size >= due) AwaitClient();
      if (size >= due) due = size + kBytesPerStall;
      parser_->get().body() = {piece.data(), piece.size()};
      const error_code error = co_await OnStream(
          [&](auto& stream, auto done) { http::async_read_some(stream, buffer_, *parser_, done); });
      if (error && error != http::error::need_buffer)
        co_return Invalid("the body could not be read");
      const size_t count = piece.size() - parser_->get().body().size;
      size += count;
      CO_RETURN_IF_ERROR(take({piece.data(), count}));
    }
    WatchClient();
    co_return absl::OkStatus();
  }

 private:
  using Done = std::function<void(error_code, size_t)>;

  static Callback<error_code> Io(std::function<void(Done)> start) {
    return Callback<error_code>([start = std::move(start)](std::function<void(error_code)> resume) {
      start([resume = std::move(resume)](error_code error, size_t /*bytes*/) { resume(error); });
    });
  }

  template <typename Start>
  Callback<error_code> OnStream(Start start) {
    return Io([this, start](const Done& done) {
      if (tls_) {
        start(*tls_, done);
      } else {
        start(socket_, done);
      }
    });
  }

  void MoveTo(std::list<HttpConnection*>& list) {
    list.splice(list.end(), *std::exchange(list_, &list), place_);
  }

  // Setting the timer again does not stop a wait that has already ended, hence the count.
  void After(std::chrono::steady_clock::duration delay, void (BeastConnection::*action)()) {
    timer_.expires_after(delay);
    timer_.async_wait([self = weak_from_this(), action, count = ++timers_](error_code error) {
      const auto alive = self.lock();
      if (!error && alive != nullptr && alive->timers_ == count) (*alive.*action)();
    });
  }

  // The connection closes unless the client does its next part in time.
  void AwaitClient() { After(shared_.options.stall, &BeastConnection::Close); }

  // While a route works, nothing reads the socket. So it is asked whether the client has left.
  void WatchClient() { After(kCheckInterval, &BeastConnection::CheckClient); }
  void CheckClient() {
    pollfd watched = {socket_.native_handle(), POLLRDHUP, 0};
    const auto& abandoned = shared_.options.abandoned;
    if (poll(&watched, 1, 0) > 0 || (abandoned != nullptr && *abandoned)) *cancelled_ = true;
    if (!*cancelled_) WatchClient();
  }

  Async<absl::Status> Send(std::string_view bytes) {
    for (size_t sent = 0; sent < bytes.size(); sent += kBytesPerStall) {
      AwaitClient();
      const asio::const_buffer piece = asio::buffer(bytes.substr(sent, kBytesPerStall));
      const error_code error = co_await OnStream(
          [&](auto& stream, auto done) { asio::async_write(stream, piece, done); });
      if (error) co_return absl::CancelledError("the client went away");
    }
    co_return absl::OkStatus();
  }

  Async<absl::Status> SendReply(HttpReply& reply, bool keep_alive) {
    http::response<http::empty_body> head(static_cast<http::status>(reply.status), 11);
    for (const auto& [name, value] : reply.headers) head.set(name, value);
    if (reply.status != 204) head.content_length(reply.body.size());
    head.set(http::field::connection, keep_alive ? "keep-alive" : "close");
    std::string start = (std::ostringstream() << head.base()).str();
    if (method == "HEAD") reply.body.clear();
    if (reply.body.size() <= kReadBytes) start += std::exchange(reply.body, {});
    CO_RETURN_IF_ERROR(co_await Send(start));
    co_return co_await Send(reply.body);
  }

  // Closing with unread input would reset the connection, and a client that is still sending would
  // miss the reply.
  Async<absl::Status> Linger() {
    error_code error;
    error = socket_.shutdown(Socket::shutdown_send, error);
    MoveTo(shared_.idle);
    AwaitClient();
    thread_local char discarded[kReadBytes];
    while (!error)
      error =
          co_await Io([&](auto done) { socket_.async_read_some(asio::buffer(discarded), done); });
    co_return absl::CancelledError("the connection has ended");
  }

  // Fails once the connection can take no further request.
  Async<absl::Status> ServeRequest() {
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(UINT64_MAX);  // Each route has its own.
    buffer_.shrink_to_fit();
    MoveTo(shared_.idle);
    AwaitClient();
    const error_code error = co_await OnStream(
        [&](auto& stream, auto done) { http::async_read_header(stream, buffer_, *parser_, done); });
    MoveTo(shared_.busy);
    const bool malformed = error.category() == error_code(http::error::bad_method).category() &&
                           error != http::error::end_of_stream &&
                           error != http::error::partial_message;
    if (error && !malformed) co_return absl::CancelledError("the client went away");

    HttpReply reply;
    method = error ? "" : std::string(parser_->get().method_string());
    if (error == http::error::header_limit) {
      shared_.routes.refuse(
          431, Invalid("the request line and the headers exceed ", kMaxHeaderBytes, " bytes"),
          reply);
    } else if (error) {
      shared_.routes.refuse(400, Invalid("the request is not valid HTTP: ", error.message()),
                            reply);
    } else {
      path = PathOf(std::string(parser_->get().target()));
      WatchClient();
      // The listener's thread must outlast the route, which may go on in the engine.
      const auto executor =
          asio::prefer(socket_.get_executor(), asio::execution::outstanding_work.tracked);
      const absl::Status status = co_await shared_.routes.answer(*this, reply);
      ResumeOn listener = {{}, executor};
      co_await listener;
      if (!status.ok()) shared_.routes.refuse(503, status, reply);
    }
    const bool keep_alive = !error && parser_->is_done() && parser_->keep_alive() && !*cancelled_;
    CO_RETURN_IF_ERROR(co_await SendReply(reply, keep_alive));
    reply = {};
    if (keep_alive) co_return absl::OkStatus();
    co_return co_await Linger();
  }

  using Parser = http::request_parser<http::buffer_body>;

  Socket socket_;
  Shared& shared_;
  std::list<HttpConnection*>* list_ = &shared_.idle;
  const std::list<HttpConnection*>::iterator place_ = list_->insert(list_->end(), this);
  std::unique_ptr<asio::ssl::stream<Socket&>> tls_;
  asio::steady_timer timer_{socket_.get_executor()};
  uint64_t timers_ = 0;
  boost::beast::flat_buffer buffer_{2 * kReadBytes};
  std::unique_ptr<Parser> parser_;
  const std::shared_ptr<std::atomic<bool>> cancelled_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace

void HttpConnection::Serve(Socket socket, Shared& shared) {
  const auto connection = std::make_shared<BeastConnection>(std::move(socket), shared);
  Spawn(connection->Run(), [connection](const absl::Status& /*ended*/) {});
}

}  // namespace tercet
