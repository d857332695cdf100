// Places in a JSON value, and patterns of them.

#ifndef TERCET_ENGINE_COMPARE_PATH_H_
#define TERCET_ENGINE_COMPARE_PATH_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace tercet {

struct PathStep {
  enum Kind : uint8_t {
    kIndex,
    kKey,
    kOther,  // `text` is a key that is not a string, as JSON, or "*" for an item of a set.
  };

  Kind kind;
  size_t index = 0;
  std::string_view text;
};

// Such as $.rows[2]["unit price"].
std::string PathText(std::span<const PathStep> path);

// `text`, or its first 200 bytes and "..." if it is longer.
std::string Shorten(std::string_view text);

// Either a whole path such as $.rows[*].price, or a key such as *_ms, which matches at any depth.
class PathPattern {
 public:
  static absl::StatusOr<PathPattern> Parse(std::string_view text);

  bool Matches(std::span<const PathStep> path) const;

  // The one key or index that a matching path must end with, if there is one.
  std::optional<std::string_view> LastStep() const;

 private:
  struct Part {
    enum Kind : uint8_t { kAny, kIndex, kGlob, kLiteral };

    bool Matches(const PathStep& step) const;

    Kind kind;
    std::string text;
  };

  bool anchored_ = false;
  std::vector<Part> parts_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_PATH_H_
