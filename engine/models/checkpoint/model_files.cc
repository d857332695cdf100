#include "engine/models/checkpoint/model_files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/status.h"

namespace tercet {
namespace {

class Folder : public ModelFiles {
 public:
  explicit Folder(std::string folder) : folder_(std::move(folder)) {}

  std::string revision() const override { return Fingerprint(found_); }

 private:
  absl::StatusOr<std::optional<std::string>> Locate(const std::string& name) override {
    std::string path = Cat(folder_, "/", name);
    // A broken link or a forbidden folder does not count as absent, so that reading it names the
    // cause.
    std::error_code error;
    if (std::filesystem::symlink_status(path, error).type() ==
        std::filesystem::file_type::not_found)
      return std::nullopt;
    if (std::ranges::count(found_, path) == 0) found_.push_back(path);
    return path;
  }

  std::string folder_;
  std::vector<std::string> found_;
};

}  // namespace

absl::StatusOr<JsonFile> JsonFile::Parse(std::string text) {
  JsonFile file;
  file.text_ = std::make_unique<std::string>(std::move(text));
  ASSIGN_OR_RETURN(file.document_, JsonDocument::Parse(*file.text_));
  return file;
}

absl::StatusOr<std::optional<std::string>> ModelFiles::Find(const std::string& name) {
  if (!IsSafeName(name))
    return Invalid("the model names a file outside its folder, or with odd characters: ", name);
  return Locate(name);
}

absl::StatusOr<std::string> ModelFiles::Require(const std::string& name) {
  ASSIGN_OR_RETURN(std::optional<std::string> path, Find(name));
  if (!path) return Missing(name);
  return *std::move(path);
}

absl::StatusOr<JsonFile> ModelFiles::ReadJson(const std::string& name, Fields fields,
                                              JsonType root) {
  ASSIGN_OR_RETURN(const std::optional<std::string> path, Find(name));
  if (!path) return JsonFile::Parse("null");
  ASSIGN_OR_RETURN(std::string text, ReadFile(*path));
  ASSIGN_OR_RETURN(JsonFile file, Annotate(JsonFile::Parse(std::move(text)), name));
  if (file.root().type() != root) return Invalid(name, " must hold ", TypeName(root));
  for (const auto& [key, type] : fields) {
    const Json& value = file[key];
    if (value.present() && value.type() != type &&
        !(type == JsonType::kFloat && value.is_number())) {
      return Invalid(name, ": ", key, " must be ", TypeName(type), ", not ",
                     TypeName(value.type()));
    }
  }
  return file;
}

absl::Status ModelFiles::Missing(const std::string& name) const {
  return absl::NotFoundError(Cat("the model has no ", name));
}

std::unique_ptr<ModelFiles> FolderFiles(const std::string& folder) {
  return std::make_unique<Folder>(folder);
}

std::string Fingerprint(std::span<const std::string> paths) {
  std::string block(1 << 20, '\0');
  std::vector<uint64_t> hashes;
  for (const std::string& path : paths) {
    std::ifstream file(path, std::ios::binary);
    uint64_t& hash = hashes.emplace_back();
    while (file.read(block.data(), std::ssize(block)).gcount() > 0)
      hash = Hash(std::string_view(block).substr(0, file.gcount()), hash);
  }
  std::ranges::sort(hashes);
  return "files:" +
         HashText(Hash({reinterpret_cast<const char*>(hashes.data()), 8 * hashes.size()}));
}

bool IsSafeName(std::string_view name) {
  for (const absl::string_view part : absl::StrSplit(ToAbsl(name), '/')) {
    const auto plain = [](char c) {
      return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
    };
    if (part.empty() || part == "." || part == ".." || !std::ranges::all_of(part, plain))
      return false;
  }
  return true;
}

}  // namespace tercet
