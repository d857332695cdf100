// Puts a page of client/cli/output/page/ together.

#ifndef TERCET_CLIENT_CLI_OUTPUT_FILL_PAGE_H_
#define TERCET_CLIENT_CLI_OUTPUT_FILL_PAGE_H_

#include <string>

#include "absl/strings/str_replace.h"

namespace tercet::cli {

// `data` is JSON. Its "<" is escaped, so that users' text cannot close the script element or open
// an HTML comment.
inline std::string FillPage(const char* html, const std::string& style, const char* script,
                            const std::string& data) {
  return absl::StrReplaceAll(html, {{"/*STYLE*/", style},
                                    {"/*SCRIPT*/", script},
                                    {"\"DATA\"", absl::StrReplaceAll(data, {{"<", "\\u003c"}})}});
}

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_FILL_PAGE_H_
