// Times one Verify call, for verify_benchmark.py.
//
//   verify_bench ADDRESS EXPECTED ACTUAL CASES|json
//
// The files hold raw float32, which is cut into that many cases, or JSON Lines. It prints the
// seconds from the call to its last result, and the number of cases that differ.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/process_tuning.h"
#include "base/status.h"
#include "client/cpp/client.h"

namespace tercet {
namespace {

absl::Status Measure(char** argv) {
  ASSIGN_OR_RETURN(const std::string expected, ReadFile(argv[2]));
  ASSIGN_OR_RETURN(const std::string actual, ReadFile(argv[3]));
  std::vector<absl::string_view> lines[2];
  if (std::string_view(argv[4]) == "json") {
    lines[0] = absl::StrSplit(expected, '\n', absl::SkipEmpty());
    lines[1] = absl::StrSplit(actual, '\n', absl::SkipEmpty());
  }
  const size_t cases = lines[0].empty() ? std::strtoul(argv[4], nullptr, 10) : lines[0].size();
  const size_t bytes = expected.size() / cases;
  const auto client = Client::Connect(argv[1]);
  RETURN_IF_ERROR(client->GetStatus().status());

  const auto start = std::chrono::steady_clock::now();
  size_t sent = 0;
  const auto fill = [&](int side, v1::Output& output) {
    if (!lines[side].empty())
      return output.set_json(lines[side][sent].data(), lines[side][sent].size());
    const std::string& data = side == 0 ? expected : actual;
    v1::Tensor& tensor = *output.mutable_tensor();
    tensor.set_dtype(v1::DATA_TYPE_FLOAT32);
    tensor.add_shape(static_cast<int64_t>(bytes / sizeof(float)));
    tensor.set_data(data.data() + sent * bytes, bytes);
  };
  const auto next = [&]() -> std::optional<v1::VerifyCase> {
    if (sent == cases) return std::nullopt;
    v1::VerifyCase pair;
    fill(0, *pair.mutable_expected());
    fill(1, *pair.mutable_actual());
    ++sent;
    return pair;
  };
  v1::VerifyOptions options;
  options.set_preset(v1::PRESET_NUMPY);
  options.set_rtol(1e-5);
  int64_t differing = 0;
  const auto count = [&](const v1::VerifyResult& result) {
    differing += result.verdict() == v1::VERDICT_SAME ? 0 : 1;
  };
  if (cases == 1 && lines[0].empty()) {
    const std::vector<int64_t> shape = {static_cast<int64_t>(bytes / sizeof(float))};
    ASSIGN_OR_RETURN(const v1::VerifyResult result,
                     client->VerifyTensors(options, {v1::DATA_TYPE_FLOAT32, shape, expected},
                                           {v1::DATA_TYPE_FLOAT32, shape, actual}));
    count(result);
  } else {
    RETURN_IF_ERROR(client->Verify(options, next, count));
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::puts(Cat(seconds.count(), " ", differing).c_str());
  return absl::OkStatus();
}

}  // namespace
}  // namespace tercet

int main(int argc, char** argv) {
  tercet::TuneProcess();
  const absl::Status status =
      argc == 5 ? tercet::Measure(argv)
                : tercet::Invalid("usage: verify_bench ADDRESS EXPECTED ACTUAL CASES|json");
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
