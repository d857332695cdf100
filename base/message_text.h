// Puts counts and users' text into messages.

#ifndef TERCET_BASE_MESSAGE_TEXT_H_
#define TERCET_BASE_MESSAGE_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tercet {

// "1 file", "2 files". Give `many` if the plural is not `one` with an s.
std::string Count(int64_t count, std::string_view one, std::string_view many = "");

// `text` with every character but printable ASCII escaped as JSON does, so that none is invisible
// or looks like another. It is cut after `most` bytes.
std::string Shown(std::string_view text, size_t most = std::string_view::npos);

// `word` quoted for a POSIX shell, if it needs that.
std::string ShellWord(std::string_view word);

}  // namespace tercet

#endif  // TERCET_BASE_MESSAGE_TEXT_H_
