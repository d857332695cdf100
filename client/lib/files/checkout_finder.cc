#include "client/lib/files/checkout_finder.h"

#include <unistd.h>

#include "base/status.h"
#include "client/lib/files/git.h"

namespace tercet::files {

const Checkout* CheckoutFinder::Find(std::string_view path) {
  if (!path.starts_with('/')) return nullptr;
  if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
  const std::string top(path);
  const bool is_top = path != "/" && access(Cat(path, "/.git").c_str(), F_OK) == 0;
  const Checkout* const checkout = is_top ? &found_.emplace_back(top, RepositoryName(top))
                                          : Find(path.substr(0, path.rfind('/')));
  return by_path_[top] = checkout;
}

}  // namespace tercet::files
