// The command lines of compare, verify, record and replay.

#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/option_checks.h"
#include "base/status.h"
#include "client/cli/arguments.h"
#include "client/cli/verify/summary.h"

namespace tercet::cli {
namespace {

// PATH:NAME=VALUE,...
void AddPathTolerance(const std::string& text, v1::VerifyOptions& options) {
  const size_t colon = text.rfind(':');
  v1::PathTolerance& tolerance = *options.add_tolerances();
  tolerance.set_path(text.substr(0, colon));
  const CLI::ValidationError wrong(
      "--tolerance",
      "`" + text + "` is not like 'price:atol=0.01' or '$.rows[*].score:rtol=1e-6,ulp=4'");
  if (colon == std::string::npos) throw CLI::ValidationError(wrong);
  for (const absl::string_view setting :
       absl::StrSplit(absl::string_view(text).substr(colon + 1), ',')) {
    const std::pair<absl::string_view, absl::string_view> pair =
        absl::StrSplit(absl::StripAsciiWhitespace(setting), absl::MaxSplits('=', 1));
    double real = 0;
    int64_t count = 0;
    if (pair.first == "rtol" && absl::SimpleAtod(pair.second, &real)) {
      tolerance.set_rtol(real);
    } else if (pair.first == "atol" && absl::SimpleAtod(pair.second, &real)) {
      tolerance.set_atol(real);
    } else if (pair.first == "ulp" && absl::SimpleAtoi(pair.second, &count)) {
      tolerance.set_max_ulps(count);
    } else {
      throw CLI::ValidationError(wrong);
    }
  }
}

void AddRule(CLI::App& sub, v1::VerifyOptions& options) {
  AddChoice<v1::Preset>(
      sub, "--preset", "PRESET_", {"exact", "numpy", "torch", "math"},
      [&](auto preset) { options.set_preset(preset); }, "Defaults for the options below");
  sub.add_option_function<double>(
      "--rtol", [&](double x) { options.set_rtol(x); }, "Relative tolerance");
  sub.add_option_function<double>(
      "--atol", [&](double x) { options.set_atol(x); }, "Absolute tolerance");
  sub.add_option_function<int64_t>(
      "--ulp", [&](int64_t n) { options.set_max_ulps(n); }, "Tolerance in units in the last place");
  sub.add_option_function<std::vector<std::string>>(
         "--tolerance",
         [&](const std::vector<std::string>& all) {
           for (const std::string& text : all) AddPathTolerance(text, options);
         },
         "For one key, column, array or path, as in 'price:atol=0.01'")
      ->allow_extra_args(false)
      ->check(CheckUtf8);
  sub.add_option_function<bool>(
      "--nan-equal", [&](bool on) { options.set_nan_equal(on); }, "Whether NaN equals NaN");
  sub.add_option_function<bool>(
      "--signed-zeros-equal", [&](bool on) { options.set_signed_zeros_equal(on); },
      "Whether -0.0 equals 0.0");
  sub.add_option_function<bool>(
      "--check-types", [&](bool on) { options.set_check_types(on); },
      "Whether dtypes must match, and 1 differs from 1.0");
  sub.add_flag_callback(
      "--key-order", [&] { options.set_check_key_order(true); }, "Also compare the order of keys");
}

void AddLimits(CLI::App& sub, RunLimits& limits) {
  sub.add_option("-j,--jobs", limits.jobs,
                 "How many processes for each side; by default, one for each core, up to 8")
      ->check(CLI::Range(1, 128).description(""));
  sub.add_option("--case-timeout", limits.case_seconds, "Seconds after which a case hangs")
      ->capture_default_str()
      ->check(Between(0.01, 1e6));
  sub.add_option("--max-memory", limits.memory_mib, "MiB that a process may take")
      ->capture_default_str()
      ->check(CLI::Range(16, 1 << 30).description(""));
}

void AddFunctions(CLI::App& sub, std::vector<std::string>& functions) {
  sub.add_option("--function", functions, "Only these functions, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CheckUtf8);
}

void AddReference(CLI::App& sub, ReferenceOptions& reference) {
  sub.add_option("reference", reference.path, "The Python file that defines the functions")
      ->required();
  AddFunctions(sub, reference.functions);
  sub.add_option("--cases", reference.cases, "How many cases for each function")
      ->capture_default_str()
      ->check(CLI::Range(int64_t{1}, int64_t{1} << 40).description(""));
  sub.add_option("--seed", reference.seed, "Another seed gives other cases")->capture_default_str();
  sub.add_option("--int-bits", reference.int_bits,
                 "Integers with no bound stay within so many bits; by default 64")
      ->check(CLI::Range(2, 4096).description(""));
  sub.add_option("--config", reference.config,
                 "Bounds and tolerances; by default NAME.tercet.toml, beside NAME.py");
  sub.add_option("--python", reference.python, "The interpreter that runs the reference")
      ->capture_default_str();
}

// The command line that was given, less what chooses the cases and the outputs.
std::string Rerun(const CLI::App& sub) {
  const std::set<std::string> dropped = {"function", "args",        "id",       "cases",
                                         "seed",     "jobs",        "json",     "junit",
                                         "failures", "no-failures", "scaffold", "output"};
  std::string line = "tercet " + sub.get_name();
  for (const bool positional : {true, false}) {
    for (const CLI::Option* option : sub.get_options()) {
      if (option->get_positional() != positional || dropped.contains(option->get_single_name()))
        continue;
      for (const std::string& value : option->results()) {
        if (!positional) line += Cat(" --", option->get_single_name());
        if (option->get_expected_max() > 0) line += Cat(" ", ShellWord(value));
      }
    }
  }
  return line;
}

CLI::Option* AddPort(CLI::App& sub, PortOptions& port) {
  CLI::Option* command =
      sub.add_option("--port", port.command, "The shell command that runs the port");
  sub.add_option("--junit", port.junit, "Also write JUnit XML to this file");
  AddRule(sub, port.rule);
  sub.parse_complete_callback([&] { port.rerun = Rerun(sub); });
  return command;
}

void AddCompare(CLI::App& app, Arguments& arguments) {
  CompareCommand& compare = arguments.compare;
  CLI::App& sub =
      AddCommand(app, "compare", "Compare two files of arrays, JSON or tables, or two folders",
                 compare, arguments);
  sub.add_option("expected", compare.expected, "The original's output")->required();
  sub.add_option("actual", compare.actual, "The port's output")->required();
  AddRule(sub, compare.options);
  CLI::Option* key = sub.add_option(
      "--key", compare.key, "Join rows on this key or column; by default, JSON Lines on id");
  sub.add_flag("--by-position", compare.by_position, "Pair rows in their order instead")
      ->excludes(key);
  sub.add_option("--delimiter", compare.table.delimiter,
                 "Between a table's cells; by default, it is found")
      ->check(CLI::IsMember({",", ";", "|", "tab"}));
  sub.add_option("--decimal", compare.table.decimal,
                 "A table's decimal mark, where its numbers leave that open")
      ->check(CLI::IsMember({"point", "comma"}));
  sub.add_flag("--keep-empty-rows", compare.table.keep_empty_rows,
               "A table's row of only delimiters holds missing values, and is no blank row");
  sub.add_flag_callback(
      "--require-gpu", [&] { compare.options.set_require_real_gpu(true); },
      "Fail unless a real GPU compares the arrays");
}

void AddVerify(CLI::App& app, Arguments& arguments) {
  VerifyCommand& verify = arguments.verify;
  CLI::App& sub = AddCommand(
      app, "verify", "Find the smallest inputs on which a port and its Python original disagree",
      verify, arguments);
  AddReference(sub, verify.reference);
  CLI::Option* port = AddPort(sub, verify.port);
  AddLimits(sub, verify.limits);
  sub.add_option("--args", verify.args, "Run only this case, a JSON array")->needs("--function");
  CLI::Option* failures =
      sub.add_option("--failures", verify.failures,
                     "Where failures are saved; by default in .tercet, beside the reference");
  sub.add_flag("--no-failures", verify.no_failures, "Neither try nor save failures")
      ->excludes(failures);
  CLI::Option* scaffold =
      sub.add_option("--scaffold", verify.scaffold, "Write a port's adapter and its stubs instead")
          ->check(CLI::IsMember({"rust"}))
          ->excludes(port);
  sub.add_option("-o,--output", verify.output, "The scaffold's folder")
      ->capture_default_str()
      ->needs(scaffold);
}

}  // namespace

void AddVerifyCommands(CLI::App& app, Arguments& arguments) {
  AddCompare(app, arguments);
  AddVerify(app, arguments);

  RecordCommand& record = arguments.record;
  CLI::App& recorder = AddCommand(
      app, "record", "Save a Python module's results on generated inputs", record, arguments);
  AddReference(recorder, record.reference);
  recorder.add_option("-o,--output", record.output,
                      "The JSON Lines file; by default, standard output");
  AddLimits(recorder, record.limits);

  ReplayCommand& replay = arguments.replay;
  CLI::App& player = AddCommand(app, "replay", "Check a port against a recording, with no Python",
                                replay, arguments);
  player.add_option("recording", replay.recording, "What tercet record wrote")->required();
  AddFunctions(player, replay.functions);
  player.add_option("--id", replay.id, "Run only the case with this id");
  AddPort(player, replay.port)->required();
  AddLimits(player, replay.limits);
}

}  // namespace tercet::cli
