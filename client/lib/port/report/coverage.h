// How much of the reference's package a function's cases reached.

#ifndef TERCET_CLIENT_LIB_PORT_REPORT_COVERAGE_H_
#define TERCET_CLIENT_LIB_PORT_REPORT_COVERAGE_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace tercet::port {

// It counts the functions of the package that some case entered. An `if`, a loop and a `case`
// each have two branches.
struct Coverage {
  // Lines, by the file's path from the folder that holds the package.
  using Lines = std::map<std::string, std::set<int>>;

  int64_t reached = 0;  // Of `branches`.
  int64_t branches = 0;
  Lines run;
  Lines missed;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REPORT_COVERAGE_H_
