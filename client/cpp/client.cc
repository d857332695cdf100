#include "client/cpp/client.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/create_channel_posix.h>
#include <grpcpp/security/credentials.h>

#include <cstring>
#include <thread>
#include <utility>

#include "base/status.h"
#include "client/cpp/local_server.h"
#include "proto/fragments.h"
#include "proto/item_bytes.h"
#include "tercet/v1/status.grpc.pb.h"

namespace tercet {
namespace {

// Under every job's limit, and few enough that results start to flow early.
constexpr int kItemsPerMessage = 1000;
constexpr int kRetries = 4;
constexpr size_t kMostRepeatedBytes = 1 << 20;

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // They keep a copy of all that was sent.
  arguments.SetMaxReceiveMessageSize(-1);        // One generated case is never cut into fragments.
  arguments.SetLoadBalancingPolicyName("round_robin");
  return arguments;
}

// Calls a streaming method on a vector, and gathers its results.
template <typename Result, typename Item, typename Run>
absl::StatusOr<std::vector<Result>> Gather(std::vector<Item> items, const Run& run) {
  std::vector<Result> results;
  results.reserve(items.size());
  auto next = items.begin();
  RETURN_IF_ERROR(
      run([&] { return next == items.end() ? std::nullopt : std::optional(std::move(*next++)); },
          [&](Result result) { results.push_back(std::move(result)); }));
  return results;
}

}  // namespace

class Client::Connection {
 public:
  std::unique_ptr<LocalServer> local;
  std::string address;
  std::shared_ptr<grpc::Channel> channel;
  std::optional<std::chrono::milliseconds> timeout;

  void Prepare(grpc::ClientContext& context) const {
    if (timeout) context.set_deadline(std::chrono::system_clock::now() + *timeout);
  }

  absl::Status Explain(const grpc::Status& status) const {
    if (status.error_code() == grpc::UNAVAILABLE && local != nullptr) {
      return absl::UnavailableError(
          Cat("the local server is not serving (", status.error_message(), ")"));
    }
    if (status.error_code() == grpc::UNAVAILABLE &&
        channel->GetState(false) != GRPC_CHANNEL_READY) {
      return absl::UnavailableError(
          Cat("no server answers at ", address, " (", status.error_message(), ")"));
    }
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  // If a replica goes, another takes the call. That needs a copy, so only small inputs have it.
  // `attempt` is told whether it must keep its input.
  template <typename Attempt>
  auto Retry(bool repeatable, const Attempt& attempt) const {
    for (int retry = 0; repeatable && local == nullptr && retry < kRetries; ++retry) {
      auto result = attempt(true);
      if (!absl::IsUnavailable(result.status()) ||
          channel->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE)
        return result;
      std::this_thread::sleep_for(std::chrono::milliseconds(10 << retry));
    }
    return attempt(false);
  }

  template <typename Result, typename Item, typename Run>
  absl::StatusOr<std::vector<Result>> RunAll(std::vector<Item>& items, const Run& run) const {
    size_t bytes = 0;
    for (size_t i = 0; i < items.size() && bytes <= kMostRepeatedBytes; ++i)
      bytes += items[i].ByteSizeLong();
    return Retry(bytes <= kMostRepeatedBytes, [&](bool keep) {
      return keep ? Gather<Result>(items, run) : Gather<Result>(std::move(items), run);
    });
  }

  // On the wire, a unary call is a stream of one message each way.
  template <typename Message>
  std::unique_ptr<grpc::ClientReaderWriter<Message, Message>> Open(
      const char* path, grpc::ClientContext& context) const {
    Prepare(context);
    return std::unique_ptr<grpc::ClientReaderWriter<Message, Message>>(
        grpc::internal::ClientReaderWriterFactory<Message, Message>::Create(
            channel.get(), {path, grpc::internal::RpcMethod::BIDI_STREAMING}, &context));
  }

  template <typename Item, typename Result>
  absl::Status Stream(const char* path, const google::protobuf::Message& options,
                      const Source<Item>& source, const Sink<Result>& sink) const {
    grpc::ClientContext context;
    const auto stream = Open<grpc::ByteBuffer>(path, context);
    size_t sent = 0;
    std::thread writer([&] {
      bool open = true;
      MessageWriter request;
      int items = 0;
      const auto flush = [&] {
        if (std::exchange(items, 0) > 0)
          open = stream->Write(request.Finish(kOptionsField, &options)) && open;
      };
      for (; open; ++sent) {
        std::optional<Item> item = source();
        if (!item) break;
        ForEachFragment(*item, [&](const Item& part, size_t bytes) {
          if (request.size() + bytes > kStreamMessageBytes || items == kItemsPerMessage) flush();
          request.Add(kItemsField, part, bytes);
          ++items;
        });
      }
      flush();
      stream->WritesDone();
    });
    size_t received = 0;
    Joiner<Result> joiner;
    Result fragment;
    const auto take = [&] {
      if (std::optional<Result> result = joiner.Add(std::move(fragment))) {
        ++received;
        sink(*std::move(result));
      }
    };
    for (grpc::ByteBuffer response; stream->Read(&response); response.Clear()) {
      if (!ForEachResult(response, fragment, take)) context.TryCancel();
    }
    writer.join();
    RETURN_IF_ERROR(Explain(stream->Finish()));
    if (received == sent) return absl::OkStatus();
    return absl::DataLossError(Cat("the server answered ", received, " of ", sent, " items"));
  }
};

Client::Client(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
Client::~Client() = default;

std::unique_ptr<Client> Client::Connect(const std::string& address) {
  auto connection = std::make_unique<Connection>();
  connection->address = address;
  connection->channel =
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), Arguments());
  return std::unique_ptr<Client>(new Client(std::move(connection)));
}

