// The keys that mark Python's bytes, sets, and dicts with non-string keys in JSON, as in {"$set":
// [1, 2]}.

#ifndef TERCET_BASE_TAGGED_JSON_H_
#define TERCET_BASE_TAGGED_JSON_H_

#include <string_view>

namespace tercet {

inline constexpr std::string_view kBytesTag = "$bytes";
inline constexpr std::string_view kSetTag = "$set";
inline constexpr std::string_view kMapTag = "$map";

constexpr bool IsTag(std::string_view key) {
  return key == kBytesTag || key == kSetTag || key == kMapTag;
}

}  // namespace tercet

#endif  // TERCET_BASE_TAGGED_JSON_H_
