// Cuts a stream's large items and results into fragments, and joins them again.
// The rule is in tercet/v1/execution.proto.

#ifndef TERCET_PROTO_FRAGMENTS_H_
#define TERCET_PROTO_FRAGMENTS_H_

#include <google/protobuf/message.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace tercet {

// The size that a stream's messages are kept near.
inline constexpr size_t kStreamMessageBytes = size_t{1} << 20;

// Call it once to make the fragment. Fragments that are made one at a time reuse the same memory.
using Fragment = std::function<std::unique_ptr<google::protobuf::Message>()>;

// Empties the large fields of `item`, and returns fragments that carry their content. Its
// ByteSizeLong must have been called since it last changed.
std::vector<Fragment> TakeLargeFields(google::protobuf::Message& item);

// For messages that have `continued`: the parts that a stream carries. `bytes` is what
// whole->ByteSizeLong() has just returned.
std::vector<Fragment> Fragments(std::unique_ptr<google::protobuf::Message> whole, size_t bytes);

// Adds the next fragment to those before it, and uses it up. `whole` takes its `continued`.
void Join(google::protobuf::Message& fragment, google::protobuf::Message& whole);

// Whether a message has a bool of this name, and it is true.
bool IsSet(const google::protobuf::Message& message, const char* name);

// Calls take(part, bytes) with `item` if it fits a message, and else with each of its fragments.
template <typename Item, typename Take>
void ForEachFragment(Item& item, const Take& take) {
  const size_t bytes = item.ByteSizeLong();
  if (bytes <= kStreamMessageBytes) return take(item, bytes);
  for (Fragment& fragment : TakeLargeFields(item)) {
    item.set_continued(true);
    take(item, item.ByteSizeLong());
    item = std::move(static_cast<Item&>(*std::exchange(fragment, nullptr)()));
  }
  take(item, item.ByteSizeLong());
}

// Takes a stream's items or results in order, and gives each back once it is whole.
template <typename Item>
class Joiner {
 public:
  std::optional<Item> Add(Item fragment) {
    if (!whole_.continued() && !fragment.continued()) return fragment;
    Join(fragment, whole_);
    if (whole_.continued()) return std::nullopt;
    return std::exchange(whole_, {});
  }

 private:
  Item whole_;
};

}  // namespace tercet

#endif  // TERCET_PROTO_FRAGMENTS_H_
