// Recognises the usual ways in which ports go wrong.

#ifndef TERCET_CLIENT_CLI_VERIFY_CAUSES_H_
#define TERCET_CLIENT_CLI_VERIFY_CAUSES_H_

#include <set>
#include <string>
#include <string_view>

#include "client/cli/verify/trial.h"

namespace tercet::cli {

// See tercet.v1.ReferenceFunction.
using Uses = std::set<std::string, std::less<>>;

// A guess from the values and from what the function uses. Empty if there is none.
std::string_view LikelyCause(const Trial& trial, const Uses& uses);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_CAUSES_H_
