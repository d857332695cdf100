// The client's side of search_benchmark.py. Each line of input is a command, and its answer is the
// seconds that it took, then its results.
//
//   load NAME FILE DIMENSIONS        makes a collection of the file's float32 vectors
//   one|many NAME FILE DIMENSIONS    searches with them, a call for each or one for all
//   cluster NAME - -                 k-means on the collection
//   kmeans - FILE DIMENSIONS         k-means on the file's vectors, sent with the call

#include <chrono>
#include <iostream>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "client/cpp/client.h"

namespace tercet {
namespace {

void Load(Client& client, const std::string& name, const std::string& vectors, size_t size) {
  v1::CreateCollectionRequest create;
  create.set_collection(name);
  create.set_dimensions(static_cast<int>(size / sizeof(float)));
  client.CreateCollection(create).value();
  for (size_t at = 0; at < vectors.size();) {
    v1::UpsertRequest request;
    request.set_collection(name);
    for (; at < vectors.size() && request.items_size() < 10'000; at += size) {
      v1::Item& item = *request.add_items();
      item.set_id(absl::StrCat(absl::Dec(at / size, absl::kZeroPad8)));
      item.set_vector(vectors.substr(at, size));
    }
    client.Upsert(std::move(request)).value();
  }
}

std::string Search(Client& client, const std::string& name, const std::string& vectors, size_t size,
                   bool together) {
  std::string ids;
  for (size_t at = 0; at < vectors.size();) {
    v1::SearchRequest request;
    request.set_collection(name);
    for (; at < vectors.size() && (together || request.queries().empty()); at += size)
      request.add_queries()->set_vector(vectors.substr(at, size));
    const v1::SearchResponse response = client.Search(std::move(request)).value();
    for (const v1::Hit& hit : response.hits()) ids += " " + hit.item().id();
  }
  return ids;
}

std::string Summary(const v1::Clustering& found) {
  return absl::StrCat(" ", found.inertia(), " ", found.round_count());
}

std::string Cluster(Client& client, const std::string& name, std::string vectors, int dimensions) {
  v1::KMeansRequest sent;
  sent.mutable_options()->set_k(256);
  sent.mutable_options()->set_max_rounds(10);
  sent.mutable_options()->set_tolerance(0);
  sent.mutable_points()->mutable_vectors()->swap(vectors);
  sent.mutable_points()->set_dimensions(dimensions);
  v1::ClusterRequest stored;
  stored.set_collection(name);
  *stored.mutable_options() = sent.options();
  if (name != "-") return Summary(client.Cluster(stored).value().clustering());
  const absl::StatusOr<v1::KMeansResponse> found = client.KMeans(std::move(sent));
  return Summary(found.value().clustering());
}

}  // namespace
}  // namespace tercet

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape): a failure ends it.
  using Clock = std::chrono::steady_clock;
  const auto client = tercet::Client::Connect(argv[1]);
  std::string command;
  std::string name;
  std::string path;
  for (int dimensions = 0; std::cin >> command >> name >> path >> dimensions;) {
    std::string vectors = path == "-" ? "" : tercet::ReadFile(path).value();
    const size_t size = dimensions * sizeof(float);
    const Clock::time_point start = Clock::now();
    std::string results;
    if (command == "load") {
      tercet::Load(*client, name, vectors, size);
    } else if (command == "one" || command == "many") {
      results = tercet::Search(*client, name, vectors, size, command == "many");
    } else {
      results = tercet::Cluster(*client, name, std::move(vectors), dimensions);
    }
    std::cout << std::chrono::duration<double>(Clock::now() - start).count() << results << '\n'
              << std::flush;
  }
}
