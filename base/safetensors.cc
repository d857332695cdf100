#include "base/safetensors.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/status.h"

namespace tercet {
namespace {

absl::Status ReadEntry(const Json& json, uint64_t data_start, uint64_t file_size,
                       SafetensorsEntry& entry) {
  // In the order of tercet.v1.DataType's values.
  constexpr std::string_view kNames[] = {"",    "BOOL", "I8",  "I16", "I32",  "I64", "U8",
                                         "U16", "U32",  "U64", "F16", "BF16", "F32", "F64"};
  constexpr size_t kWidths[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
  entry.dtype = json["dtype"].String();
  entry.type =
      static_cast<int>((std::ranges::find(kNames, entry.dtype) - kNames) % std::ssize(kNames));
  entry.width = kWidths[entry.type];
  if (json["shape"].type() != JsonType::kArray) return absl::DataLossError("it has no shape");
  for (const Json* dimension : json["shape"].Elements()) {
    const int64_t size = entry.shape.emplace_back(dimension->Int().value_or(-1));
    if (size < 0 || __builtin_mul_overflow(entry.count, size, &entry.count))
      return absl::DataLossError("its shape is invalid");
  }
  const std::vector<const Json*> range = json["data_offsets"].Elements();
  const int64_t begin = range.size() == 2 ? range[0]->Int().value_or(-1) : -1;
  const int64_t end = range.size() == 2 ? range[1]->Int().value_or(-1) : -1;
  if (begin < 0 || end < begin) return absl::DataLossError("its data_offsets are invalid");
  if (data_start + end > file_size)
    return absl::DataLossError("its data runs past the end of the file, which is cut short");
  const auto bytes = static_cast<uint64_t>(end - begin);
  if (entry.type != 0 && (entry.count > bytes || entry.count * entry.width != bytes))
    return absl::DataLossError(Cat("it has ", bytes, " bytes, which does not fit its shape [",
                                   absl::StrJoin(entry.shape, ", "), "]"));
  entry.bytes = bytes;
  entry.offset = data_start + begin;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<SafetensorsEntry>> ReadSafetensorsHeader(const File& file) {
  const uint64_t size = file.size();
  uint64_t length = 0;
  if (size < sizeof(length)) return absl::DataLossError("the file is too short to be safetensors");
  RETURN_IF_ERROR(file.ReadAt(0, &length, sizeof(length)));
  if (std::string_view(reinterpret_cast<char*>(&length), sizeof(length)) == "version ")
    return absl::DataLossError(
        "the file is a Git LFS pointer, not the weights; run `git lfs pull`");
  if (length > std::min<uint64_t>(size - 8, 100'000'000))
    return absl::DataLossError(Cat("the header claims ", length, " bytes of the file's ", size,
                                   ": it is damaged, or not safetensors"));
  std::string text(length, '\0');
  RETURN_IF_ERROR(file.ReadAt(8, text.data(), length));
  ASSIGN_OR_RETURN(const JsonDocument header,
                   Annotate(JsonDocument::Parse(text), "the header is damaged"));
  std::vector<SafetensorsEntry> entries;
  for (const auto& [name, value] : header.root().Members()) {
    if (name == "__metadata__") continue;
    RETURN_IF_ERROR(
        Annotate(ReadEntry(*value, 8 + length, size, entries.emplace_back(SafetensorsEntry{name})),
                 Cat("tensor ", name)));
  }
  return entries;
}

}  // namespace tercet
