#include "client/lib/compare/arrays.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/safetensors.h"
#include "base/status.h"

namespace tercet::compare {
namespace {

constexpr size_t kMaxHeaderBytes = 1 << 14;

constexpr int kUint8 = 6;  // As in tercet.v1.DataType.

absl::StatusOr<StoredArray> ReadOne(std::string name, std::shared_ptr<ByteSource> bytes) {
  ASSIGN_OR_RETURN(const std::string start, bytes->Start(kMaxHeaderBytes));
  bytes->Rest();
  if (!IsNpy(start)) return Invalid("it does not begin like a .npy file");
  absl::StatusOr<NpyHeader> layout = ReadNpyHeader(start, bytes->size());
  if (layout.ok()) return StoredArray{std::move(name), *std::move(layout), std::move(bytes)};
  const bool is_pickle = absl::StrContains(start.substr(0, start.find('\n', 12)), "'|O'");
  if (name.empty() || is_pickle) return layout.status();
  NpyHeader raw = {kUint8, 1, false, false, {static_cast<int64_t>(bytes->size())}, 0};
  return StoredArray{std::move(name), std::move(raw), std::move(bytes), layout.status()};
}

}  // namespace

absl::Status PickleRefusal() {
  return Invalid(
      "it is a pickle, which cannot be read without running it; save the data as .npy, .npz, "
      "safetensors or JSON");
}

absl::StatusOr<std::vector<StoredArray>> ReadNpy(std::shared_ptr<File> file) {
  ASSIGN_OR_RETURN(StoredArray array, ReadOne("", WholeFile(std::move(file))));
  return std::vector{std::move(array)};
}

absl::StatusOr<std::vector<StoredArray>> ReadNpz(const File& file) {
  ASSIGN_OR_RETURN(std::vector<ZipMember> members, OpenZip(file));
  std::vector<StoredArray> arrays;
  for (const ZipMember& member : members) {
    if (member.name.ends_with(".pkl")) return PickleRefusal();
    if (member.name.starts_with("xl/"))
      return Invalid("it is an Excel workbook; save the sheet as CSV");
  }
  for (auto& [name, bytes] : members) {
    if (name.ends_with('/')) continue;
    ASSIGN_OR_RETURN(
        arrays.emplace_back(),
        Annotate(ReadOne(name.substr(0, name.size() - (name.ends_with(".npy") ? 4 : 0)),
                         std::move(bytes)),
                 Cat("member ", name)));
  }
  return arrays;
}

absl::StatusOr<std::vector<StoredArray>> ReadSafetensors(const std::shared_ptr<File>& file) {
  ASSIGN_OR_RETURN(const std::vector<SafetensorsEntry> entries, ReadSafetensorsHeader(*file));
  std::vector<StoredArray> arrays;
  for (const SafetensorsEntry& entry : entries) {
    StoredArray& array = arrays.emplace_back(
        entry.name, NpyHeader{entry.type, entry.width, false, false, entry.shape, entry.offset},
        WholeFile(file));
    if (entry.type != 0) continue;
    array.layout = {kUint8, 1, false, false, {static_cast<int64_t>(entry.bytes)}, entry.offset};
    array.unreadable = Invalid("the dtype ", entry.dtype, " is not supported; convert this [",
                               absl::StrJoin(entry.shape, ", "), "] tensor to float32");
  }
  return arrays;
}

}  // namespace tercet::compare
