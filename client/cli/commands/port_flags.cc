#include "client/cli/commands/port_flags.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/message_text.h"
#include "base/status.h"
#include "client/cli/common_flags.h"

namespace tercet::cli {
namespace {

constexpr int64_t kMaxCases = int64_t{1} << 40;

// It takes the larger units of tercetd's sizes. A bare number is in MiB.
absl::Status ParseMebibytes(const std::string& text, uint64_t& mib) {
  constexpr std::pair<const char*, uint64_t> kUnits[] = {
      {"", 1}, {"m", 1}, {"mb", 1}, {"mib", 1}, {"g", 1024}, {"gb", 1024}, {"gib", 1024}};
  const std::string lower = absl::AsciiStrToLower(text);
  for (const auto& [suffix, unit] : kUnits) {
    absl::string_view digits = lower;
    uint32_t count = 0;
    if (absl::ConsumeSuffix(&digits, suffix) && absl::SimpleAtoi(digits, &count)) {
      mib = count * unit;
      return mib >= 16 ? absl::OkStatus() : Invalid("it must be at least 16MiB");
    }
  }
  return Invalid("`", text, "` is not like 512MiB or 2GiB");
}

}  // namespace

void AddLimitFlags(Flags& flags, port::RunLimits& limits) {
  flags
      .Add("-j,--jobs", limits.jobs,
           "How many processes for each side; by default, one for each core, up to 8")
      .InRange(1, 128);
  flags.Add("--case-timeout", limits.case_seconds, "Seconds after which a case hangs")
      .ShowDefault()
      .Between(0.01, 1e6);
  flags
      .AddCheckedSetter<std::string>(
          "--max-memory",
          [&](const std::string& text) { return ParseMebibytes(text, limits.memory_mib); },
          "What a process may take, such as 512MiB; a bare number is in MiB")
      .ShowDefault("2GiB");
}

void AddFunctionFlag(Flags& flags, std::vector<std::string>& functions) {
  flags.Add("--function", functions, "Only these functions, classes or methods, with commas")
      .CommaSeparated()
      .Utf8();
}

void AddReferenceFlags(Flags& flags, port::ReferenceOptions& reference) {
  flags.Add("reference", reference.path,
            "The Python file that defines the functions, or a module's dotted name");
  AddFunctionFlag(flags, reference.functions);
  flags.Add("--cases", reference.cases, "How many cases for each function")
      .ShowDefault()
      .InRange(1, kMaxCases);
  flags.Add("--seed", reference.seed, "Another seed gives other cases").ShowDefault();
  flags
      .Add("--int-bits", reference.int_bits,
           "Integers with no bound stay within so many bits; by default 64")
      .InRange(2, 4096);
  flags.Add("--config", reference.config,
            "Bounds and tolerances; by default NAME.tercet.toml, beside NAME.py");
  if (const std::string python = GetEnv("TERCET_PYTHON"); !python.empty())
    reference.python = python;
  flags
      .Add("--python", reference.python,
           "The interpreter that runs the reference; also TERCET_PYTHON, which the wheel sets to "
           "its own")
      .ShowDefault();
  flags
      .Add("--seconds", reference.seconds,
           "Make cases for so long, in all; --cases is then only a limit")
      .Between(0.01, 1e7);
  flags.Add("--examples", reference.examples,
            "Calls to start from: JSON Lines of function and args");
  flags.Add("--from-tests", reference.tests,
            "A shell command, whose calls of the reference are examples");
  flags.Add("--corpus", reference.corpus,
            "Start from the cases in this file, and save those that reach new code");
  flags
      .AddSetter<std::string>(
          "--guard", [&reference](const std::string& value) { reference.guard = value == "on"; },
          "Stop any function that writes files, uses the network or starts a process, or stop none")
      .OneOf({"on", "off"});
}

void LiftDefaultCases(const std::vector<GivenFlag>& given, port::ReferenceOptions& reference) {
  if (reference.seconds > 0 && std::ranges::count(given, "cases", &GivenFlag::name) == 0)
    reference.cases = kMaxCases;
}

void AddPortFlags(Flags& flags, port::PortOptions& port) {
  flags.Add("--port", port.command, "The shell command that runs the port");
  flags.AddSwitch("--compare-errors", port.compare_errors, "Two errors differ if their classes do");
  AddRuleFlags(flags, port.rule);
}

void VerdictFlags::AddTo(Flags& flags) {
  flags.AddSwitch("--strict", strict, "Fail if a function is inconclusive or skipped");
  flags.Add("--junit", junit, "Also write JUnit XML to this file").OutputFile();
  flags.Add("--results", results, "Also write what --json prints to this file, for plan --progress")
      .OutputFile();
}

absl::Status VerdictFlags::Write(std::span<const Suite> suites) const {
  if (!junit.empty()) RETURN_IF_ERROR(WriteFile(junit, ToJunit(suites)));
  return results.empty() ? absl::OkStatus() : WriteFile(results, ToJsonLines(suites));
}

std::string RerunLine(const char* command, const std::vector<GivenFlag>& given) {
  const std::set<std::string> dropped = {
      "function", "args",         "id",          "cases",         "seed",   "jobs",    "json",
      "junit",    "failures",     "no-failures", "scaffold",      "output", "seconds", "corpus",
      "strict",   "min-coverage", "emit-tests",  "coverage-page", "results"};
  std::string line = Cat("tercet ", command);
  for (const bool positional : {true, false}) {
    for (const GivenFlag& flag : given) {
      if (flag.positional != positional || dropped.contains(flag.name)) continue;
      if (!positional) line += Cat(" --", flag.name);
      if (flag.value) line += Cat(" ", ShellWord(*flag.value));
    }
  }
  return line;
}

}  // namespace tercet::cli
