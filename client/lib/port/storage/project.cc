#include "client/lib/port/storage/project.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <limits>
#include <string_view>
#include <utility>

#include "base/file.h"
#include "base/message_text.h"
#include "base/status.h"
#include "base/toml.h"
#include "client/lib/files/text_file.h"

namespace tercet::port {
namespace {

constexpr char kModuleKeys[] =
    "reference, port, port-module, python, port-python, from-tests, examples, config, cases, seed, "
    "seconds, case-timeout, min-coverage, strict, compare-errors";

class ProjectReader {
 public:
  explicit ProjectReader(const std::string& path)
      : project_{.path = path, .folder = std::filesystem::path(path).parent_path()} {}

  absl::StatusOr<Project> Read(const toml::node& root) && {
    const toml::table* table = root.as_table();
    if (table == nullptr) return ErrorAt(root, "tool.tercet", "must be a table");
    RETURN_IF_ERROR(ReadTable(*table, /*is_top=*/true, project_.defaults));
    if (const toml::node* modules = table->get("modules")) {
      RETURN_IF_ERROR(ReadModules(*modules));
    } else if (!project_.defaults.reference.empty()) {
      project_.modules.push_back(project_.defaults);
    }
    return std::move(project_);
  }

 private:
  absl::Status ErrorAt(const toml::node& node, std::string_view key, std::string_view what) const {
    return Invalid(project_.path, ":", node.source().begin.line, ": `", key, "` ", what);
  }

  absl::Status ReadModules(const toml::node& modules) {
    if (!modules.is_array_of_tables())
      return ErrorAt(modules, "modules", "must be tables, each headed [[tool.tercet.modules]]");
    if (!project_.defaults.reference.empty())
      return ErrorAt(modules, "modules", "cannot go with a `reference` in [tool.tercet] itself");
    for (const toml::node& node : *modules.as_array()) {
      ProjectModule& module = project_.modules.emplace_back(project_.defaults);
      RETURN_IF_ERROR(ReadTable(*node.as_table(), /*is_top=*/false, module));
      if (module.reference.empty()) return ErrorAt(node, "reference", "is missing from this table");
    }
    return absl::OkStatus();
  }

  absl::Status ReadTable(const toml::table& table, bool is_top, ProjectModule& module) {
    if (const toml::node* port = table.get("port"); port && table.contains("port-module"))
      return ErrorAt(*port, "port", "cannot go with `port-module`");
    // A module's own port replaces the default one, of either kind.
    if (table.contains("port")) module.port_module.clear();
    if (table.contains("port-module")) module.port.clear();
    for (const auto& [key, node] : table) {
      const absl::Status status =
          is_top ? ReadTopKey(key.str(), node) : ReadModuleKey(key.str(), node, "", module);
      if (!status.ok()) return ErrorAt(node, key.str(), ToStd(status.message()));
    }
    return absl::OkStatus();
  }

  absl::Status ReadTopKey(std::string_view key, const toml::node& node) {
    if (key == "modules") return absl::OkStatus();  // They are read once the defaults are known.
    if (key == "target") {
      project_.target = node.value_or(std::string());
      if (project_.target == "rust" || project_.target == "wasm") return absl::OkStatus();
      return Invalid(R"(must be "rust" or "wasm")");
    }
    if (key != "sources")
      return ReadModuleKey(key, node, ", modules, sources, target", project_.defaults);
    if (!node.is_homogeneous(toml::node_type::string) || !node.is_array())
      return Invalid(R"(must be a list of paths, such as ["src/shop"])");
    for (const toml::node& path : *node.as_array())
      RETURN_IF_ERROR(ReadPath(path, project_.sources.emplace_back()));
    return absl::OkStatus();
  }

