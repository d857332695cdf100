// Searches a collection by vector, by keyword, or by both.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_SEARCH_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_SEARCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/collections/collections.h"
#include "engine/collections/stateless.h"

namespace tercet {

// The values are those of tercet.v1.SearchMode. kAuto is kHybrid for a query with text.
enum class SearchMode : uint8_t { kAuto, kHybrid, kVector, kKeyword };

struct SearchRequest {
  struct Query {
    std::string text;
    std::string vector;  // If it is empty, the text's.
  };

  std::string collection;
  std::string model;  // That made the queries' vectors.
  std::vector<Query> queries;
  Cut cut;
  SearchMode mode = SearchMode::kAuto;
  std::string filter;
  bool as_documents = false;  // The texts are code to find the like of, not questions.
};

struct SearchResult {
  View view;  // It keeps the hits' items alive.
  std::vector<std::vector<Hit>> hits;
  Executions ran;
};

Async<absl::StatusOr<SearchResult>> Search(Collections& collections, SearchRequest& request,
                                           CallContext options);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_SEARCH_H_
