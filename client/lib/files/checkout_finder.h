// Finds the git repositories that hold files.

#ifndef TERCET_CLIENT_LIB_FILES_CHECKOUT_FINDER_H_
#define TERCET_CLIENT_LIB_FILES_CHECKOUT_FINDER_H_

#include <deque>
#include <map>
#include <string>
#include <string_view>

namespace tercet::files {

struct Checkout {
  std::string top;         // Its folder, with no final slash.
  std::string repository;  // As RepositoryName gives it.
};

// It remembers its answers.
class CheckoutFinder {
 public:
  // The innermost checkout that is `path` or holds it, or null. `path` is as SourcePath gives it.
  const Checkout* Find(std::string_view path);
  // Those that Find has given, in order.
  const std::deque<Checkout>& found() const { return found_; }

 private:
  std::deque<Checkout> found_;
  std::map<std::string, const Checkout*, std::less<>> by_path_;
};

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_CHECKOUT_FINDER_H_
