// One spelling for expressions that mean the same.

#ifndef TERCET_ENGINE_PACKAGE_CHANGES_SPELLING_H_
#define TERCET_ENGINE_PACKAGE_CHANGES_SPELLING_H_

#include <string>
#include <string_view>

namespace tercet::package {

// With no spaces, trailing commas or choice of quotes, outside its strings.
std::string PlainSpelling(std::string_view expression);

// `Optional[typing.List["a.B"]]` and `None | list[B]` give the same.
std::string TypeSpelling(std::string_view annotation);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_CHANGES_SPELLING_H_
