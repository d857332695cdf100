#include "client/lib/compare/byte_source.h"

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <utility>

#include "base/status.h"

namespace tercet::compare {
namespace {

constexpr size_t kCopyBytes = 1 << 16;
// The limit on an archive's compressed members, once unpacked. It bounds the time, and the room in
// TMPDIR, that a small file can ask for.
constexpr uint64_t kMaxUnpackedBytes = uint64_t{64} << 30;

// `next` fills its argument, and gives how much it has; 0 at the end.
absl::StatusOr<std::shared_ptr<File>> Spill(
    const std::function<absl::StatusOr<size_t>(std::string&)>& next) {
  std::string path = Cat(GetEnv("TMPDIR").empty() ? "/tmp" : GetEnv("TMPDIR"), "/tercet-XXXXXX");
  const int made = mkstemp(path.data());
  if (made < 0) return FileError("write", path);
  absl::StatusOr<File> file = File::Open(path, O_RDWR);
  unlink(path.c_str());
  close(made);
  RETURN_IF_ERROR(file.status());
  for (std::string buffer(kCopyBytes, '\0');;) {
    ASSIGN_OR_RETURN(const size_t count, next(buffer));
    if (count == 0) return std::make_shared<File>(*std::move(file));
    RETURN_IF_ERROR(file->Write(std::string_view(buffer).substr(0, count)));
  }
}

class FileSource : public ByteSource {
 public:
  explicit FileSource(std::shared_ptr<File> file) : file_(std::move(file)) {}

  uint64_t size() const override { return file_->size(); }
  absl::Status ReadAt(uint64_t offset, char* out, size_t bytes) override {
    return file_->ReadAt(offset, out, bytes);
  }

 private:
  const std::shared_ptr<File> file_;
};

class MemberSource : public ByteSource {
 public:
  MemberSource(std::shared_ptr<zip_t> archive, uint64_t index, uint64_t size)
      : archive_(std::move(archive)), index_(index), size_(size) {}

  uint64_t size() const override { return size_; }

  absl::Status ReadAt(uint64_t offset, char* out, size_t bytes) override {
    if (copy_ != nullptr) return copy_->ReadAt(offset, out, bytes);
    if (member_ == nullptr || offset < position_) {
      member_.reset(zip_fopen_index(archive_.get(), index_, 0));
      if (member_ == nullptr) return Damaged(zip_strerror(archive_.get()));
      position_ = 0;
    }
    for (char skipped[512]; position_ < offset;)
      RETURN_IF_ERROR(Read(skipped, std::min(sizeof(skipped), offset - position_)));
    RETURN_IF_ERROR(Read(out, bytes));
    // The checksum is tested when a read meets the end.
    if (char more = 0; position_ == size_ && zip_fread(member_.get(), &more, 1) != 0)
      return Damaged(zip_file_strerror(member_.get()));
    return absl::OkStatus();
  }

  absl::Status AllowSeeking() override {
    uint64_t done = 0;
    ASSIGN_OR_RETURN(
        copy_, Spill([&](std::string& buffer) -> absl::StatusOr<size_t> {
          const size_t count = std::min(buffer.size(), size_ - done);
          RETURN_IF_ERROR(ReadAt(std::exchange(done, done + count), buffer.data(), count));
          return count;
        }));
    return absl::OkStatus();
  }

  void Rest() override {
    member_.reset();
    copy_.reset();
  }

 private:
  static absl::Status Damaged(const char* why) {
    return absl::DataLossError(Cat("the archive cannot be read: ", why));
  }

  absl::Status Read(char* out, size_t bytes) {
    position_ += bytes;
    const int64_t count = bytes == 0 ? 0 : zip_fread(member_.get(), out, bytes);
    return std::cmp_equal(count, bytes)
               ? absl::OkStatus()
               : Damaged(count < 0 ? zip_file_strerror(member_.get()) : "a member is cut short");
  }

  const std::shared_ptr<zip_t> archive_;
  const uint64_t index_;
  const uint64_t size_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member_{nullptr, zip_fclose};
  uint64_t position_ = 0;
  std::shared_ptr<File> copy_;
};

}  // namespace

absl::StatusOr<std::string> ByteSource::Start(size_t most) {
  std::string bytes(std::min<uint64_t>(most, size()), '\0');
  RETURN_IF_ERROR(ReadAt(0, bytes.data(), bytes.size()));
  return bytes;
}

absl::StatusOr<std::shared_ptr<File>> OpenSeekable(const std::string& path) {
  ASSIGN_OR_RETURN(File file, File::Open(path == "-" ? "/dev/stdin" : path, O_RDONLY));
  if (file.size() > 0) return std::make_shared<File>(std::move(file));
  return Spill([&](std::string& buffer) -> absl::StatusOr<size_t> {
    const ssize_t count = read(file.descriptor(), buffer.data(), buffer.size());
    if (count < 0) return FileError("read", path);
    return count;
  });
}

std::shared_ptr<ByteSource> WholeFile(std::shared_ptr<File> file) {
  return std::make_shared<FileSource>(std::move(file));
}

absl::StatusOr<std::vector<ZipMember>> OpenZip(const File& file) {
  const int descriptor = dup(file.descriptor());
  int code = 0;
  zip_t* const opened = zip_fdopen(descriptor, 0, &code);
  if (opened == nullptr) {
    close(descriptor);
    return absl::DataLossError("the zip archive is damaged or cut short");
  }
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  std::vector<ZipMember> members;
  uint64_t room = kMaxUnpackedBytes;
  for (int64_t i = 0; i < zip_get_num_entries(opened, 0); ++i) {
    zip_stat_t about;
    if (zip_stat_index(opened, i, 0, &about) != 0 || about.name == nullptr)
      return absl::DataLossError("the zip archive's directory is damaged");
    const uint64_t unpacked = about.comp_method == ZIP_CM_STORE ? 0 : about.size;
    if (unpacked > room)
      return Invalid("it would unpack to over the limit of ", kMaxUnpackedBytes,
                     " bytes; save it without compression");
    room -= unpacked;
    members.push_back({about.name, std::make_shared<MemberSource>(archive, i, about.size)});
  }
  return members;
}

}  // namespace tercet::compare