absl::StatusOr<std::unique_ptr<Client>> Client::StartLocal(const std::string& program,
                                                           const std::vector<std::string>& flags) {
  auto connection = std::make_unique<Connection>();
  ASSIGN_OR_RETURN(connection->local, LocalServer::Start(program, flags));
  connection->channel = grpc::CreateCustomInsecureChannelFromFd(
      "localhost", connection->local->socket(), Arguments());
  return std::unique_ptr<Client>(new Client(std::move(connection)));
}

void Client::set_timeout(std::chrono::milliseconds timeout) { connection_->timeout = timeout; }

absl::Status Client::Parse(const v1::ParseOptions& options, const Source<v1::SourceFile>& files,
                           const Sink<v1::ParseResult>& sink) {
  return connection_->Stream("/tercet.v1.ParseService/StreamParse", options, files, sink);
}

absl::Status Client::Embed(const v1::EmbedOptions& options, const Source<v1::EmbedInput>& inputs,
                           const Sink<v1::EmbedResult>& sink) {
  return connection_->Stream("/tercet.v1.EmbedService/StreamEmbed", options, inputs, sink);
}

absl::Status Client::Tokenize(const v1::TokenizeOptions& options,
                              const Source<v1::TokenizeInput>& inputs,
                              const Sink<v1::TokenizeResult>& sink) {
  return connection_->Stream("/tercet.v1.EmbedService/StreamTokenize", options, inputs, sink);
}

absl::Status Client::Verify(const v1::VerifyOptions& options, const Source<v1::VerifyCase>& cases,
                            const Sink<v1::VerifyResult>& sink) {
  return connection_->Stream("/tercet.v1.VerifyService/StreamVerify", options, cases, sink);
}

absl::StatusOr<std::vector<v1::ParseResult>> Client::Parse(const v1::ParseOptions& options,
                                                           std::vector<v1::SourceFile> files) {
  return connection_->RunAll<v1::ParseResult>(
      files, [&](auto source, auto sink) { return Parse(options, source, sink); });
}

absl::StatusOr<std::vector<v1::EmbedResult>> Client::Embed(const v1::EmbedOptions& options,
                                                           std::vector<v1::EmbedInput> inputs) {
  return connection_->RunAll<v1::EmbedResult>(
      inputs, [&](auto source, auto sink) { return Embed(options, source, sink); });
}

absl::StatusOr<std::vector<v1::TokenizeResult>> Client::Tokenize(
    const v1::TokenizeOptions& options, std::vector<v1::TokenizeInput> inputs) {
  return connection_->RunAll<v1::TokenizeResult>(
      inputs, [&](auto source, auto sink) { return Tokenize(options, source, sink); });
}

absl::StatusOr<std::vector<v1::VerifyResult>> Client::Verify(const v1::VerifyOptions& options,
                                                             std::vector<v1::VerifyCase> cases) {
  return connection_->RunAll<v1::VerifyResult>(
      cases, [&](auto source, auto sink) { return Verify(options, source, sink); });
}

absl::StatusOr<Client::Message> Client::Call(Message request) {
  const std::string& name = request->GetDescriptor()->name();
  const bool repeatable = name != "CreateCollectionRequest" && name != "DropCollectionRequest" &&
                          request->ByteSizeLong() <= kMostRepeatedBytes;
  return connection_->Retry(repeatable, [&](bool keep) {
    if (!keep) return CallOnce(std::move(request));
    Message copy(request->New());
    copy->CopyFrom(*request);
    return CallOnce(std::move(copy));
  });
}

absl::StatusOr<Client::Message> Client::CallOnce(Message request) {
  using Any = google::protobuf::Message;
  // The last that takes the request is the streaming form, if there is one.
  const google::protobuf::ServiceDescriptor& service =
      *request->GetDescriptor()->file()->service(0);
  int index = service.method_count() - 1;
  while (service.method(index)->input_type() != request->GetDescriptor()) --index;
  const Any& kind = *google::protobuf::MessageFactory::generated_factory()->GetPrototype(
      service.method(index)->output_type());
  const std::string path = Cat("/", service.full_name(), "/", service.method(index)->name());
  grpc::ClientContext context;
  const auto stream = connection_->Open<Any>(path.c_str(), context);
  std::vector<Message> parts;
  service.method(index)->client_streaming() ? void(parts = Fragments(std::move(request)))
                                            : parts.push_back(std::move(request));
  for (Message& part : parts) {
    const grpc::WriteOptions options =
        &part == &parts.back() ? grpc::WriteOptions().set_last_message() : grpc::WriteOptions();
    if (!stream->Write(*std::exchange(part, nullptr), options)) break;
  }
  parts.clear();
  for (Message part(kind.New()); stream->Read(part.get()); part.reset(kind.New()))
    parts.push_back(std::move(part));
  RETURN_IF_ERROR(connection_->Explain(stream->Finish()));
  if (parts.empty()) return absl::DataLossError("the server gave no answer");
  return Joined(std::move(parts));
}

absl::StatusOr<v1::GetStatusResponse> Client::GetStatus() {
  grpc::ClientContext context;
  connection_->Prepare(context);
  v1::GetStatusResponse response;
  RETURN_IF_ERROR(connection_->Explain(
      v1::StatusService::Stub(connection_->channel).GetStatus(&context, {}, &response)));
  return response;
}

std::vector<float> EmbeddingOf(const v1::EmbedResult& result) {
  std::vector<float> values(result.embedding().size() / sizeof(float));
  if (!values.empty())
    std::memcpy(values.data(), result.embedding().data(), values.size() * sizeof(float));
  return values;
}

}  // namespace tercet
