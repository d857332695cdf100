#include "client/lib/bench/traffic.h"

#include <algorithm>
#include <random>

#include "base/json.h"
#include "base/status.h"
#include "client/lib/files/text_file.h"
#include "proto/item_bytes.h"
#include "tercet/v1/embed.pb.h"
#include "tercet/v1/parse.pb.h"
#include "tercet/v1/verify.pb.h"

namespace tercet::bench {
namespace {

// Small functions of many lengths.
std::vector<std::string> MadeUpTexts() {
  std::vector<std::string> texts;
  for (int i = 0; i < 256; ++i) {
    std::string& text =
        texts.emplace_back(Cat("def update_", i, "(rows, limit):\n    total = 0\n"));
    for (int line = 0; line < i % 12; ++line)
      text += Cat("    total += min(rows[", line, "].price, limit)\n");
    text += "    return total\n";
  }
  return texts;
}

absl::StatusOr<std::vector<std::string>> ReadTexts(const std::string& path) {
  if (path.empty()) return MadeUpTexts();
  ASSIGN_OR_RETURN(const std::string file, files::ReadText(path));
  std::vector<std::string> texts;
  for (const files::Line& line : files::SplitLines(file)) {
    const std::string place = Cat(path, ":", line.number);
    ASSIGN_OR_RETURN(const JsonDocument record, Annotate(JsonDocument::Parse(line.text), place));
    if (record.root()["text"].type() != JsonType::kString)
      return Invalid(place, R"(: the record has no "text" string)");
    texts.push_back(record.root()["text"].String());
  }
  if (texts.empty()) return Invalid(path, " has no records");
  return texts;
}

// Two equal tensors of 4,096 floats.
v1::VerifyCase MadeUpCase() {
  std::vector<float> values(4096);
  std::ranges::generate(values, std::minstd_rand());
  v1::VerifyCase pair;
  v1::Tensor& tensor = *pair.mutable_expected()->mutable_tensor();
  tensor.set_dtype(v1::DATA_TYPE_FLOAT32);
  tensor.add_shape(std::ssize(values));
  tensor.set_data(values.data(), values.size() * sizeof(float));
  *pair.mutable_actual() = pair.expected();
  return pair;
}

template <typename Result>
absl::Status CountResults(grpc::ByteBuffer& reply, Load& load) {
  absl::Status status;
  Result result;
  const bool whole = ForEachResult(reply, result, [&] {
    if (result.has_error()) status.Update(Invalid("an item failed: ", result.error().message()));
    ++load.items;
    if constexpr (requires { result.token_count(); }) load.tokens += result.token_count();
    load.places.insert({result.execution().device(), result.execution().implementation(),
                        result.execution().precision()});
  });
  return whole ? status : absl::DataLossError("the server's reply is malformed");
}

// Enough requests to hold `count` items. `item` gives the item of a number.
std::vector<grpc::ByteBuffer> Requests(const google::protobuf::Message* options, size_t count,
                                       int batch, const auto& item) {
  std::vector<grpc::ByteBuffer> requests;
  MessageWriter writer;
  for (size_t next = 0; next < count; requests.push_back(writer.Finish(kOptionsField, options))) {
    for (int i = 0; i < batch; ++i) {
      const auto one = item(next++ % count);
      writer.Add(kItemsField, one, one.ByteSizeLong());
    }
  }
  return requests;
}

}  // namespace

absl::StatusOr<Traffic> TrafficOf(const Workload& workload) {
  if (workload.job != "parse" && workload.job != "embed" && !workload.input.empty())
    return Invalid("--input is for parse and embed");
  if (workload.job == "empty") {
    const grpc::Slice nothing;
    const auto count = [](grpc::ByteBuffer& /*reply*/, Load& /*load*/) { return absl::OkStatus(); };
    return Traffic{"/grpc.health.v1.Health/Check", {grpc::ByteBuffer(&nothing, 1)}, count};
  }
  if (workload.job == "verify") {
    return Traffic{"/tercet.v1.VerifyService/Verify",
                   Requests(nullptr, 1, workload.batch, [](size_t /*i*/) { return MadeUpCase(); }),
                   CountResults<v1::VerifyResult>};
  }
  ASSIGN_OR_RETURN(const std::vector<std::string> texts, ReadTexts(workload.input));
  if (workload.job == "parse") {
    const auto file = [&](size_t i) {
      v1::SourceFile one;
      one.set_source(texts[i]);
      return one;
    };
    return Traffic{"/tercet.v1.ParseService/Parse",
                   Requests(nullptr, texts.size(), workload.batch, file),
                   CountResults<v1::ParseResult>};
  }
  const auto input = [&](size_t i) {
    v1::EmbedInput one;
    one.set_text(texts[i]);
    return one;
  };
  v1::EmbedOptions options;
  options.set_model(workload.model);
  return Traffic{"/tercet.v1.EmbedService/Embed",
                 Requests(&options, texts.size(), workload.batch, input),
                 CountResults<v1::EmbedResult>};
}

}  // namespace tercet::bench
