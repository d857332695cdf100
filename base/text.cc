#include "base/text.h"

#include <iconv.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "base/utf8.h"

namespace tercet {
namespace {

// Enough for the marks of UTF-8 and UTF-16. A fourth byte would let plain ASCII pass for UTF-7's.
constexpr size_t kMarkBytes = 3;

// Where the conversion fails, the text ends in a NUL.
std::string ConvertToUtf8(std::string bytes, size_t start, const char* encoding) {
  std::string text(bytes.size() / 2 * 3 + 2, '\0');  // Two bytes of UTF-16 become at most three.
  char* in = bytes.data() + start;
  char* out = text.data();
  size_t unread = bytes.size() - start;
  size_t room = text.size() - 1;
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &unread, &out, &room);
    iconv_close(converter);
  }
  text.resize(out - text.data() + (unread > 0 ? 1 : 0));
  return text;
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string bytes, std::string_view name) {
  int32_t mark_size = 0;
  UErrorCode error = U_ZERO_ERROR;
  if (const char* encoding = ucnv_detectUnicodeSignature(
          bytes.data(), static_cast<int32_t>(std::min(bytes.size(), kMarkBytes)), &mark_size,
          &error))
    bytes = ConvertToUtf8(std::move(bytes), mark_size, encoding);
  const size_t bad = std::min(FindInvalidUtf8(bytes), bytes.find('\0'));
  if (bad == std::string::npos) return bytes;
  return Invalid(name, ":", std::ranges::count(std::string_view(bytes).substr(0, bad), '\n') + 1,
                 ": this is not UTF-8 text; save the file as UTF-8");
}

}  // namespace tercet
