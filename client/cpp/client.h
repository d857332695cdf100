// Tercet's C++ client.
//
//   auto client = tercet::Client::Connect("127.0.0.1:50051");
//   tercet::v1::SourceFile file;
//   file.set_source("x = 1\n");
//   auto results = client->Parse({}, {file});

#ifndef TERCET_CLIENT_CPP_CLIENT_H_
#define TERCET_CLIENT_CPP_CLIENT_H_

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tercet/v1/embed.pb.h"
#include "tercet/v1/parse.pb.h"
#include "tercet/v1/status.pb.h"
#include "tercet/v1/verify.pb.h"

namespace tercet {

// Thread-safe. Every job is streamed, so inputs and results may have any number
// and any size. A failed status is the call's; an item's own error is in its result.
class Client {
 public:
  // Gives the next item, or nothing at the end. Runs on a thread of its own.
  template <typename Item>
  using Source = std::function<std::optional<Item>()>;
  // Gets each result, in the order of the items. Runs on the calling thread.
  template <typename Result>
  using Sink = std::function<void(Result)>;

  // Connects on first use.
  static std::unique_ptr<Client> Connect(const std::string& address);

  // Starts a private server, which opens no port and ends with the client.
  // `program` is the path of tercetd, and `flags` are passed to it.
  static absl::StatusOr<std::unique_ptr<Client>> StartLocal(const std::string& program,
                                                            const std::vector<std::string>& flags);

  ~Client();

  // For each later call. There is none by default. Not thread-safe.
  void set_timeout(std::chrono::milliseconds timeout);

  absl::Status Parse(const v1::ParseOptions& options, const Source<v1::SourceFile>& files,
                     const Sink<v1::ParseResult>& sink);
  absl::Status Embed(const v1::EmbedOptions& options, const Source<v1::EmbedInput>& inputs,
                     const Sink<v1::EmbedResult>& sink);
  absl::Status Tokenize(const v1::TokenizeOptions& options, const Source<v1::TokenizeInput>& inputs,
                        const Sink<v1::TokenizeResult>& sink);
  absl::Status Verify(const v1::VerifyOptions& options, const Source<v1::VerifyCase>& cases,
                      const Sink<v1::VerifyResult>& sink);

  absl::StatusOr<std::vector<v1::ParseResult>> Parse(const v1::ParseOptions& options,
                                                     std::vector<v1::SourceFile> files);
  absl::StatusOr<std::vector<v1::EmbedResult>> Embed(const v1::EmbedOptions& options,
                                                     std::vector<v1::EmbedInput> inputs);
  absl::StatusOr<std::vector<v1::TokenizeResult>> Tokenize(const v1::TokenizeOptions& options,
                                                           std::vector<v1::TokenizeInput> inputs);
  absl::StatusOr<std::vector<v1::VerifyResult>> Verify(const v1::VerifyOptions& options,
                                                       std::vector<v1::VerifyCase> cases);

  absl::StatusOr<v1::GetStatusResponse> GetStatus();

 private:
  class Connection;
  explicit Client(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
};

// The floats of EmbedResult.embedding.
std::vector<float> EmbeddingOf(const v1::EmbedResult& result);

}  // namespace tercet

#endif  // TERCET_CLIENT_CPP_CLIENT_H_
