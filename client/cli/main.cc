// tercet: the command line.

#include <unistd.h>

#include <cstdio>
#include <functional>
#include <memory>

#include "absl/strings/ascii.h"
#include "base/file.h"
#include "base/option_checks.h"
#include "base/process_tuning.h"
#include "base/status.h"
#include "client/cli/arguments.h"
#include "client/cli/completion.h"
#include "client/cli/connect.h"
#include "client/cli/output.h"
#include "client/cpp/local_server.h"

namespace tercet::cli {
namespace {

// What the commands that read Python share.
void AddSourceOptions(CLI::App& sub, ParseCommand& parse, Arguments& arguments) {
  AddFileSearch(sub, parse.search, "Files, folders, or - for standard input");
  sub.add_option_function<std::string>(
         "--python-version",
         [&](const std::string& version) { parse.options.set_python_version(version); },
         "Report syntax that is newer than this")
      ->check(CLI::IsMember({"3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15"}));
  sub.add_flag_callback(
      "--fold-constants", [&] { parse.options.set_fold_constants(true); },
      "Replace arithmetic on literals by its result");
  sub.add_flag_callback(
      "--require-gpu", [&] { parse.options.set_require_real_gpu(true); },
      "Fail unless a real GPU gets the files");
  sub.add_option("--parse-device", arguments.parse_device, "Where the private server parses")
      ->check(CLI::IsMember({"auto", "cpu", "gpu"}))
      ->needs("--local");
}

void AddParse(CLI::App& app, Arguments& arguments) {
  ParseCommand& parse = arguments.parse;
  CLI::App& sub =
      AddCommand(app, "parse", "Parse Python files as CPython 3.15 does", parse, arguments);
  AddSourceOptions(sub, parse, arguments);
  const auto with = [&options = parse.options](const std::vector<std::string>& parts) {
    options.set_include_tokens(std::ranges::count(parts, "tokens") > 0);
    options.set_include_tree(std::ranges::count(parts, "tree") > 0);
    options.set_include_dump(std::ranges::count(parts, "dump") > 0);
    options.set_include_api(std::ranges::count(parts, "api") > 0);
    options.set_include_chunks(std::ranges::count(parts, "chunks") > 0);
  };
  sub.add_option_function<std::vector<std::string>>("--with", with,
                                                    "What to print besides errors, with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"tokens", "tree", "dump", "api", "chunks"}));
  sub.add_option_function<int>(
         "--max-chunk-bytes", [&](int bytes) { parse.options.set_max_chunk_bytes(bytes); },
         "Split longer chunks between statements")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->default_str("2000");
  const auto format = [&](const std::string& name) {
    v1::SourceFormat_Parse("SOURCE_FORMAT_" + absl::AsciiStrToUpper(name), &parse.format);
  };
  sub.add_option_function<std::string>("--format", format,
                                       "How to read the files; by default, by their names")
      ->check(CLI::IsMember({"python", "notebook", "ipython"}));
  sub.add_flag_callback(
      "--check-tree", [&] { parse.options.set_check_tree(true); },
      "Check the structure of each tree");
  sub.add_flag("--quiet", parse.quiet, "Receive what --with names, but do not print it");
}

void AddApi(CLI::App& app, Arguments& arguments) {
  ApiCommand& api = arguments.api;
  CLI::App& sub =
      AddCommand(app, "api", "Show a package's public API, without importing it", api, arguments);
  AddSourceOptions(sub, api.parse, arguments);
  sub.add_flag("--private", api.include_private, "Show private names too; --json always has them");
  sub.add_flag("--graph", api.graph, "Show which module imports which instead");
}

void AddEmbed(CLI::App& app, Arguments& arguments) {
  CLI::App& sub =
      AddCommand(app, "embed", "Turn code or text into vectors", arguments.embed, arguments);
  sub.add_option("file", arguments.embed.path,
                 "JSON Lines of {id, text} or {id, token_ids}, or - for standard input")
      ->required();
  AddModelOption(sub, arguments);
  sub.add_flag_callback(
      "--token-ids", [&] { arguments.embed.options.set_include_token_ids(true); },
      "Also print the token ids");
  sub.add_flag_callback(
      "--require-gpu", [&] { arguments.embed.options.set_require_real_gpu(true); },
      "Fail unless a real GPU runs a real model");
  v1::EmbedOptions& options = arguments.embed.options;
  sub.add_option("--prompt-name", *options.mutable_prompt_name(),
                 "The model's prompt to put before each text, such as query or document")
      ->check(CheckUtf8);
  sub.add_option_function<std::string>(
         "--prompt", [&](const std::string& text) { options.set_prompt(text); },
         "Or a prompt of your own")
      ->check(CheckUtf8)
      ->excludes("--prompt-name");
  sub.add_option_function<int>(
         "--dimensions", [&](int count) { options.set_dimensions(count); },
         "Keep only the first so many")
      ->check(CLI::Range(1, 1 << 30).description(""));
  sub.add_flag_callback(
      "--normalize", [&] { options.set_normalize(true); },
      "Give vectors of length 1 even if the model does not");
  AddOverflow(sub, [&](v1::Overflow value) { options.set_overflow(value); });
}

void AddTokenize(CLI::App& app, Arguments& arguments) {
  v1::TokenizeOptions& options = arguments.tokenize.options;
  CLI::App& sub = AddCommand(app, "tokenize", "Give a model's token ids, offsets and counts",
                             arguments.tokenize, arguments);
  sub.add_option("file", arguments.tokenize.path,
                 "JSON Lines of {id, text}, or - for standard input")
      ->required();
  AddModelOption(sub, arguments);
  sub.add_flag_callback(
      "--no-special-tokens", [&] { options.set_omit_special_tokens(true); },
      "Leave out tokens such as [CLS]");
  sub.add_flag_callback("--count", [&] { options.set_omit_ids(true); }, "Give only counts");
}

void AddPull(CLI::App& app, Arguments& arguments) {
  CLI::App& sub = *app.add_subcommand(
      "pull", "Download and check models, for use with no network. Needs no server");
  sub.add_option("models", arguments.pull,
                 "OWNER/NAME[@REVISION]; by default, the server's default model");
  sub.add_flag("--json", arguments.json, "Print one JSON object a line");
  sub.callback([&] {
    arguments.errand = {arguments.json ? "--pull=json" : "--pull=text"};
    for (const std::string& model : arguments.pull) arguments.errand.push_back("--model=" + model);
  });
}

void AddDoctor(CLI::App& app, Arguments& arguments) {
  CLI::App& sub = *app.add_subcommand(
      "doctor", "Say whether Tercet can use a GPU here, and if not, the fix. Needs no server");
  sub.add_flag("--require-gpu", arguments.require_gpu,
               "Exit with 1 unless there is a real GPU, and every GPU is usable");
  sub.add_option("--model", arguments.model,
                 "The model that must fit; by default, one of MiniLM's size");
  sub.add_option("--precision", arguments.precision, "As for tercetd");
  sub.add_flag("--json", arguments.json, "Print one JSON object");
  sub.callback([&] {
    arguments.errand = {arguments.json ? "--doctor=json" : "--doctor=text"};
    if (arguments.require_gpu) arguments.errand.emplace_back("--doctor-requires-gpu");
  });
}

std::vector<std::string> ServerFlags(const Arguments& arguments) {
  std::vector<std::string> flags;
  if (!arguments.device.empty()) flags.push_back("--device=" + arguments.device);
  if (!arguments.model.empty()) flags.push_back("--model=" + arguments.model);
  if (!arguments.precision.empty()) flags.push_back("--precision=" + arguments.precision);
  if (!arguments.parse_device.empty()) flags.push_back("--parse-device=" + arguments.parse_device);
  if (!arguments.store.empty()) flags.push_back("--store=" + arguments.store);
  return flags;
}

// A private server that is to embed for a collection needs the model that made it.
absl::StatusOr<std::unique_ptr<Client>> StartLocal(const std::string& server,
                                                   Arguments& arguments) {
  const std::string collection = arguments.index.collection + arguments.search.scope.collection;
  ASSIGN_OR_RETURN(std::unique_ptr<Client> client,
                   Client::StartLocal(server, ServerFlags(arguments)));
  if (collection.empty() || !arguments.model.empty() || !GetEnv("TERCET_MODEL").empty())
    return client;
  const absl::StatusOr<v1::Collection> found = Describe(*client, collection);
  if (!found.ok() || found->model().empty()) return client;
  client.reset();
  const bool on_hub = found->revision().size() == 40;
  arguments.model = on_hub ? Cat(found->model(), "@", found->revision()) : found->model();
  return Client::StartLocal(server, ServerFlags(arguments));
}

// Becomes tercetd, since only the server's own start-up knows what it needs. Returns only on
// failure.
absl::Status RunErrand(const std::string& server, const Arguments& arguments) {
  std::vector<std::string> words = ServerFlags(arguments);
  words.insert(words.begin(), server);
  words.insert(words.end(), arguments.errand.begin(), arguments.errand.end());
  execv(server.c_str(), ArgumentVector(words).data());
  return FileError("start", server);
}

absl::StatusOr<ExitCode> Execute(Arguments& arguments) {
  const std::string server = ProgramFolder() + "/tercetd";
  if (!arguments.run) return RunErrand(server, arguments);
  std::unique_ptr<Client> client;
  arguments.index.model = arguments.model;
  if (arguments.local) {
    ASSIGN_OR_RETURN(client, StartLocal(server, arguments));
  } else {
    ASSIGN_OR_RETURN(client,
                     Connect(arguments.server, arguments.credentials, arguments.api_key_file));
    arguments.embed.options.set_model(arguments.model);
    arguments.bench.options.set_model(arguments.model);
    arguments.tokenize.options.set_model(arguments.model);
    arguments.index.upsert.set_model(arguments.model);
    arguments.search.request.set_model(arguments.model);
  }
  if (arguments.timeout > 0)
    client->set_timeout(std::chrono::milliseconds(std::llround(arguments.timeout * 1000)));
  ASSIGN_OR_RETURN(const ExitCode code, arguments.run(*client));
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return FileError("write", "the output");
  return code;
}

int Main(int argc, char** argv) {
  Arguments arguments;
  arguments.credentials.api_key = TakeApiKey();
  if (const std::string server = GetEnv("TERCET_SERVER"); !server.empty())
    arguments.server = server;
  CLI::App app(
      "Parses Python, embeds and searches code, and verifies ports, through a Tercet server.",
      "tercet");
  app.footer("Exits with 0 when all is well, 1 on findings, and 2 when it could not do the job.");
  app.set_version_flag("--version", "tercet " TERCET_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
    return Cat("tercet: ", error.what(), "\ntercet: add --help to see the options\n");
  });
  AddParse(app, arguments);
  AddApi(app, arguments);
  AddEmbed(app, arguments);
  AddTokenize(app, arguments);
  AddCollectionCommands(app, arguments);
  AddPull(app, arguments);
  AddVerifyCommands(app, arguments);
  AddBenchCommand(app, arguments);
  AddDoctor(app, arguments);
  AddCommand(app, "status", "Show the server's devices and models", arguments.status, arguments);
  if (argc > 2 && std::string_view(argv[1]) == "--complete") {
    PrintCompletions(app, std::span(argv + 2, argv + argc));
    return kAllWell;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAllWell : kFailed;
  }
  const absl::StatusOr<ExitCode> code = Execute(arguments);
  if (code.ok()) return *code;
  PrintError(ToStd(code.status().message()));
  if (ToStd(code.status().message()).starts_with("no server"))
    PrintError("start one with tercetd, or add --local");
  if (absl::IsUnauthenticated(code.status()))
    PrintError("give one of the server's keys in TERCET_API_KEY, or with --api-key-file");
  return kFailed;
}

}  // namespace

void AddCommonOptions(CLI::App& sub, Arguments& arguments) {
  auto* server =
      sub.add_option("--server", arguments.server, "The server's address; also TERCET_SERVER")
          ->capture_default_str();
  auto* local = sub.add_flag("--local", arguments.local, "Start a private server for this command")
                    ->excludes(server);
  Credentials& credentials = arguments.credentials;
  for (CLI::Option* option :
       {sub.add_flag("--tls", credentials.tls,
                     "Use TLS, as the next three imply; also TERCET_TLS=1"),
        sub.add_option(
            "--tls-ca", credentials.tls_ca,
            "PEM file of the CA that signed the server's certificate; also TERCET_TLS_CA"),
        sub.add_option("--client-cert", credentials.client_cert,
                       "PEM file of this client's certificate; also TERCET_CLIENT_CERT"),
        sub.add_option("--client-key", credentials.client_key,
                       "PEM file of its private key; also TERCET_CLIENT_KEY"),
        sub.add_option("--api-key-file", arguments.api_key_file,
                       "File that holds the API key; or put the key in TERCET_API_KEY")}) {
    option->group("Access")->excludes(local);
  }
  sub.add_option("--device", arguments.device, "The private server's device")
      ->check(CLI::IsMember({"auto", "cpu", "cuda", "cuda-sim"}))
      ->needs(local);
  sub.add_option("--precision", arguments.precision, "The private server's precision")
      ->needs(local);
  sub.add_flag("--json", arguments.json, "Print one JSON object a line");
  sub.add_option("--timeout", arguments.timeout, "Seconds that each call to the server may take")
      ->check(Between(0.001, 1e7));
}

}  // namespace tercet::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a mistake in declaring
                                   // options throws.
  tercet::TuneProcess();
  return tercet::cli::Main(argc, argv);
}
