// Sends the queries of `tercet search`, and prints their hits.

#ifndef TERCET_CLIENT_CLI_SEARCHER_H_
#define TERCET_CLIENT_CLI_SEARCHER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/exit_code.h"
#include "client/cli/output/print.h"
#include "client/cpp/client.h"

namespace tercet::cli {

struct SearchQuery {
  std::string id = "null";  // As JSON.
  v1::Query query;
  std::string model;
  std::string place;  // FILE:LINE, if the query is a record of a file.
  absl::Status status;
};

class Searcher {
 public:
  struct Options {
    v1::SearchRequest blank;  // It has no queries.
    bool as_code = false;     // Queries with text use SEARCH_MODE_CODE.
    bool json = false;
    bool titled = false;                  // Each query gets a heading, and a bad one fails alone.
    std::optional<std::string> reranker;  // Empty for the server's first.
    bool warns_of_filter = false;         // If that matches no item.
    std::optional<v1::Item> example;      // It is kept out of the hits.
  };

  Searcher(Client& client, Options options) : client_(client), options_(std::move(options)) {}

  // The queries have one model.
  absl::Status Ask(std::span<SearchQuery> questions);
  // Prints the summary. `where` names what was searched, and `remedy` says how it gets its vectors.
  ExitCode Finish(const std::string& where, const std::string& remedy) const;

 private:
  bool IsExample(const v1::Item& item) const;
  absl::Status Rerank(const std::string& query, std::vector<v1::Hit>& hits);
  void Show(const SearchQuery& question, const std::vector<v1::Hit>& hits);

  Client& client_;
  const Options options_;
  v1::SearchResponse latest_;  // Without its hits.
  std::optional<v1::Execution> reranking_;
  Places places_;
  std::string fallback_;
  int64_t hit_count_ = 0;
  bool failed_ = false;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_SEARCHER_H_
