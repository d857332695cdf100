#include "server/http/openai_server.h"

#include <httplib.h>

#include <atomic>
#include <ctime>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/error_reason.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "base/utf8.h"
#include "server/http/openai_wire.h"

namespace tercet {
namespace {

using httplib::Request;
using httplib::Response;
using EmbedResults = std::vector<Result<Embedding>>;

// httplib gives each connection a thread. Only kMaxWaiting may wait for the engine, so that the
// rest are free to refuse.
constexpr int kThreads = 160;
constexpr int kMaxWaiting = 128;
// Estimates of memory: the copies of a body while it is read, and the JSON of one input's vector.
constexpr size_t kBodyCopies = 4;
constexpr size_t kBytesOfAnAnswer = 32 << 10;
constexpr char kEmbeddings[] = "/v1/embeddings";
constexpr char kJson[] = "application/json";

// Counts the connections that have a thread or wait for one.
class CountingPool : public httplib::ThreadPool {
 public:
  using Queued = decltype(std::declval<TaskQueue>().enqueue({}));  // It differs between versions.

  explicit CountingPool(std::shared_ptr<std::atomic<int>> open)
      : ThreadPool(kThreads), open_(std::move(open)) {}

  Queued enqueue(std::function<void()> serve) override {
    ++*open_;
    return ThreadPool::enqueue([serve = std::move(serve), open = open_] {
      serve();
      --*open;
    });
  }

 private:
  const std::shared_ptr<std::atomic<int>> open_;
};

void Refuse(int http, const absl::Status& why, Response& reply, std::string_view code = "") {
  const char* type = http >= 500 ? "server_error" : "invalid_request_error";
  if (http == 429) type = "rate_limit_error";
  if (http == 429 || http == 503) reply.set_header("Retry-After", "1");
  if (http == 401) reply.set_header("WWW-Authenticate", "Bearer");
  reply.status = http;
  reply.set_content(openai::WriteError(why, type, code), kJson);
}

void Refuse(const absl::Status& why, Response& reply) {
  using enum absl::StatusCode;
  switch (why.code()) {
    case kInvalidArgument: return Refuse(400, why, reply);
    case kNotFound: return Refuse(404, InField(why, "model"), reply, "model_not_found");
    case kUnauthenticated: return Refuse(401, why, reply, "invalid_api_key");
    case kUnavailable: return Refuse(429, why, reply, "rate_limit_exceeded");
    case kResourceExhausted:
    case kCancelled: return Refuse(503, why, reply);
    default: reply.set_header("x-should-retry", "false"); return Refuse(500, why, reply);
  }
}

// The protocol has no place for one input's error, so the first fails the request.
absl::Status FirstError(const EmbedResults& results) {
  const auto bad = std::ranges::find_if(results, [](const auto& one) { return !one.status.ok(); });
  if (bad == results.end()) return absl::OkStatus();
  const bool too_long = HasReason(bad->status, ErrorReason::kInputTooLong);
  const char* hint =
      R"(; add "overflow": "truncate" or "windows" to the request, or start the server with --http-overflow)";
  return InField({bad->status.code(), Cat("input[", bad - results.begin(),
                                          "]: ", bad->status.message(), too_long ? hint : "")},
                 "input");
}

class OpenAiRoutes {
 public:
  OpenAiRoutes(Backend& backend, Overflow overflow) : backend_(backend), overflow_(overflow) {
    for (const ModelStatus& model : backend.engine.Status().models) models_.push_back(model);
  }

  void Embeddings(const Request& request, Response& reply, const httplib::ContentReader& read) {
    const Clock::time_point arrival = Clock::now();
    const absl::StatusCode code = Answer(request, reply, read);
    backend_.metrics.RecordRequest(kEmbeddings, code,
                                   std::chrono::duration<double>(Clock::now() - arrival).count());
  }

  void Models(Response& reply) const {
    std::vector<std::string> data;
    for (const ModelStatus& model : models_) {
      if (model.error.ok()) data.push_back(openai::WriteModel(model, started_));
    }
    reply.set_content(JsonObject().Add("object", "list").AddArray("data", data).Finish(), kJson);
  }

  void OneModel(const std::string& name, Response& reply) const {
    const auto found = std::ranges::find(models_, name, &ModelStatus::name);
    if (found != models_.end() && found->error.ok())
      return reply.set_content(openai::WriteModel(*found, started_), kJson);
    Refuse(absl::NotFoundError(Cat("the model '", Utf8Prefix(name, 200), "' is not served")),
           reply);
  }

 private:
  absl::StatusCode Answer(const Request& request, Response& reply,
                          const httplib::ContentReader& read) {
    const auto memory = std::make_shared<MemoryAccount>(backend_.engine.admission());
    absl::Status refusal = Authenticate(backend_.access, request);
    // The library's own limit misses chunked and compressed bodies. A refused body is still read,
    // or its client would miss the reason.
    const size_t limit = backend_.limits.message_bytes;
    std::string body;
    size_t size = 0;
    const auto take = [&](const char* data, size_t count) {
      size += count;
      if (refusal.ok() && size <= limit) refusal = memory->Resize(kBodyCopies * size);
      if (refusal.ok() && size <= limit) body.append(data, count);
      return size <= 4 * limit;
    };
    const bool form = request.is_multipart_form_data();
    const bool whole = form ? read([](const auto& /*part*/) { return true; }, take) : read(take);
    if (!absl::IsUnauthenticated(refusal) && (size > limit || reply.status == 413)) {
      Refuse(413, Invalid("the body is larger than --max-message-bytes, which is ", limit), reply);
      return absl::StatusCode::kResourceExhausted;
    }
    if (form) refusal.Update(Invalid("the body must be JSON, not a form"));
    if (!whole) refusal.Update(Invalid("the body could not be read"));
    const auto open = std::make_shared<Admission::OpenCall>();
    if (const absl::Status shut =
            refusal.ok() ? open->Enter(backend_.engine.admission()) : absl::OkStatus();
        !shut.ok()) {
      Refuse(503, shut, reply);
      return shut.code();
    }
    absl::StatusOr<std::string> answer =
        refusal.ok() ? Embed(std::move(body), request.remote_addr, *memory) : refusal;
    if (!answer.ok()) {
      Refuse(answer.status(), reply);
      return answer.status().code();
    }
    memory->Force(answer->size());
    // Until the reply has been sent, the provider holds the memory, and a drain waits for it: the
    // library drops a body that it has not begun when it is stopped.
    const auto text = std::make_shared<std::string>(*std::move(answer));
    reply.set_content_provider(
        text->size(), kJson,
        [text, memory, open](size_t at, size_t count, httplib::DataSink& sink) {
          return sink.write(text->data() + at, count);
        });
    return absl::StatusCode::kOk;
  }

