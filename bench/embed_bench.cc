// Times calls of EmbedService, for embed_benchmark.py.
//
//   embed_bench ADDRESS
//
// Each line of its input is `embed`, `ids`, `offsets` or `query`, and a file of texts with a NUL
// between them. For each it prints the seconds from the call to its last result, and the number of
// tokens. `query` makes a call for each text, and prints their median.

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/process_tuning.h"
#include "base/status.h"
#include "client/cpp/client.h"
#include "tercet/v1/embed.grpc.pb.h"

namespace tercet {
namespace {

using Clock = std::chrono::steady_clock;
using Texts = std::vector<absl::string_view>;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

template <typename Input>
Client::Source<Input> Each(const Texts& texts) {
  return [&texts, sent = size_t{0}]() mutable -> std::optional<Input> {
    if (sent == texts.size()) return std::nullopt;
    Input input;
    input.set_text(std::string(texts[sent++]));
    return input;
  };
}

absl::StatusOr<std::string> Queries(const std::string& address, const Texts& texts) {
  v1::EmbedService::Stub stub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  std::vector<double> times;
  int64_t tokens = 0;
  for (const absl::string_view text : texts) {
    const Clock::time_point start = Clock::now();
    grpc::ClientContext context;
    v1::EmbedRequest request;
    v1::EmbedResponse response;
    request.add_inputs()->set_text(std::string(text));
    const grpc::Status status = stub.Embed(&context, request, &response);
    if (!status.ok()) return absl::UnknownError(status.error_message());
    times.push_back(SecondsSince(start));
    tokens += response.results(0).token_count();
  }
  std::ranges::sort(times);
  return Cat(times[times.size() / 2], " ", tokens);
}

absl::StatusOr<std::string> Measure(Client& client, const std::string& address,
                                    std::string_view mode, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFile(path));
  const Texts texts = absl::StrSplit(file, '\0');
  if (mode == "query") return Queries(address, texts);
  int64_t tokens = 0;
  const auto count = [&](const auto& result) { tokens += result.token_count(); };
  v1::TokenizeOptions options;
  options.set_omit_offsets(mode == "ids");
  const Clock::time_point start = Clock::now();
  RETURN_IF_ERROR(mode == "embed"
                      ? client.Embed({}, Each<v1::EmbedInput>(texts), count)
                      : client.Tokenize(options, Each<v1::TokenizeInput>(texts), count));
  return Cat(SecondsSince(start), " ", tokens);
}

}  // namespace
}  // namespace tercet

int main(int argc, char** argv) {
  tercet::TuneProcess();
  if (argc != 2) {
    std::cerr << "usage: embed_bench ADDRESS\n";
    return 1;
  }
  const auto client = tercet::Client::Connect(argv[1]);
  for (std::string mode, path; std::cin >> mode >> path;) {
    const absl::StatusOr<std::string> line = tercet::Measure(*client, argv[1], mode, path);
    std::cout << line.value_or(line.status().ToString()) << '\n' << std::flush;
  }
}
