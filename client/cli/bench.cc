// tercet bench

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <functional>
#include <mutex>
#include <random>
#include <thread>

#include "base/json.h"
#include "base/status.h"
#include "client/cli/bench_options.h"
#include "client/cli/bench_report.h"
#include "client/cli/text_file.h"

namespace tercet::cli {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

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
  ASSIGN_OR_RETURN(const std::string file, ReadText(path));
  std::vector<std::string> texts;
  for (const Line& line : SplitLines(file)) {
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

class Driver {
 public:
  Driver(const BenchCommand& command, Client& client, std::vector<std::string> texts)
      : command_(command), client_(client), texts_(std::move(texts)) {}

  // Makes one call, and adds it to `load`.
  absl::Status Call(Load& load) {
    const auto text = [this] { return texts_[next_++ % texts_.size()]; };
    if (command_.job == "parse") {
      std::vector<v1::SourceFile> files(command_.batch);
      for (v1::SourceFile& file : files) file.set_source(text());
      return Time(load, [&] { return client_.Parse({}, std::move(files)); });
    }
    if (command_.job == "verify") {
      std::vector<v1::VerifyCase> cases(command_.batch, case_);
      return Time(load, [&] { return client_.Verify({}, std::move(cases)); });
    }
    std::vector<v1::EmbedInput> inputs(command_.batch);
    for (v1::EmbedInput& input : inputs) input.set_text(text());
    return Time(load, [&] { return client_.Embed(command_.options, std::move(inputs)); });
  }

 private:
  template <typename Send>
  absl::Status Time(Load& load, const Send& send) {
    const Clock::time_point start = Clock::now();
    ASSIGN_OR_RETURN(const auto results, send());
    const double seconds = SecondsSince(start);
    const std::lock_guard lock(mutex_);
    load.latencies.push_back(seconds);
    for (const auto& result : results) {
      if (result.has_error()) return Invalid("an item failed: ", result.error().message());
      ++load.items;
      if constexpr (requires { result.token_count(); }) load.tokens += result.token_count();
      load.places.insert({result.execution().device(), result.execution().implementation(),
                          result.execution().precision()});
    }
    return absl::OkStatus();
  }

  const BenchCommand& command_;
  Client& client_;
  const std::vector<std::string> texts_;
  const v1::VerifyCase case_ = MadeUpCase();
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
};

}  // namespace

absl::StatusOr<ExitCode> Run(const BenchCommand& command, Client& client, bool json) {
  if (command.job == "verify" && !command.input.empty())
    return Invalid("--input is for parse and embed");
  ASSIGN_OR_RETURN(std::vector<std::string> texts, ReadTexts(command.input));
  Driver driver(command, client, std::move(texts));
  Load warm_up;
  RETURN_IF_ERROR(driver.Call(warm_up));

  Load load;
  ASSIGN_OR_RETURN(load.before, client.GetStatus());
  const Clock::time_point start = Clock::now();
  std::vector<absl::Status> outcomes(command.concurrency);
  {
    std::vector<std::jthread> callers;
    callers.reserve(outcomes.size());
    for (absl::Status& outcome : outcomes) {
      callers.emplace_back([&] {
        do {
          outcome = driver.Call(load);
        } while (outcome.ok() && SecondsSince(start) < command.seconds);
      });
    }
    // The server notices that an energy counter has wrapped only when it is asked.
    while (SecondsSince(start) + 10 < command.seconds && client.GetStatus().ok())
      std::this_thread::sleep_for(std::chrono::seconds(10));
  }
  load.seconds = SecondsSince(start);
  for (const absl::Status& outcome : outcomes) RETURN_IF_ERROR(outcome);
  ASSIGN_OR_RETURN(load.after, client.GetStatus());
  PrintReport(command.job, std::move(load), json);
  return kAllWell;
}

}  // namespace tercet::cli