  absl::StatusOr<std::string> Embed(std::string body, const std::string& caller,
                                    MemoryAccount& memory) {
    ASSIGN_OR_RETURN(openai::Request request, openai::ReadRequest(body, overflow_));
    RETURN_IF_ERROR(
        memory.Resize(2 * body.size() + request.embed.inputs.size() * kBytesOfAnAnswer));
    const size_t bytes = std::exchange(body, {}).size();
    const absl::Cleanup leave = [this] { --waiting_; };
    if (++waiting_ > kMaxWaiting)
      return absl::UnavailableError(
          Cat(kMaxWaiting, " HTTP requests are already waiting; try again in a second"));
    const std::string model =
        request.embed.model.empty() && !models_.empty() ? models_[0].name : request.embed.model;
    // It has no deadline, but counts against those of others.
    CallContext context = {.cancelled = backend_.abandoned,
                           .caller = caller,
                           .memory = &memory,
                           .priority = request.priority};
    ASSIGN_OR_RETURN(const auto ticket, backend_.engine.admission().Admit(
                                            {kEmbeddings, model, "embed", bytes}, context));
    ASSIGN_OR_RETURN(const EmbedResults results,
                     BlockOn(backend_.engine.Embed(request.embed, context)));
    ticket->MarkSucceeded();
    backend_.metrics.RecordResults("embed", results);
    RETURN_IF_ERROR(FirstError(results));
    return openai::WriteEmbeddings(results, model, request.base64);
  }

  Backend& backend_;
  const Overflow overflow_;
  const int64_t started_ = std::time(nullptr);
  std::vector<ModelStatus> models_;
  std::atomic<int> waiting_ = 0;
};

// Gives the library's own refusals the API's shape.
void ShapeError(const Request& request, Response& reply) {
  if (!reply.body.empty()) return;
  const std::string route = Cat(request.method, " ", Utf8Prefix(request.path, 200));
  Refuse(reply.status,
         reply.status == 404 ? Invalid("there is no route ", route,
                                       "; there are POST /v1/embeddings and GET /v1/models")
                             : Invalid("the request is not valid HTTP, or is too large"),
         reply);
}

httplib::Server::HandlerResponse Screen(const Access& access, const Request& request,
                                        Response& reply) {
  using enum httplib::Server::HandlerResponse;
  // The library would spend longer compressing vectors than the model takes to make them, and
  // would cut any reply to a Range.
  const_cast<Request&>(request).headers.erase("Accept-Encoding");
  const_cast<Request&>(request).ranges.clear();
  if (request.method == "POST" && request.path == kEmbeddings) return Unhandled;
  const absl::Status who = Authenticate(access, request);
  const bool bodiless = request.method == "GET" || request.method == "HEAD";
  if (who.ok() && bodiless) return Unhandled;
  // No other route takes a body, and the library would decompress one without limit.
  if (!bodiless) reply.set_header("Connection", "close");
  if (who.ok()) {
    reply.status = 404;
  } else {
    Refuse(who, reply);
  }
  return Handled;
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpListener>> StartOpenAiServer(const Flags& flags,
                                                                Backend& backend) {
  const auto routes = std::make_shared<OpenAiRoutes>(backend, flags.http_overflow);
  return HttpListener::Start(
      flags.http_listen, "--http-listen", {backend.access.has_tls() ? &backend.access : nullptr},
      [&](httplib::Server& server) {
        const auto open = std::make_shared<std::atomic<int>>(0);
        server.new_task_queue = [open] { return new CountingPool(open); };
        // A connection that stays open keeps its thread from those that wait. So does a body left
        // unread.
        server.set_post_routing_handler([open](const Request& request, Response& reply) {
          if (*open <= kThreads && reply.status != 413 && !request.is_multipart_form_data() &&
              !reply.has_header("Connection"))
            return;
          reply.headers.erase("Keep-Alive");
          if (!reply.has_header("Connection")) reply.set_header("Connection", "close");
        });
        server.set_keep_alive_max_count(1000);
        server.set_keep_alive_timeout(2);
        server.set_payload_max_length(4 * flags.limits.message_bytes);
        server.Post(kEmbeddings, [routes](const Request& request, Response& reply,
                                          const httplib::ContentReader& read) {
          routes->Embeddings(request, reply, read);
        });
        server.Get("/v1/models",
                   [routes](const Request&, Response& reply) { routes->Models(reply); });
        server.Get("/v1/models/(.{1,400})", [routes](const Request& request, Response& reply) {
          routes->OneModel(request.matches[1], reply);
        });
        server.set_error_handler(httplib::Server::Handler(ShapeError));
        server.set_pre_routing_handler(std::bind_front(Screen, std::cref(backend.access)));
      });
}

}  // namespace tercet
