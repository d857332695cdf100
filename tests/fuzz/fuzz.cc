#include "tests/fuzz/fuzz.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace tercet::fuzz {
namespace {

std::vector<Target>& Targets() {
  static std::vector<Target> targets;
  return targets;
}

const Target* chosen = nullptr;

struct TemporaryFolder {
  TemporaryFolder() { Require(mkdtemp(path.data()) != nullptr, path); }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "tercet-fuzz-XXXXXX";
};

}  // namespace

Registration::Registration(std::initializer_list<Target> targets) {
  Targets().insert(Targets().end(), targets);
}

void Require(bool holds, std::string_view detail, std::source_location at) {
  if (holds) return;
  std::fputs(Cat(at.file_name(), ":", at.line(), " does not hold: ", detail, "\n").c_str(), stderr);
  std::abort();
}

void Require(const absl::Status& status, std::source_location at) {
  if (!status.ok()) Require(false, status.ToString(), at);
}

Parts::Parts(std::string_view input, size_t least) {
  for (const absl::string_view part : absl::StrSplit(ToAbsl(input), ToAbsl(kBetweenParts)))
    parts_.emplace_back(part.begin(), part.end());
  parts_.resize(std::max(parts_.size(), least));
}

std::string Parts::With(size_t i, std::string_view part) const {
  std::string input;
  for (size_t j = 0; j < size(); ++j)
    input.append(j > 0 ? kBetweenParts : "").append(j == i ? part : (*this)[j]);
  return input;
}

std::string MutateBytes(std::string_view bytes) {
  std::string changed(bytes);
  changed.resize(bytes.size() + 64);
  changed.resize(
      LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(changed.data()), bytes.size(), changed.size()));
  return changed;
}

std::string TemporaryPath(std::string_view name) {
  static const TemporaryFolder folder;
  return Cat(folder.path, "/", name);
}

std::string TemporaryFile(std::string_view name, std::string_view bytes) {
  const std::filesystem::path path = TemporaryPath(name);
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  Require((file << bytes).good(), name);
  return path;
}

// With no target, it lists them.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::string name = GetEnv("TERCET_FUZZ_TARGET");
  for (const Target& target : Targets()) {
    if (name.empty()) std::puts(target.name);
    if (name == target.name) chosen = &target;
  }
  if (chosen != nullptr) return 0;
  if (!name.empty()) std::fprintf(stderr, "there is no fuzz target '%s'\n", name.c_str());
  std::exit(name.empty() ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->check({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  if (chosen->mutate != nullptr) {
    Random random(seed);
    const std::string changed = chosen->mutate({reinterpret_cast<const char*>(data), size}, random);
    if (changed.size() <= most) return changed.copy(reinterpret_cast<char*>(data), most);
  }
  return LLVMFuzzerMutate(data, size, most);
}

}  // namespace tercet::fuzz
