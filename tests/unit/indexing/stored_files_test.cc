#include "engine/indexing/stored_files.h"

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/json.h"
#include "base/path_text.h"
#include "base/sha256.h"
#include "engine/engine.h"
#include "engine/indexing/chunk_items.h"

namespace tercet::indexing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::IsEmpty;
using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

constexpr char kCode[] =
    "import os\n\nclass A:\n    def f(self):\n        return 1\n\n    x = 1\n\n"
    "def f(): pass\ndef f(): return 2\n";
// The items that `tercet index` of version 0.1.0 makes of kCode have this `_digest`.
constexpr char kReleasedDigest[] = "7dd229c9d9622744";

FileLocation At(const std::string& path) { return Checkouts().Locate(path); }

std::vector<Record> ItemsOf(const std::string& path, const std::string& content) {
  const auto engine = Engine::Create({.device = DeviceChoice::kCpu, .cpu_workers = 1}).value();
  std::vector<FileToChunk> files = {{At(path), content}};
  const ParseFunction parse = std::bind_front(&Engine::Parse, engine.get());
  const CallContext context;
  EXPECT_TRUE(BlockOn(ChunkFiles(files, parse, engine->workers().Cpu("index"), context)).ok());
  std::vector<Record> items = std::move(files[0].items);
  for (Record& item : items) item.vector = "\0\0\x80\x3f"s;
  return items;
}

Snapshot With(const Snapshot& before, const std::vector<Record>& items) {
  return before.After({}, items);
}

const Snapshot kNoItems = {{.dimensions = 1}};
const Checkouts kNoCheckouts;
const ItemsByFile kNoFiles;

auto VerdictOn(const RemovalRule& rule, const std::string& path) {
  const Snapshot snapshot = With(kNoItems, ItemsOf(path, kCode));
  return rule.Judge({snapshot.parts[0].segment.get(), 0}).kind;
}

TEST(ChunkItemsTest, IdsAndDigestsAreTheReleasedOnes) {
  const std::vector<Record> items = ItemsOf("/p/a.py", kCode);
  // `import os` and `x = 1` are scraps.
  EXPECT_THAT(items,
              ElementsAre(Field(&Record::id, "/p/a.py::A"), Field(&Record::id, "/p/a.py::A.f"),
                          Field(&Record::id, "/p/a.py::f"), Field(&Record::id, "/p/a.py::f#2")));
  EXPECT_EQ(items[3].text, "def f(): return 2");
  const JsonDocument metadata = JsonDocument::Parse(items[1].metadata).value();
  EXPECT_EQ(metadata.root()["_digest"].String(), kReleasedDigest);
  EXPECT_EQ(metadata.root()["kind"].String(), "method");
  EXPECT_EQ(metadata.root()["line"].Int(), 4);
}

TEST(ChunkItemsTest, TextIsDecodedAsPythonDoes) {
  EXPECT_EQ(ItemsOf("a.py", "# coding: latin-1\r\n\r\n\r\ndef f(): '\xE9'\r\n").back().text,
            "def f(): '\u00e9'");
}

TEST(StoredFileTest, FindsOnlyItsOwnItems) {
  Snapshot snapshot = kNoItems;
  for (const char* path : {"a.py", "a.pyi", "a.py::x.py", "a.py:", "a\xFF.py", "a\xFE.pyi"})
    snapshot = With(snapshot, ItemsOf(path, "x = 'long enough to be an item'\ndef f(): pass\n"));
  EXPECT_THAT(StoredFile(snapshot, At("a.py")).Ids(), ElementsAre("a.py::", "a.py::f"));
  EXPECT_EQ(StoredFile(snapshot, At("a\xFF.py")).Ids().size(), 2);
  EXPECT_THAT(StoredFile(snapshot, At("a\xFE.py")).Ids(), IsEmpty());
  EXPECT_FALSE(StoredFile(snapshot, At("a")).MatchesContent(""));
}

TEST(StoredFileTest, ADeletedItemIsAChange) {
  const Snapshot whole = With(kNoItems, ItemsOf("a.py", kCode));
  EXPECT_TRUE(StoredFile(whole, At("a.py")).MatchesSha256(Sha256Hex(kCode)));
  EXPECT_TRUE(StoredFile(whole, At("a.py")).MatchesContent(kCode));
  EXPECT_FALSE(StoredFile(whole, At("a.py")).MatchesSha256("other"));
  EXPECT_FALSE(StoredFile(whole, At("a.py")).MatchesContent(kCode + "\n"s));
  const Snapshot less = whole.After(std::vector{"a.py::f"s}, {});
  EXPECT_FALSE(StoredFile(less, At("a.py")).MatchesSha256(Sha256Hex(kCode)));
  EXPECT_FALSE(StoredFile(less, At("a.py")).MatchesContent(kCode));
}

TEST(RemovalRuleTest, RemovesWhatIsUnderARootAndNotListed) {
  RemovalRule rule(kNoFiles, kNoCheckouts, /*prune=*/false);
  rule.AddRoot("/p/");
  rule.AddRoot("/q/named.jsonl");
  rule.AddFile("/p/here.py");
  rule.AddKept("/p/locked");
  for (const char* path : {"/p/gone.py", "/p/d/gone.py", "/p/locked2/a.py", "/q/named.jsonl"})
    EXPECT_EQ(VerdictOn(rule, path), RemovalRule::Verdict::kRemoved) << path;
  for (const char* path : {"/p/here.py", "/p/locked/a.py"})
    EXPECT_EQ(VerdictOn(rule, path), RemovalRule::Verdict::kListed) << path;
  for (const char* path : {"/p2/a.py", "/p/records.jsonl", "p/a.py", "-"})
    EXPECT_EQ(VerdictOn(rule, path), RemovalRule::Verdict::kOther) << path;
  rule.AddRoot("/");
  EXPECT_EQ(VerdictOn(rule, "/p2/a.py"), RemovalRule::Verdict::kRemoved);
  EXPECT_EQ(VerdictOn(rule, "p/a.py"), RemovalRule::Verdict::kOther);
}

TEST(RemovalRuleTest, APathThatIsNotUtf8SurvivesTheStoreAndTheWire) {
  const std::string path = "caf\xE9/\xC3\xA9.py";
  const Snapshot snapshot = With(kNoItems, ItemsOf(path, kCode));
  ItemsByFile stored;
  GroupByFile(snapshot.parts[0], stored);
  ASSERT_EQ(stored.size(), 1);
  EXPECT_EQ(PathFromJsonString(stored.begin()->first), path);
  RemovalRule rule(kNoFiles, kNoCheckouts, /*prune=*/true);
  EXPECT_EQ(VerdictOn(rule, path), RemovalRule::Verdict::kRemoved);
  rule.AddFile(path);
  EXPECT_EQ(VerdictOn(rule, path), RemovalRule::Verdict::kListed);
  EXPECT_EQ(EscapePath(path), "caf\0e9/\xC3\xA9.py"s);
  EXPECT_EQ(UnescapePath(EscapePath(path)), path);
  EXPECT_EQ(UnescapePath("a\0"s + "2f\0"s), "a\0"s + "2f\0"s);
}

}  // namespace
}  // namespace tercet::indexing
