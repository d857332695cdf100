// Fuzzes the reading of a model's files, and then the model that they make.

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>
#include <string>
#include <thread>
#include <vector>

#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/engine.h"
#include "engine/models/checkpoint/tensors.h"
#include "engine/models/load_model.h"
#include "tests/fuzz/fuzz.h"

namespace tercet::fuzz {
namespace {

using tokenizer::Tokenizer;

std::unique_ptr<Tokenizer> ReadTokenizer(std::string_view text) {
  const absl::StatusOr<JsonDocument> file = JsonDocument::Parse(text);
  return file.ok() ? Tokenizer::FromJson(file->root(), Json()).value_or(nullptr) : nullptr;
}

void CheckEncoding(const Tokenizer& tokenizer, std::string_view bytes) {
  const std::string repaired = RepairUtf8(bytes);
  const std::string_view text = repaired == bytes ? bytes : repaired;
  std::vector<tokenizer::Span> offsets;
  std::vector<int32_t> ids = tokenizer.Encode(text, SIZE_MAX, &offsets);
  Require(offsets.size() == ids.size());
  for (const auto [begin, end] : offsets) Require(begin <= end && end <= text.size());
  for (const int32_t id : tokenizer.Encode(text, SIZE_MAX, nullptr, /*add_special_tokens=*/true))
    Require(id >= 0 && id < tokenizer.id_count());
  Require(tokenizer.Encode(text) == ids, "the ids depend on whether offsets are wanted");
  ids.resize(ids.size() / 2);
  Require(tokenizer.Encode(text, ids.size()) == ids, "a limit changes the first ids");
}

// Both take a tokenizer.json, then a text. The second varies only the text.
void CheckTokenizer(std::string_view input) {
  const Parts parts(input, 2);
  // A thread keeps a cache for each tokenizer that it has used, until it ends.
  if (const auto tokenizer = ReadTokenizer(parts[0]))
    std::thread([&] { CheckEncoding(*tokenizer, parts[1]); }).join();
}

void CheckText(std::string_view input) {
  static std::map<std::string, std::unique_ptr<Tokenizer>> known;
  const Parts parts(input, 2);
  const auto [entry, is_new] = known.try_emplace(std::string(parts[0]));
  if (is_new) entry->second = ReadTokenizer(parts[0]);
  if (entry->second != nullptr) CheckEncoding(*entry->second, parts[1]);
}

std::string MutateText(std::string_view input, Random& /*random*/) {
  const Parts parts(input, 2);
  return parts.With(1, MutateBytes(parts[1].substr(0, 500)));
}

// A .npy or safetensors file. Whatever its header lists is within the file.
void CheckWeights(std::string_view bytes) {
  const absl::StatusOr<std::unique_ptr<Tensors>> tensors =
      OpenTensors({TemporaryFile(bytes.starts_with('\x93') ? "w.npy" : "w.safetensors", bytes)});
  for (const std::string& name : tensors.ok() ? (*tensors)->Names() : std::vector<std::string>()) {
    std::vector<float> values(bytes.size());
    (*tensors)->Read(name, *(*tensors)->ShapeOf(name), values.data()).IgnoreError();
  }
}

// So that inputs are short, they hold only a header, and the data is made up.
std::string SafetensorsFile(std::string_view header) {
  int64_t data_bytes = 0;
  if (const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(header); document.ok()) {
    for (const Json::Member& tensor : document->root().Members()) {
      for (const Json* offset : (*tensor.value)["data_offsets"].Elements())
        data_bytes = std::max(data_bytes, offset->Int().value_or(0));
    }
  }
  const uint64_t size = header.size();
  return Cat(std::string_view(reinterpret_cast<const char*>(&size), sizeof(size)), header,
             std::string(std::min<int64_t>(data_bytes, 1 << 20), '\x3c'));
}

void Embed(const std::string& folder, Overflow overflow) {
  const absl::StatusOr<std::unique_ptr<Engine>> engine =
      Engine::Create({.device = DeviceChoice::kCpu, .cpu_workers = 1, .models = {folder}});
  Require(engine.status());
  EmbedRequest request = {.inputs = {std::string(), std::string("def f(é): <s> [SEP]"),
                                     std::string(100, '+'), std::vector<int32_t>{0, 199}},
                          .overflow = overflow};
  const absl::Status status = BlockOn((*engine)->Embed(request, {})).status();
  Require(!absl::IsInternal(status), status.ToString());
}

// The harness's own rule, so that a fault in the product's cannot make it write elsewhere.
bool IsPlainName(std::string_view name) {
  static const std::regex plain(R"((\w{1,30}/)?\w{1,40}\.(json|safetensors|txt))");
  return std::regex_match(name.begin(), name.end(), plain);
}

// The parts are a folder's files: a name, then its content.
void CheckModel(std::string_view input) {
  const std::string folder = TemporaryPath("model");
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  const Parts parts(input);
  for (size_t i = 0; i + 1 < parts.size(); i += 2) {
    const std::string_view name = parts[i];
    if (!IsPlainName(name)) return;
    TemporaryFile(Cat("model/", name),
                  name.ends_with(".safetensors") ? SafetensorsFile(parts[i + 1]) : parts[i + 1]);
  }
  if (LoadModel(folder, {.offline = true}, input.size() % 2 == 0 ? DType::kInt8 : DType::kFloat32)
          .ok())
    Embed(folder, input.size() % 3 == 0 ? Overflow::kWindows : Overflow::kTruncate);
}

// The names stay as they are.
std::string MutateModel(std::string_view input, Random& random) {
  const Parts parts(input, 2);
  const size_t i = random() % (parts.size() / 2) * 2 + 1;
  return parts.With(i, MutateJson(parts[i], random));
}

const Registration kModelsTargets = {{"tokenizer", CheckTokenizer, MutateJson},
                                     {"text", CheckText, MutateText},
                                     {"weights", CheckWeights},
                                     {"model", CheckModel, MutateModel}};

}  // namespace
}  // namespace tercet::fuzz
