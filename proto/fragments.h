// Cuts a stream's large items and results into fragments, and joins them again.
// The rule is in tercet/v1/execution.proto.

#ifndef TERCET_PROTO_FRAGMENTS_H_
#define TERCET_PROTO_FRAGMENTS_H_

#include <google/protobuf/message.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace tercet {

// What a stream's messages are kept near.
inline constexpr size_t kStreamMessageBytes = size_t{1} << 20;

// Empties the large fields of `item`, and returns fragments that carry their content.
std::vector<std::unique_ptr<google::protobuf::Message>> TakeLargeFields(
    google::protobuf::Message& item);

// Merges `parts` into the empty `whole`, and uses them up.
void JoinFragments(std::span<google::protobuf::Message* const> parts,
                   google::protobuf::Message& whole);

// Whether a message has a bool of this name, and it is true.
bool IsSet(const google::protobuf::Message& message, const char* name);

// For messages that have `continued`: one as the parts that a stream carries, and back again.
std::vector<std::unique_ptr<google::protobuf::Message>> Fragments(
    std::unique_ptr<google::protobuf::Message> whole);
std::unique_ptr<google::protobuf::Message> Joined(
    std::vector<std::unique_ptr<google::protobuf::Message>> fragments);

// Calls take(part, bytes) with `item` if it fits a message, and else with each of its fragments.
template <typename Item, typename Take>
void ForEachFragment(Item& item, const Take& take) {
  const size_t bytes = item.ByteSizeLong();
  if (bytes <= kStreamMessageBytes) return take(item, bytes);
  for (auto& fragment : TakeLargeFields(item)) {
    item.set_continued(true);
    take(item, item.ByteSizeLong());
    item = std::move(static_cast<Item&>(*fragment));
    fragment.reset();
  }
  take(item, item.ByteSizeLong());
}

// Takes a stream's items or results in order, and gives each back once it is whole.
template <typename Item>
class Joiner {
 public:
  std::optional<Item> Add(Item fragment) {
    const bool last = !fragment.continued();
    if (last && parts_.empty()) return fragment;
    fragment.set_continued(false);
    parts_.push_back(std::move(fragment));
    if (!last) return std::nullopt;
    std::vector<google::protobuf::Message*> parts;
    parts.reserve(parts_.size());
    for (Item& part : parts_) parts.push_back(&part);
    Item whole;
    JoinFragments(parts, whole);
    parts_.clear();
    return whole;
  }

 private:
  std::vector<Item> parts_;
};

}  // namespace tercet

#endif  // TERCET_PROTO_FRAGMENTS_H_
