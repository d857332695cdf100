// Searches a collection by vector, by keyword, or by both.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_SEARCH_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_SEARCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/collections/collections.h"
#include "engine/collections/vector_jobs.h"

namespace tercet {

// The values are those of tercet.v1.SearchMode. kAuto is kHybrid for a query with text.
enum class SearchMode : uint8_t { kAuto, kHybrid, kVector, kKeyword, kCode };

struct SearchRequest {
  struct Query {
    std::string text;
    std::string vector;  // If this is empty, the text is embedded.
    std::string name;
  };

  std::string collection;
  std::string model;  // The model that made the queries' vectors.
  std::vector<Query> queries;
  HitLimit limit;
  SearchMode mode = SearchMode::kAuto;
  std::string filter;
  bool as_documents = false;  // The texts are code to find similar code for, not questions.
};

struct SearchResult {
  CollectionView view;  // Keeps the hits' items alive.
  std::vector<std::vector<Hit>> hits;
  int64_t pending = 0;  // The items that have no vector yet.
  Executions ran;
};

Async<absl::StatusOr<SearchResult>> Search(Collections& collections, SearchRequest& request,
                                           CallContext options);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_SEARCH_H_
