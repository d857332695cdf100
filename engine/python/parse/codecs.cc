#include "engine/python/parse/codecs.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet::python {
namespace {

struct SingleByteCodec {
  std::string_view name;
  const char32_t* characters;  // 256 of them.
};
struct CodecName {
  std::string_view name;
  std::string_view value;
};
constexpr char32_t kNoCharacter = 0xFFFE;

#include "engine/python/tables/codecs.inc"

// Python's name and the C library's.
constexpr CodecName kMultiByteCodecs[] = {
    {"big5", "BIG5"},
    {"big5hkscs", "BIG5-HKSCS"},
    {"cp932", "CP932"},
    {"cp949", "CP949"},
    {"cp950", "CP950"},
    {"euc_jis_2004", "EUC-JISX0213"},
    {"euc_jisx0213", "EUC-JISX0213"},
    {"euc_jp", "EUC-JP"},
    {"euc_kr", "EUC-KR"},
    {"gb18030", "GB18030"},
    {"gb2312", "EUC-CN"},
    {"gbk", "GBK"},
    {"iso2022_jp", "ISO-2022-JP"},
    {"iso2022_jp_1", "ISO-2022-JP-2"},
    {"iso2022_jp_2", "ISO-2022-JP-2"},
    {"iso2022_jp_3", "ISO-2022-JP-3"},
    {"iso2022_jp_2004", "ISO-2022-JP-3"},
    {"iso2022_kr", "ISO-2022-KR"},
    {"johab", "JOHAB"},
    {"shift_jis", "SJIS"},
    {"shift_jis_2004", "SHIFT_JISX0213"},
    {"shift_jisx0213", "SHIFT_JISX0213"},
    {"utf_7", "UTF-7"},
    {"utf_8", "UTF-8"},
    {"utf_8_sig", "UTF-8"},
};

template <typename Table>
auto Find(const Table& table, std::string_view name) -> decltype(&table[0]) {
  const auto* found =
      std::ranges::find_if(table, [&](const auto& row) { return row.name == name; });
  return found == std::end(table) ? nullptr : found;
}

// The name of the module in Python's `encodings` package.
std::string ModuleName(std::string_view encoding) {
  std::string name;
  bool gap = false;
  for (const char c : encoding) {
    const bool keep = absl::ascii_isalnum(c) || c == '.';
    if (keep && gap && !name.empty()) name.push_back('_');
    if (keep) name.push_back(absl::ascii_tolower(c));
    gap = !keep;
  }
  const CodecName* alias = Find(kCodecAliases, name);
  if (alias == nullptr) alias = Find(kCodecAliases, absl::StrReplaceAll(name, {{".", "_"}}));
  return alias == nullptr ? name : std::string(alias->value);
}

absl::Status BadByte(std::string_view bytes, size_t offset, std::string_view encoding) {
  return Invalid(absl::StrFormat("byte 0x%02x", static_cast<uint8_t>(bytes[offset])), " on line ",
                 std::ranges::count(bytes.substr(0, offset), '\n') + 1, " is not valid ", encoding);
}

absl::StatusOr<std::string> Convert(std::string_view bytes, std::string_view from,
                                    std::string_view encoding) {
  iconv_t converter = iconv_open("UTF-8", std::string(from).c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return Invalid("the server's C library has no converter for ", encoding);
  }
  std::string out(4 * bytes.size() + 16, '\0');  // No input byte gives more than four.
  char* in_next = const_cast<char*>(bytes.data());
  char* out_next = out.data();
  size_t in_left = bytes.size();
  size_t out_left = out.size();
  iconv(converter, &in_next, &in_left, &out_next, &out_left);
  iconv_close(converter);
  if (in_left > 0) return BadByte(bytes, bytes.size() - in_left, encoding);
  out.resize(out.size() - out_left);
  // The C library reads two ASCII bytes as currency signs and an overline; Python does not.
  if (from == "SJIS") absl::StrReplaceAll({{"\u00A5", "\\"}, {"\u203E", "~"}}, &out);
  if (from == "JOHAB") absl::StrReplaceAll({{"\u20A9", "\\"}}, &out);
  return out;
}

}  // namespace

absl::StatusOr<std::string> DecodeBytes(std::string_view bytes, std::string_view encoding) {
  const std::string name = ModuleName(encoding);
  if (const CodecName* codec = Find(kMultiByteCodecs, name))
    return Convert(bytes, codec->value, encoding);
  const SingleByteCodec* codec = Find(kSingleByteCodecs, name);
  if (codec == nullptr) return Invalid("unknown or unsupported encoding: ", encoding);
  std::string out;
  out.reserve(bytes.size() + 1);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char32_t code = codec->characters[static_cast<uint8_t>(bytes[i])];
    if (code == kNoCharacter) return BadByte(bytes, i, encoding);
    AppendUtf8(code, out);
  }
  return out;
}

}  // namespace tercet::python
