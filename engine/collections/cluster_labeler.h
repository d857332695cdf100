// Names clusters by the identifiers that are common in them and rare elsewhere.

#ifndef TERCET_ENGINE_COLLECTIONS_CLUSTER_LABELER_H_
#define TERCET_ENGINE_COLLECTIONS_CLUSTER_LABELER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace tercet {

class ClusterLabeler {
 public:
  explicit ClusterLabeler(size_t clusters) : clusters_(clusters) {}

  // `text` must outlive this object.
  void Add(size_t cluster, std::string_view text);

  // At most `most` of the cluster's identifiers, the most distinctive first.
  std::vector<std::string> Of(size_t cluster, size_t most) const;

 private:
  // How many texts there are, and how many hold each name.
  struct Counts {
    double texts = 0;
    absl::flat_hash_map<std::string_view, uint32_t> texts_with;
  };

  Counts all_;
  std::vector<Counts> clusters_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_CLUSTER_LABELER_H_
