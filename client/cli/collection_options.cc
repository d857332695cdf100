// The options of the commands that work on a collection.

#include "client/cli/arguments.h"

namespace tercet::cli {
namespace {

template <typename Command>
CLI::App& AddStoreCommand(CLI::App& app, const char* name, const char* help, const Command& command,
                          Arguments& arguments) {
  CLI::App& sub = AddCommand(app, name, help, command, arguments);
  sub.add_option("--store", arguments.store,
                 "The private server's store: a SQLite file, or a postgresql:// URL")
      ->needs("--local");
  return sub;
}

void AddCollection(CLI::App& sub, std::string& collection) {
  sub.add_option("-c,--collection", collection, "The collection's name")
      ->required()
      ->check(CheckUtf8);
}

void AddFilter(CLI::App& sub, Scope& scope) {
  sub.add_option("--filter", scope.filter,
                 R"(Only items whose metadata match, such as {"kind": "method"})")
      ->check(CheckUtf8);
  sub.add_option("--path", scope.paths, "Only items from this file or folder; repeatable")
      ->allow_extra_args(false);
}

template <typename Request>
void AddRequireGpu(CLI::App& sub, Request& request) {
  sub.add_flag_callback(
      "--require-gpu", [&] { request.set_require_real_gpu(true); },
      "Fail unless a real GPU does the work");
}

const CLI::Validator& Positive() {
  static const CLI::Validator range = CLI::Range(1, 1 << 30).description("");
  return range;
}

void AddIndex(CLI::App& app, Arguments& arguments) {
  IndexCommand& index = arguments.index;
  CLI::App& sub = AddStoreCommand(app, "index", "Bring a collection up to date with source files",
                                  index, arguments);
  AddFileSearch(sub, index.search, "Python files, folders, or .jsonl files of {id, text}");
  AddCollection(sub, index.collection);
  AddModelOption(sub, arguments);
  AddOverflow(sub, [&](v1::Overflow value) { index.upsert.set_overflow(value); });
  sub.add_flag("--prune", index.prune, "Also delete the items from any other path");
  AddRequireGpu(sub, index.upsert);
}

void AddSearch(CLI::App& app, Arguments& arguments) {
  SearchCommand& search = arguments.search;
  v1::SearchRequest& request = search.request;
  CLI::App& sub =
      AddStoreCommand(app, "search", "Find code by what it does, or by example", search, arguments);
  auto* query = sub.add_option("query", search.words, "What to look for")->check(CheckUtf8);
  auto* like = sub.add_option("--like", search.like, "Or FILE:LINE, to find code like that")
                   ->excludes(query);
  sub.add_option("--queries", search.queries,
                 "Or JSON Lines of {id, text}, or - for standard input")
      ->excludes(query, like);
  AddCollection(sub, search.scope.collection);
  request.set_k(10);
  sub.add_option_function<int>(
         "-k", [&](int k) { request.set_k(k); }, "How many hits, at most")
      ->check(Positive())
      ->default_str("10");
  sub.add_option_function<float>(
      "--min-score", [&](float score) { request.set_min_score(score); },
      "Only hits with at least this score");
  AddChoice<v1::SearchMode>(
      sub, "--mode", "SEARCH_MODE_", {"hybrid", "vector", "keyword"},
      [&](auto mode) { request.set_mode(mode); }, "What to rank by");
  AddFilter(sub, search.scope);
  AddModelOption(sub, arguments);
  AddRequireGpu(sub, request);
}

void AddDuplicates(CLI::App& app, Arguments& arguments) {
  DuplicatesCommand& duplicates = arguments.duplicates;
  v1::FindDuplicatesRequest& request = duplicates.request;
  CLI::App& sub = AddStoreCommand(app, "duplicates", "Group near-copies, renamed ones too",
                                  duplicates, arguments);
  AddCollection(sub, duplicates.scope.collection);
  AddChoice<v1::Likeness>(
      sub, "--by", "LIKENESS_", {"tokens", "vectors"}, [&](auto by) { request.set_likeness(by); },
      "What to compare");
  sub.add_option_function<double>(
      "--threshold", [&](double least) { request.set_threshold(least); },
      "How alike, from 0.3 to 1; by default 0.8 for tokens, and 0.95 for vectors");
  sub.add_option_function<int>(
         "--min-tokens", [&](int least) { request.set_min_tokens(least); },
         "Pass over code with fewer tokens")
      ->default_str("30");
  const auto limit = [&](double percent) {
    if (!(percent >= 0 && percent <= 100))
      throw CLI::ValidationError("--fail-over", "it must be from 0 to 100");
    duplicates.fail_over = percent;
  };
  sub.add_option_function<double>("--fail-over", limit,
                                  "Exit with 1 if more than this percentage of lines are repeats");
  AddFilter(sub, duplicates.scope);
  AddRequireGpu(sub, request);
}

void AddCluster(CLI::App& app, Arguments& arguments) {
  ClusterCommand& cluster = arguments.cluster;
  v1::KMeansOptions& options = *cluster.request.mutable_options();
  CLI::App& sub = AddStoreCommand(app, "cluster", "Group code by topic, and name the groups",
                                  cluster, arguments);
  AddCollection(sub, cluster.scope.collection);
  sub.add_option_function<int>(
         "-k", [&](int k) { options.set_k(k); },
         "How many clusters; by default, it follows the number of items")
      ->check(Positive());
  sub.add_option_function<uint64_t>(
         "--seed", [&](uint64_t seed) { options.set_seed(seed); },
         "Another seed gives other clusters")
      ->default_str("0");
  sub.add_option_function<int>(
         "--max-rounds", [&](int most) { options.set_max_rounds(most); },
         "How many rounds of k-means, at most")
      ->check(Positive())
      ->default_str("100");
  sub.add_option("--html", cluster.html, "Write a page with a map of the code, and its duplicates");
  AddFilter(sub, cluster.scope);
  AddRequireGpu(sub, cluster.request);
}

void AddCollections(CLI::App& app, Arguments& arguments) {
  CollectionsCommand& collections = arguments.collections;
  CLI::App& sub = AddStoreCommand(app, "collections",
                                  "List, export, copy, move or drop collections, or delete items",
                                  collections, arguments);
  sub.add_option("action", collections.action, "What to do")
      ->check(CLI::IsMember({"list", "describe", "export", "delete", "drop", "copy", "move"}))
      ->capture_default_str();
  sub.add_option("name", collections.scope.collection, "The collection's name")->check(CheckUtf8);
  sub.add_option("ids", collections.ids, "The items to delete")->check(CheckUtf8);
  sub.add_option("--to", collections.to,
                 "The store to copy or move to: a SQLite file, or a postgresql:// URL");
  AddFilter(sub, collections.scope);
}

}  // namespace

void AddCollectionCommands(CLI::App& app, Arguments& arguments) {
  for (const auto add : {AddIndex, AddSearch, AddDuplicates, AddCluster, AddCollections})
    add(app, arguments);
}

}  // namespace tercet::cli
