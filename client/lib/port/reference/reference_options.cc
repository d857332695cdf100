#include "client/lib/port/reference/reference_options.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"

namespace tercet::port {

bool ReferenceOptions::is_importable() const {
  const auto in_name = [](unsigned char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c > 0x7F;
  };
  std::error_code error;
  return !path.empty() && !path.starts_with('.') && !path.ends_with(".py") &&
         std::ranges::all_of(path, in_name) &&
         (!std::filesystem::exists(path, error) ||
          std::filesystem::exists(std::filesystem::path(path) / "__init__.py", error));
}

}  // namespace tercet::port