  // The bounds are those of the flags.
  absl::Status ReadModuleKey(std::string_view key, const toml::node& node, const char* other_keys,
                             ProjectModule& module) const {
    if (key == "reference") return ReadNameOrPath(node, module.reference);
    if (key == "port") return ReadCommand(node, module.port);
    if (key == "port-module") return ReadString(node, module.port_module);
    if (key == "python") return ReadNameOrPath(node, module.python);
    if (key == "port-python") return ReadNameOrPath(node, module.port_python);
    if (key == "from-tests") return ReadCommand(node, module.from_tests);
    if (key == "examples") return ReadPath(node, module.examples);
    if (key == "config") return ReadPath(node, module.config);
    if (key == "cases") return ReadInteger(node, 1, int64_t{1} << 40, module.cases);
    if (key == "seed")
      return ReadInteger(node, 0, std::numeric_limits<int64_t>::max(), module.seed);
    if (key == "seconds") return ReadReal(node, 0.01, 1e7, module.seconds);
    if (key == "case-timeout") return ReadReal(node, 0.01, 1e6, module.case_timeout);
    if (key == "min-coverage") return ReadReal(node, 0, 100, module.min_coverage);
    if (key == "strict") return ReadBool(node, module.strict);
    if (key == "compare-errors") return ReadBool(node, module.compare_errors);
    return Invalid("is not known here; use ", kModuleKeys, other_keys,
                   "; bounds and tolerances go in NAME.tercet.toml");
  }

  static absl::Status ReadString(const toml::node& node, std::string& out) {
    out = node.value_or(std::string());
    if (out.find('\0') != std::string::npos) return Invalid("must not hold a NUL character");
    return out.empty() ? Invalid("must be a string that is not empty") : absl::OkStatus();
  }

  absl::Status ReadPath(const toml::node& node, std::string& out) const {
    RETURN_IF_ERROR(ReadString(node, out));
    out = std::filesystem::path(project_.folder) / out;
    return absl::OkStatus();
  }

  // A name, such as shop.money or python3, means the same in every folder.
  absl::Status ReadNameOrPath(const toml::node& node, std::string& out) const {
    RETURN_IF_ERROR(ReadString(node, out));
    const bool is_path = out.find('/') != std::string::npos || out.ends_with(".py");
    return is_path ? ReadPath(node, out) : absl::OkStatus();
  }

  absl::Status ReadCommand(const toml::node& node, std::string& out) const {
    RETURN_IF_ERROR(ReadString(node, out));
    if (!project_.folder.empty()) out = Cat("cd ", ShellWord(project_.folder), " || exit\n", out);
    return absl::OkStatus();
  }

  static absl::Status ReadInteger(const toml::node& node, int64_t least, int64_t most,
                                  std::optional<int64_t>& out) {
    out = node.value_exact<int64_t>();
    if (out && *out >= least && *out <= most) return absl::OkStatus();
    return Invalid("must be an integer from ", least, " to ", most);
  }

  static absl::Status ReadReal(const toml::node& node, double least, double most,
                               std::optional<double>& out) {
    out = node.value<double>();
    if (out && *out >= least && *out <= most) return absl::OkStatus();
    return Invalid("must be a number from ", least, " to ", static_cast<int64_t>(most));
  }

  static absl::Status ReadBool(const toml::node& node, std::optional<bool>& out) {
    out = node.value_exact<bool>();
    return out ? absl::OkStatus() : Invalid("must be true or false");
  }

  Project project_;
};

}  // namespace

absl::StatusOr<Project> ReadProject(const std::string& path) {
  // A broken file that does not mention Tercet is some other tool's to report.
  const auto fail = [&](absl::Status error) -> absl::StatusOr<Project> {
    if (ReadFile(path).value_or("").find("tool.tercet") == std::string::npos) return Project();
    return error;
  };
  const absl::StatusOr<std::string> text = files::ReadText(path);
  if (!text.ok()) return fail(text.status());
  const toml::parse_result parsed = toml::parse(*text);
  if (!parsed)
    return fail(
        Invalid(path, ":", parsed.error().source().begin.line, ": ", parsed.error().description()));
  const toml::node* table = parsed["tool"]["tercet"].node();
  if (table == nullptr) return Project();
  return ProjectReader(path).Read(*table);
}

absl::StatusOr<Project> FindProject(const std::string& top) {
  struct stat here = {};
  stat(".", &here);
  std::error_code error;
  std::string up;
  for (std::filesystem::path folder = std::filesystem::current_path(error);;
       folder = folder.parent_path(), up += "../") {
    const std::string path = up + "pyproject.toml";
    if (struct stat file = {}; stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode)) {
      // The file holds commands, so one that a stranger left above, as in /tmp, must not count.
      if (!up.empty() && file.st_uid != geteuid() && file.st_uid != here.st_uid) return Project();
      return ReadProject(path);
    }
    if (folder == top || !folder.has_relative_path() ||
        std::filesystem::exists(folder / ".git", error))
      return Project();
  }
}

}  // namespace tercet::port
