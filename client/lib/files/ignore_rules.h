// Patterns in the language of .gitignore.

#ifndef TERCET_CLIENT_LIB_FILES_IGNORE_RULES_H_
#define TERCET_CLIENT_LIB_FILES_IGNORE_RULES_H_

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::files {

class IgnoreRules {
 public:
  // Patterns with a slash are relative to `folder`, an absolute path that ends in one.
  explicit IgnoreRules(std::string folder) : folder_(std::move(folder)) {}

  void Add(std::string_view pattern);
  // A file that cannot be read has no patterns, as for git.
  void AddFile(const std::string& path);

  // Whether any pattern starts with "!".
  bool has_negation() const { return std::ranges::any_of(rules_, &Rule::negated); }

  // What the last pattern that matches the absolute `path` says, if one does.
  std::optional<bool> Ignores(std::string_view path, bool is_folder) const;

 private:
  struct Rule {
    std::vector<std::string> parts;
    bool anchored;
    bool negated;
    bool only_folders;
  };

  std::string folder_;
  std::vector<Rule> rules_;
};

}  // namespace tercet::files

#endif  // TERCET_CLIENT_LIB_FILES_IGNORE_RULES_H_
