#include "client/lib/port/reference/describe.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/files/source_file.h"
#include "client/lib/port/storage/case_file.h"

namespace tercet::port {
namespace {

constexpr const char* kStubFunction = "_tercet_call";  // As in tercet_runner/describing.py.

// "Version" for "Version.major".
std::string Outermost(const std::string& name) { return name.substr(0, name.find('.')); }

std::vector<std::string> StringsOf(const Json& array) {
  std::vector<std::string> strings;
  for (const Json* element : array.Elements()) strings.push_back(element->String());
  return strings;
}

std::vector<std::string> ValuesAsJson(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> values;
  values.reserve(settings.size());
  for (const auto& [name, value] : settings) values.push_back(JsonString(value));
  return values;
}

// The parameters that only ever get None.
std::vector<std::string> AlwaysNone(const v1::ReferenceFunction& function) {
  const v1::ValueType& arguments = function.types(function.arguments());
  std::vector<std::string> names;
  for (int i = 0; i < arguments.items_size(); ++i) {
    const v1::ValueType& type = function.types(arguments.items(i));
    if (type.choices_size() == 1 && type.choices(0) == "null") names.push_back(arguments.keys(i));
  }
  return names;
}

// The setting for a function, or else for its class, or else for all.
std::string SettingFor(const std::map<std::string, std::string>& settings,
                       const std::string& name) {
  for (const std::string& key : {name, Outermost(name), std::string()}) {
    if (const auto found = settings.find(key); found != settings.end()) return found->second;
  }
  return "";
}

// Empty if there is none. A package's may also be named after it, and lie in it or beside it.
std::string ConfigPath(const ReferenceOptions& options) {
  if (!options.config.empty()) return options.config;
  std::error_code error;
  std::filesystem::path file = options.file_name();
  std::vector<std::filesystem::path> paths = {file.replace_extension(".tercet.toml")};
  if (file.filename() == "__init__.tercet.toml") {
    const auto package = std::filesystem::absolute(file, error).lexically_normal().parent_path();
    const std::string name = package.filename().string() + ".tercet.toml";
    paths.insert(paths.end(), {package / name, package.parent_path() / name});
  }
  const auto found =
      std::ranges::find_if(paths, [&](const auto& path) { return exists(path, error); });
  return found != paths.end() ? *found : "";
}

class Describer {
 public:
  Describer(const ReferenceOptions& options, const PortContents& port, const Config& config,
            const PythonRunner& runner, Client& client)
      : options_(options),
        port_(port),
        config_(config),
        runner_(runner),
        client_(client),
        drives_all_(!port.module.empty() || port.is_scaffold || options.is_importable()),
        named_(options.functions.begin(), options.functions.end()) {
    for (const v1::InputBounds& bounds : config.bounds) named_.insert(bounds.function());
    named_.erase("");
  }

  absl::StatusOr<Description> Run() && {
    if (!options_.is_importable()) {
      RETURN_IF_ERROR(ReadSource());
      const bool idle = std::ranges::all_of(from_source_, &DrivenFunction::skipped);
      if (idle && !drives_all_ && named_.empty() && port_.announced.empty())
        return Description{std::move(from_source_)};
    }
    if (!options_.examples.empty()) {
      ASSIGN_OR_RETURN(examples_, ReadCaseFile(options_.examples, "an example"));
    }
    ASSIGN_OR_RETURN(const std::string request, Request());
    ASSIGN_OR_RETURN(const std::string answer,
                     runner_.Ask(PythonRunner::kReference, "members", request));
    ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(answer));
    const Json& root = document.root();
    if (const absl::Status status = CheckNames(root["all"]); !status.ok())
      return absl::IsNotFound(status) && !not_in_source_.ok() ? not_in_source_ : status;

    std::vector<DrivenFunction>& functions = from_source_;
    for (const Json* member : root["members"].Elements()) {
      const std::string name = (*member)["name"].String();
      auto function = std::ranges::find(functions, name, &DrivenFunction::name);
      if (function == functions.end()) {
        if (!IsChosen(name)) continue;
        function = functions.emplace(function);
        function->description.set_name(name);
      }
      RETURN_IF_ERROR(Complete(*member, root["sources"], *function));
    }
    return Description{std::move(functions), root["root"].String()};
  }

