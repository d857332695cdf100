// Times the parser alone, on one core, for parse_benchmark.py.
//
//   parse_bench FOLDER [tree]
//
// It reads the folder's .py files, then prints the seconds to decode and parse them.

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <vector>

#include "base/allocator.h"
#include "base/file.h"
#include "base/status.h"
#include "engine/python/parser.h"

namespace tercet::python {
namespace {

absl::Status Measure(const char* folder, bool tree) {
  std::vector<Source> sources;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".py") continue;
    ASSIGN_OR_RETURN(sources.emplace_back().text, ReadFile(entry.path()));
  }
  Parser parser;
  const auto start = std::chrono::steady_clock::now();
  for (Source& source : sources) {
    Decode(source);
    ASSIGN_OR_RETURN(const ParsedFile file, parser.Parse(source, {.tree = tree}, {}));
    if (!file.errors.empty()) return Invalid("a file has an error: ", file.errors[0].message);
  }
  std::printf("%f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return absl::OkStatus();
}

}  // namespace

}  // namespace tercet::python

int main(int argc, char** argv) {
  tercet::KeepFreedMemory();
  const absl::Status status = argc < 2 ? tercet::Invalid("usage: parse_bench FOLDER [tree]")
                                       : tercet::python::Measure(argv[1], argc > 2);
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
