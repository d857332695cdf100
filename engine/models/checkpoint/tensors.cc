#include "engine/models/checkpoint/tensors.h"

#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <random>
#include <string_view>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/npy.h"
#include "base/safetensors.h"
#include "base/status.h"
#include "kernels/dtype.h"

namespace tercet {
namespace {

std::string ShapeText(const Shape& shape) { return Cat("[", absl::StrJoin(shape, ", "), "]"); }

class StoredTensors : public Tensors {
 public:
  absl::Status Add(const std::string& path) {
    ASSIGN_OR_RETURN(File file, File::Open(path, O_RDONLY));
    std::string start(std::min<uint64_t>(file.size(), 1 << 17), '\0');
    RETURN_IF_ERROR(file.ReadAt(0, start.data(), start.size()));
    files_.push_back(std::move(file));
    if (IsNpy(start)) return Annotate(AddNpy(start), path);
    if (start.starts_with("PK\3\4"))
      return Invalid(
          path, " is a zip archive, such as .npz or PyTorch's; save it as .npy or safetensors");
    if (path.ends_with(".npy")) return Invalid(path, " does not begin like a .npy file");
    return Annotate(AddSafetensors(files_.back()), path);
  }

  absl::Status AddNpy(std::string_view start) {
    ASSIGN_OR_RETURN(const NpyHeader header, ReadNpyHeader(start, files_.back().size()));
    const uint64_t count = (files_.back().size() - header.data_offset) / header.width;
    entries_["array"] = {static_cast<DType>(header.type),
                         header.shape,
                         count,
                         header.data_offset,
                         &files_.back(),
                         header.big_endian,
                         header.fortran_order && header.shape.size() == 2};
    return absl::OkStatus();
  }

  absl::Status AddSafetensors(const File& file) {
    ASSIGN_OR_RETURN(const std::vector<SafetensorsEntry> all, ReadSafetensorsHeader(file));
    for (const SafetensorsEntry& entry : all)
      entries_[entry.name] = {static_cast<DType>(entry.type), entry.shape, entry.count,
                              entry.offset, &file};
    return absl::OkStatus();
  }

  std::vector<std::string> Names() const override {
    std::vector<std::string> names;
    names.reserve(entries_.size());
    for (const auto& entry : entries_) names.push_back(entry.first);
    return names;
  }

  const Shape* ShapeOf(const std::string& name) const override {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : &found->second.shape;
  }

  absl::Status Read(const std::string& name, const Shape& shape, float* out) const override {
    const auto found = entries_.find(name);
    if (found == entries_.end()) return absl::DataLossError(Cat("tensor ", name, " is missing"));
    const Entry& entry = found->second;
    if (entry.shape != shape) {
      return absl::DataLossError(Cat("tensor ", name, " has shape ", ShapeText(entry.shape),
                                     ", but the model's configuration needs ", ShapeText(shape)));
    }
    if (entry.type == DType::kUnknown)
      return absl::UnimplementedError(Cat("tensor ", name, " has an unsupported dtype"));
    constexpr uint64_t kChunk = 1 << 15;
    std::vector<float> apart(entry.by_columns ? kChunk : 0);
    for (uint64_t done = 0; done < entry.count; done += kChunk) {
      const std::span<float> chunk(entry.by_columns ? apart.data() : out + done,
                                   std::min(kChunk, entry.count - done));
      RETURN_IF_ERROR(ReadChunk(entry, done, chunk));
      if (!std::ranges::all_of(chunk, [](float x) { return std::isfinite(x); }))
        return absl::DataLossError(Cat("tensor ", name, " holds NaN or infinity"));
      for (uint64_t i = done; entry.by_columns && i < done + chunk.size(); ++i)
        out[i % shape[0] * shape[1] + i / shape[0]] = chunk[i - done];
    }
    return absl::OkStatus();
  }

 private:
  struct Entry {
    DType type = DType::kUnknown;
    Shape shape;
    uint64_t count = 1;
    uint64_t offset = 0;
    const File* file = nullptr;
    bool big_endian = false;
    bool by_columns = false;
  };

  static absl::Status ReadChunk(const Entry& entry, uint64_t first, std::span<float> out) {
    const size_t size = SizeOf(entry.type);
    const uint64_t offset = entry.offset + first * size;
    if (entry.type == DType::kFloat32 && !entry.big_endian)
      return entry.file->ReadAt(offset, out.data(), out.size_bytes());
    std::vector<std::byte> raw(out.size() * size);
    RETURN_IF_ERROR(entry.file->ReadAt(offset, raw.data(), raw.size()));
    for (size_t i = 0; i < out.size(); ++i) {
      if (entry.big_endian) std::reverse(&raw[i * size], &raw[i * size] + size);
      out[i] = static_cast<float>(LoadScalar(raw.data(), entry.type, i).value);
    }
    return absl::OkStatus();
  }

  std::deque<File> files_;
  std::map<std::string, Entry> entries_;
};

class Mock : public Tensors {
 public:
  std::vector<std::string> Names() const override { return {}; }
  const Shape* ShapeOf(const std::string& /*name*/) const override { return nullptr; }

  absl::Status Read(const std::string& name, const Shape& shape, float* out) const override {
    std::seed_seq seed(name.begin(), name.end());
    std::minstd_rand random(seed);
    const float centre = name.ends_with("LayerNorm.weight") ? 1 : 0;
    int64_t count = 1;
    for (const int64_t size : shape) count *= size;
    std::generate_n(out, count, [&] {
      return centre + (static_cast<float>(random()) * 0x1p-31F - 0.5F) * 0.1F;
    });
    return absl::OkStatus();
  }
};

}  // namespace

absl::StatusOr<std::unique_ptr<Tensors>> OpenTensors(const std::vector<std::string>& paths) {
  auto tensors = std::make_unique<StoredTensors>();
  for (const std::string& path : paths) RETURN_IF_ERROR(tensors->Add(path));
  return tensors;
}

std::unique_ptr<Tensors> MockTensors() { return std::make_unique<Mock>(); }

}  // namespace tercet
