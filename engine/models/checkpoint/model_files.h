// A model's files, wherever they are kept.

#ifndef TERCET_ENGINE_MODELS_CHECKPOINT_MODEL_FILES_H_
#define TERCET_ENGINE_MODELS_CHECKPOINT_MODEL_FILES_H_

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/json.h"

namespace tercet {

// A parsed file, with its text.
class JsonFile {
 public:
  static absl::StatusOr<JsonFile> Parse(std::string text);

  const Json& root() const { return document_.root(); }
  const Json& operator[](std::string_view key) const { return root()[key]; }

 private:
  std::unique_ptr<std::string> text_;
  JsonDocument document_;
};

class ModelFiles {
 public:
  virtual ~ModelFiles() = default;

  // The local path of a file, fetched if need be; nothing if the model has no such file.
  absl::StatusOr<std::optional<std::string>> Find(const std::string& name);
  absl::StatusOr<std::string> Require(const std::string& name);
  // Reads a JSON file; an absent one reads as `null`. The root must have the type `root`, and each
  // of `fields` must be null or have its type. kFloat accepts any number.
  using Fields = std::initializer_list<std::pair<const char*, JsonType>>;
  absl::StatusOr<JsonFile> ReadJson(const std::string& name, Fields fields = {},
                                    JsonType root = JsonType::kObject);

  // Fails if it is unknown whether the model has the file, as when offline.
  virtual absl::Status CheckKnown(const std::string& /*name*/) { return absl::OkStatus(); }

  // The hub's commit, or a Fingerprint of the files that have been found.
  virtual std::string revision() const { return ""; }

 private:
  virtual absl::StatusOr<std::optional<std::string>> Locate(const std::string& name) = 0;
  // Why a file that is needed is not there.
  virtual absl::Status Missing(const std::string& name) const;
};

std::unique_ptr<ModelFiles> FolderFiles(const std::string& folder);

// A hash of the files' contents, in any order. Collections store it, so it must never change.
std::string Fingerprint(std::span<const std::string> paths);

// Whether `name` is a relative path that stays inside its folder.
bool IsSafeName(std::string_view name);

}  // namespace tercet

#endif  // TERCET_ENGINE_MODELS_CHECKPOINT_MODEL_FILES_H_
