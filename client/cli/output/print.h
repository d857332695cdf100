// Printing for programs and for people.

#ifndef TERCET_CLIENT_CLI_OUTPUT_PRINT_H_
#define TERCET_CLIENT_CLI_OUTPUT_PRINT_H_

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "base/message_text.h"
#include "tercet/v1/execution.pb.h"

namespace tercet::cli {

// A line on standard output, as it is.
void PrintRaw(std::string_view line);

// A line on standard output. Control characters, which could drive a terminal, are escaped.
void Print(std::string_view line);

// How many columns of a terminal Print takes for `text`.
size_t PrintedWidth(std::string_view text);

// "tercet: MESSAGE" on standard error, escaped likewise.
void PrintError(std::string_view message);

// Gathers where a command's items ran.
class Places {
 public:
  void Add(const std::string& device, v1::Implementation how) { places_.emplace(device, how); }
  void Add(const v1::Execution& execution) { Add(execution.device(), execution.implementation()); }
  // Such as " on cpu (real)"; empty if nothing ran.
  std::string Text() const;

 private:
  std::set<std::pair<std::string, v1::Implementation>> places_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_PRINT_H_
