#include "engine/package/linker.h"

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "engine/python/parse/notebook.h"
#include "engine/python/parser.h"

namespace tercet::package {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;
using ::testing::Pair;
using Sources = std::vector<std::pair<std::string, std::string>>;

absl::Status Unlimited(size_t /*bytes*/) { return absl::OkStatus(); }

absl::StatusOr<std::vector<Module>> LinkSources(const Sources& files,
                                                Linker linker = Linker(Unlimited)) {
  python::Parser parser;
  for (int i = 0; const auto& [path, text] : files) {
    python::Source source = {text};
    RETURN_IF_ERROR(python::DecodeAs(python::Format::kPython, source));
    ASSIGN_OR_RETURN(python::ParsedFile parsed, parser.Parse(source, {.api = true}, {}));
    linker.Add(i++, path, path, std::move(parsed.api).value_or(python::ModuleApi()));
  }
  while (!linker.done()) RETURN_IF_ERROR(linker.Step());
  return linker.TakeModules();
}

// The target of each import, by the name that it binds.
std::map<std::string, std::string> Targets(const Module& module) {
  std::map<std::string, std::string> targets;
  for (size_t i = 0; i < module.links.size(); ++i) {
    if (!module.links[i].target.empty())
      targets[module.api.definitions[i].name] = module.links[i].target;
  }
  return targets;
}

std::vector<std::string> PublicNames(const Module& module) {
  std::vector<std::string> names;
  for (size_t i = 0; i < module.links.size(); ++i) {
    const python::Definition& one = module.api.definitions[i];
    if (module.links[i].is_public) names.push_back(JoinNames(one.scope, one.name));
  }
  return names;
}

TEST(LinkerTest, NamesModulesAsAnImportWould) {
  EXPECT_EQ(ModuleName("a/b.py"), "a.b");
  EXPECT_EQ(ModuleName("./a//b/__init__.py"), "a.b");
  EXPECT_EQ(ModuleName("a-stubs/__init__.pyi"), "a");
  EXPECT_EQ(ModuleName("a/b-stubs/c.pyi"), "a.b-stubs.c");  // PEP 561 renames only the top folder.
  EXPECT_EQ(ModuleName("/"), "");
}

TEST(LinkerTest, FollowsAChainOfImportsToTheDefinition) {
  const auto modules = LinkSources({{"p/__init__.py", "from .a import g as h\nimport os.path\n"},
                                    {"p/a.py", "from ._b import f as g\nfrom ... import far\n"},
                                    {"p/_b.py", "x = 1\ndef f(): pass\n"}})
                           .value();
  ASSERT_EQ(modules[0].name, "p");
  EXPECT_THAT(Targets(modules[0]), ElementsAre(Pair("h", "p._b.f"), Pair("os", "os")));
  const Link& link = modules[0].links[0];
  EXPECT_EQ(modules[link.target_module].api.definitions[link.target_definition].line, 2);
  EXPECT_EQ(modules[0].links[1].target_definition, -1);
  EXPECT_THAT(PublicNames(modules[0]), ElementsAre("h"));
  EXPECT_EQ(Targets(modules[2])["far"], "...far");
}

TEST(LinkerTest, AStarBringsAllOrElseThePublicNames) {
  const auto modules = LinkSources({{"a.py", "y = 0\nfrom b import *\nfrom c import *\nz = 0\n"},
                                    {"b.py", "__all__ = ['_x']\n_x = w = 1\n"},
                                    {"c.py", "y = z = _hidden = 1\n"}})
                           .value();
  EXPECT_THAT(Targets(modules[0]), ElementsAre(Pair("_x", "b._x"), Pair("y", "c.y")));
}

TEST(LinkerTest, BuildsAllFromOtherModulesLists) {
  const auto modules =
      LinkSources({{"p/__init__.py",
                    "from . import a\n__all__ = ['x', 'y'] + a.__all__\n__all__.remove('y')\n"
                    "__all__ += more()\n"},
                   {"p/a.py", "__all__ = ['z', 'x']\n"}})
          .value();
  EXPECT_THAT(modules[0].exports, Optional(ElementsAre("x", "z")));
  EXPECT_THAT(modules[0].unknown_exports, ElementsAre("more()"));
}

TEST(LinkerTest, AMemberIsPublicOnlyInAPublicClass) {
  const auto modules =
      LinkSources({{"a.py", "class A:\n  x = _y = 1\n  def __len__(s): ...\nclass _B:\n  x = 1\n"}})
          .value();
  EXPECT_THAT(PublicNames(modules[0]), ElementsAre("A", "A.x", "A.__len__"));
}

TEST(LinkerTest, AStubGivesTypesAndTheSourceKeepsDefaultsAndLines) {
  const auto modules =
      LinkSources({{"a.pyi", "import t\ndef f(x: int = ...) -> str: ...\nonly: int\n"},
                   {"a.py", "\n\n\ndef f(x=3):\n  'Words.'\n"}})
          .value();
  ASSERT_EQ(modules.size(), 1);
  EXPECT_THAT(modules[0].files, ElementsAre(0, 1));
  const python::Definition& f = modules[0].api.definitions[0];
  EXPECT_EQ(f.line, 4);
  EXPECT_THAT(f.docstring, Optional(std::string("Words.")));
  const python::Parameter first = f.signature.value_or(python::Signature()).parameters.at(0);
  EXPECT_EQ(first.annotation, "int");
  EXPECT_EQ(first.default_value, "3");
  EXPECT_THAT(modules[0].api.definitions.back().labels, ElementsAre("stub"));
  EXPECT_TRUE(modules[0].dependencies.at(0).type_checking);
}

TEST(LinkerTest, FilesWithOneNameAreAllKept) {
  const auto modules =
      LinkSources({{"a.py", ""}, {"a/__init__.py", ""}, {"a.py", ""}, {"a.pyi", ""}}).value();
  std::vector<std::pair<std::string, std::vector<int>>> files;
  files.reserve(modules.size());
  for (const Module& module : modules) files.emplace_back(module.name, module.files);
  EXPECT_THAT(files, ElementsAre(Pair("a", ElementsAre(0, 3)), Pair("a#2", ElementsAre(1)),
                                 Pair("a#3", ElementsAre(2))));
}

TEST(LinkerTest, CyclesOfImportsEnd) {
  const auto modules = LinkSources({{"a.py", "from b import x\nfrom b import *\nown = 1\n"},
                                    {"b.py", "from a import x\nfrom a import *\n"},
                                    {"c.py", "from c.grows import more as grows\n"}})
                           .value();
  EXPECT_EQ(Targets(modules[1])["own"], "a.own");
  EXPECT_EQ(modules[0].links[0].target_definition, -1);
  EXPECT_THAT(modules[2].links[0].target, HasSubstr("c.grows.more.more"));
}

TEST(LinkerTest, StarsThatMultiplyNamesMeetTheLimits) {
  Sources files = {{"a.py", ""}, {"b.py", ""}};
  for (int i = 0; i < 100; ++i) {
    files[0].second += "from b import *\n";
    files[1].second += Cat("x", i, " = 1\n");
  }
  EXPECT_EQ(LinkSources(files).value()[0].links.size(), 100);
  EXPECT_THAT(std::string(LinkSources(files, Linker(Unlimited, 100'000)).status().message()),
              HasSubstr("over the limit of 100000 steps"));
  size_t asked = 0;
  const auto reserve = [&](size_t bytes) {
    return (asked += bytes) > 100'000 ? absl::ResourceExhaustedError("full") : absl::OkStatus();
  };
  EXPECT_TRUE(absl::IsResourceExhausted(LinkSources(files, Linker(reserve)).status()));
  EXPECT_LT(asked, 101'000);  // It stopped at the first refusal.
}

}  // namespace
}  // namespace tercet::package