 private:
  // Fills from_source_. Where the options name something that the source does not define, such as
  // a method, that is left out.
  absl::Status ReadSource() {
    absl::StatusOr<std::vector<DrivenFunction>> read =
        DescribeFromSource(options_, config_, client_);
    if (!absl::IsNotFound(read.status()) || named_.empty()) {
      ASSIGN_OR_RETURN(from_source_, std::move(read));
      return absl::OkStatus();
    }
    ReferenceOptions options = options_;
    Config config = config_;
    for (const std::string& name : named_) {
      ReferenceOptions alone = options_;
      alone.functions = {name};
      if (!absl::IsNotFound(DescribeFromSource(alone, {}, client_).status())) continue;
      std::erase(options.functions, name);
      std::erase_if(config.bounds,
                    [&](const v1::InputBounds& each) { return each.function() == name; });
    }
    ASSIGN_OR_RETURN(from_source_, DescribeFromSource(options, config, client_));
    if (options.functions.empty() && !options_.functions.empty()) from_source_.clear();
    not_in_source_ = read.status();
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Request() {
    std::string signatures = "null";
    if (!port_.module.empty()) {
      ASSIGN_OR_RETURN(signatures, runner_.Ask(PythonRunner::kPort, "signatures", "[]"));
    }
    JsonObject readable;
    for (const DrivenFunction& function : from_source_) {
      if (function.readable)
        readable.AddArray(function.name(), JsonStrings(AlwaysNone(function.description)));
    }
    std::vector<std::string> types;
    for (const v1::InputBounds& bounds : config_.bounds) {
      if (bounds.has_annotation())
        types.push_back(Cat("[", JsonString(bounds.function()), ",", JsonString(bounds.parameter()),
                            ",", JsonString(bounds.annotation()), "]"));
    }
    std::vector<std::string> left_out;
    left_out.reserve(config_.left_out.size());
    for (const auto& [function, parameter] : config_.left_out)
      left_out.push_back(Cat("[", JsonString(function), ",", JsonString(parameter), "]"));
    std::set<std::string> mentioned = named_;
    mentioned.insert(port_.announced.begin(), port_.announced.end());
    return Cat("[",
               JsonObject()
                   .AddArray("names", JsonStrings(options_.functions))
                   .AddArray("mentioned", JsonStrings(mentioned))
                   .AddArray("skipped", JsonStrings(config_.skipped))
                   .AddRaw("readable", readable.Finish())
                   .Add("drives_all", drives_all_)
                   .AddArray("types", types)
                   .AddArray("normalizers", ValuesAsJson(config_.normalize))
                   .AddArray("known", ValuesAsJson(config_.known))
                   .AddArray("left_out", left_out)
                   .AddRaw("port", signatures)
                   .Add("announces", !port_.announced.empty())
                   .Add("for_scaffold", port_.is_scaffold)
                   .AddArray("examples", CaseLines(examples_))
                   .Add("tests", options_.tests)
                   .Finish(),
               "]");
  }

  // A misspelt name must not be ignored. `all` has the parameters of whatever may be named.
  absl::Status CheckNames(const Json& all) const {
    const auto is_known = [&](const std::string& name) {
      return all[name].present() ||
             std::ranges::count(from_source_, name, &DrivenFunction::name) > 0;
    };
    for (const std::string& name : named_) {
      if (!is_known(name))
        return absl::NotFoundError(
            Cat(options_.path, " has no function, class or method `", name, "`"));
    }
    for (const v1::InputBounds& bounds : config_.bounds) {
      const Json& parameters = all[bounds.function()];
      if (!bounds.parameter().empty() && parameters.present() && options_.is_importable() &&
          std::ranges::count(StringsOf(parameters), bounds.parameter()) == 0)
        return Invalid(options_.path, ": the bounds of ", bounds.function(), " for `",
                       bounds.parameter(), "`: it has no such parameter");
    }
    for (const auto& [name, cases] : examples_) {
      if (!is_known(name))
        return Invalid(options_.examples, " has an example of `", name, "`, which ", options_.path,
                       " lacks");
    }
    return absl::OkStatus();
  }

  bool IsChosen(const std::string& name) const {
    return drives_all_ || named_.contains(name) || named_.contains(Outermost(name)) ||
           std::ranges::count(port_.announced, name) > 0;
  }

  // Adds the interpreter's account of one member to what the source gave, if that gave anything.
  absl::Status Complete(const Json& member, const Json& sources, DrivenFunction& function) {
    const std::string name = function.name();
    std::string& reason = *function.description.mutable_skip_reason();
    // Naming a class does not bring back one of its members that is skipped.
    if (std::ranges::count(options_.functions, name) == 0 &&
        (config_.skipped.contains(name) ||
         (options_.functions.empty() && config_.skipped.contains(Outermost(name))))) {
      reason = "the config file says so";
      return absl::OkStatus();
    }
    const std::string refusal = member["skip_reason"].String();
    if (!function.readable && !IsChosen(name)) {
      if (refusal.empty())
        reason += "; name it with --function, and the interpreter's types are used";
      return absl::OkStatus();
    }
    function.examples = examples_[name];
    for (std::string& example : StringsOf(member["examples"]))
      function.examples.push_back(std::move(example));
    function.texts = StringsOf(member["texts"]);
    const std::string normalize = SettingFor(config_.normalize, name);
    const std::string known = config_.known.contains(name) ? config_.known.at(name) : "";
    if (function.readable && !member["needs_stub"].Bool(false) && port_.module.empty() &&
        normalize.empty() && known.empty())
      return absl::OkStatus();
    reason = refusal;
    if (!refusal.empty()) return absl::OkStatus();

    JsonObject plan;
    for (const auto& [key, value] : member["plan"].Members()) plan.AddRaw(key, value->text());
    function.plan = plan.Add("normalize", normalize).Add("known", known).Finish();
    function.notes = StringsOf(member["notes"]);
    // Two blank lines put an encoding declaration out of effect, since the source is now UTF-8.
    return DescribeStub(
        Cat("\n\n", sources[member["home"].String()].String(), "\n\n", member["stub"].String()),
        StringsOf(member["driven"]), function);
  }

  absl::Status DescribeStub(std::string source, const std::vector<std::string>& parameters,
                            DrivenFunction& function) {
    const std::string name = function.name();
    v1::DescribeFunctionsRequest request;
    request.add_functions(kStubFunction);
    request.mutable_module()->set_source(std::move(source));
    for (v1::InputBounds bounds : config_.bounds) {
      const std::string& owner = bounds.function();
      if ((!owner.empty() && owner != name && owner != Outermost(name)) ||
          (!bounds.parameter().empty() && std::ranges::count(parameters, bounds.parameter()) == 0))
        continue;
      bounds.clear_function();
      bounds.clear_annotation();  // The stub has it already.
      *request.mutable_module()->add_bounds() = std::move(bounds);
    }
    function.module = std::make_shared<v1::ReferenceModule>(request.module());
    function.name_in_module = kStubFunction;
    ASSIGN_OR_RETURN(
        const v1::DescribeFunctionsResponse response,
        Annotate(client_.DescribeFunctions(std::move(request)), Cat(options_.path, ": ", name)));
    function.description = response.functions(0);
    function.description.set_name(name);
    return absl::OkStatus();
  }

  const ReferenceOptions& options_;
  const PortContents& port_;
  const Config& config_;
  const PythonRunner& runner_;
  Client& client_;
  const bool drives_all_;
  std::set<std::string> named_;  // By --function or the config file.
  CasesByFunction examples_;
  absl::Status not_in_source_;  // The server's error for a name that the source does not define.
  std::vector<DrivenFunction> from_source_;
};

}  // namespace

absl::StatusOr<Config> ConfigOf(const ReferenceOptions& options) {
  Config config;
  if (const std::string path = ConfigPath(options); !path.empty()) {
    ASSIGN_OR_RETURN(config, ReadConfig(path));
  }
  if (options.int_bits != 0) config.bounds.emplace_back().set_int_bits(options.int_bits);
  return config;
}

absl::StatusOr<std::vector<DrivenFunction>> DescribeFromSource(const ReferenceOptions& options,
                                                               const Config& config,
                                                               Client& client) {
  if (std::error_code error; std::filesystem::is_directory(options.path, error))
    return Invalid(
        options.path,
        " is a folder; give the file that defines the functions, which `tercet api` shows");
  const auto module = std::make_shared<v1::ReferenceModule>();
  // Python reads the file again, so it cannot be standard input.
  ASSIGN_OR_RETURN(*module->mutable_source(),
                   files::ReadSource(options.path == "-" ? "./-" : options.path));
  module->mutable_bounds()->Add(config.bounds.begin(), config.bounds.end());
  v1::DescribeFunctionsRequest request;
  *request.mutable_module() = *module;
  request.mutable_functions()->Add(options.functions.begin(), options.functions.end());
  absl::StatusOr<v1::DescribeFunctionsResponse> response =
      client.DescribeFunctions(std::move(request));
  if (absl::IsUnavailable(response.status())) return response.status();
  RETURN_IF_ERROR(Annotate(response.status(), options.path));
  std::vector<DrivenFunction> functions;
  for (v1::ReferenceFunction& function : *response->mutable_functions()) {
    const bool readable = function.skip_reason().empty();
    if (config.skipped.contains(function.name()) && options.functions.empty())
      function.set_skip_reason("the config file says so");
    functions.push_back({function, module, function.name(), readable});
  }
  return functions;
}

absl::StatusOr<Description> Describe(const ReferenceOptions& options, const PortContents& port,
                                     const Config& config, const PythonRunner& runner,
                                     Client& client) {
  ASSIGN_OR_RETURN(Description description, Describer(options, port, config, runner, client).Run());
  if (description.functions.empty())
    return Invalid(options.path,
                   " has no public function at its top level; give the file that defines those it "
                   "imports, or name a private one with --function");
  return description;
}

}  // namespace tercet::port
