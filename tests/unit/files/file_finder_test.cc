#include "client/lib/files/file_finder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "client/lib/files/text_file.h"
#include "tests/support/temporary_folder.h"

namespace tercet::files {
namespace {

using ::testing::ElementsAre;

class FileFinderTest : public testing::Test {
 protected:
  void Touch(const std::vector<std::string>& names) const {
    for (const std::string& name : names) folder_.Write(name, "");
  }

  std::vector<std::string> Find(FileSearch search = {}) const {
    search.paths = {folder_.path()};
    std::vector<std::string> names;
    FileFinder finder(search);
    while (const std::optional<FoundFile> file = finder.Next())
      names.push_back(file->path.substr(folder_.path().size() + 1));
    return names;
  }

  const TemporaryFolder folder_;
};

TEST_F(FileFinderTest, GivesPythonFilesInOrderAndSkipsToolsAndEnvironments) {
  Touch({"b.py", "a/z.pyi", "c.txt", "d.ipynb", ".venv/e.py", "env/pyvenv.cfg", "env/f.py"});
  EXPECT_THAT(Find(), ElementsAre("a/z.pyi", "b.py", "d.ipynb"));
  EXPECT_THAT(Find({.excludes = {"*.pyi"}, .no_ignore = true, .notebooks = false}),
              ElementsAre(".venv/e.py", "b.py", "env/f.py"));
}

// The folder .git is no real repository, so git gives no answer.
TEST_F(FileFinderTest, WithoutGitItReadsGitignoreButOnlyInARepository) {
  Touch({"a.py", "b.py", "c.py", "src/a.py"});
  folder_.Write(".gitignore",
                "\xEF\xBB\xBF"
                "a.py\r\n");
  folder_.Write("src/.gitignore", "!a.py");
  folder_.Write(".ignore", "# caf\xE9\nc.py");
  EXPECT_THAT(Find(), ElementsAre("a.py", "b.py", "src/a.py"));
  folder_.Write(".git/info/exclude", "b.py");
  EXPECT_THAT(Find(), ElementsAre("src/a.py"));
}

// The examples are those of gitignore(5).
TEST(IgnoreRules, MatchAsGitsManualSays) {
  const auto ignores = [](const char* pattern, const std::string& path, bool is_folder = false) {
    IgnoreRules rules("/r/");
    rules.Add(pattern);
    return rules.Ignores("/r/" + path, is_folder).value_or(false);
  };
  EXPECT_TRUE(ignores("hello.*", "a/hello.java"));
  EXPECT_FALSE(ignores("/hello.*", "a/hello.java"));
  EXPECT_TRUE(ignores("frotz/", "a/frotz", true));
  EXPECT_FALSE(ignores("frotz/", "a/frotz"));
  EXPECT_FALSE(ignores("doc/frotz/", "a/doc/frotz", true));
  EXPECT_TRUE(ignores("foo/*", "foo/test.json"));
  EXPECT_FALSE(ignores("foo/*", "foo/bar/hello.c"));
  for (const char* path : {"a/b", "a/x/b", "a/x/y/b"}) EXPECT_TRUE(ignores("a/**/b", path));
}

TEST(SplitLines, KeepsNumbersAcrossBlankLinesWithAnyEnding) {
  for (const char* text : {"a\n\n b", "a\r\n \r\n b\r\n", "a\r\r b"}) {
    const std::vector<Line> lines = SplitLines(text);
    ASSERT_EQ(lines.size(), 2);
    EXPECT_EQ(lines[1].number, 3);
    EXPECT_TRUE(lines[1].text.starts_with(" b"));
  }
}

}  // namespace
}  // namespace tercet::files
