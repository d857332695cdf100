// Helpers that build messages and errors, and that return errors to the caller.

#ifndef TERCET_BASE_STATUS_H_
#define TERCET_BASE_STATUS_H_

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace tercet {

// Debian's absl::string_view is not std::string_view.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

// absl::StrCat that also takes std::string_view.
template <typename... Parts>
std::string Cat(const Parts&... parts) {
  const auto piece = [](const auto& part) -> decltype(auto) {
    if constexpr (std::is_same_v<decltype(part), const std::string_view&>) {
      return ToAbsl(part);
    } else {
      return part;
    }
  };
  return absl::StrCat(piece(parts)...);
}

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(Cat(parts...));
}

// Puts "CONTEXT: " before an error's message.
inline absl::Status Annotate(const absl::Status& status, std::string_view context) {
  if (status.ok()) return status;
  absl::Status longer(status.code(), Cat(context, ": ", status.message()));
  status.ForEachPayload(
      [&](absl::string_view key, const absl::Cord& value) { longer.SetPayload(key, value); });
  return longer;
}

template <typename T>
absl::StatusOr<T> Annotate(absl::StatusOr<T> result, std::string_view context) {
  if (!result.ok()) return Annotate(result.status(), context);
  return result;
}

#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

#define TERCET_JOIN_INNER(a, b) a##b
#define TERCET_JOIN(a, b) TERCET_JOIN_INNER(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ASSIGN_OR_RETURN(target, ...)                                                       \
  auto TERCET_JOIN(result_, __LINE__) = (__VA_ARGS__);                                      \
  if (!TERCET_JOIN(result_, __LINE__).ok()) return TERCET_JOIN(result_, __LINE__).status(); \
  target = *std::move(TERCET_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tercet

#endif  // TERCET_BASE_STATUS_H_
