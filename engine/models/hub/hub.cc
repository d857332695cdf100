#include "engine/models/hub/hub.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/status.h"
#include "engine/models/hub/download.h"
#include "engine/models/hub/http.h"

namespace tercet {
namespace {

namespace fs = std::filesystem;

bool IsHex(const std::string& text, size_t length) {
  return text.size() == length && std::ranges::all_of(text, absl::ascii_isxdigit);
}

bool Exists(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

std::string ReadWord(const fs::path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

absl::Status MakeParent(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (!error) return absl::OkStatus();
  return absl::FailedPreconditionError(Cat("cannot create ", path.parent_path().string(), ": ",
                                           error.message(), "; set HF_HOME to a writable folder"));
}

// Writes a cache entry that only saves a later request, so a read-only cache is no error.
void WriteNote(const fs::path& path, const std::string& text) {
  if (MakeParent(path).ok()) std::ofstream(path) << text;
}

class Hub : public ModelFiles {
 public:
  Hub(HubOptions options, std::string id, std::string revision)
      : options_(std::move(options)),
        id_(std::move(id)),
        revision_(std::move(revision)),
        root_(fs::path(options_.cache) / Cat("models--", absl::StrReplaceAll(id_, {{"/", "--"}}))) {
    if (IsHex(revision_, 40)) commit_ = revision_;
    if (options_.offline) GoOffline(absl::UnavailableError("HF_HUB_OFFLINE is set"));
  }

  std::string revision() const override { return commit_; }

  // Another client may have cached only the files that it needed.
  absl::Status CheckKnown(const std::string& name) override {
    RETURN_IF_ERROR(Find(name).status());
    if (doubtful_.contains(name) && ExplainsAbsences()) {
      return absl::UnavailableError(Cat(options_.endpoint, " answered HTTP 404 for ", name,
                                        " without saying that this name and revision lack it; try "
                                        "again, or download the model and give its folder"));
    }
    return offline_.ok() || IsKnown(name) ? absl::OkStatus() : Missing(name);
  }

 private:
  // Some mirrors never do. From a hub that does, a bare 404 is some proxy's.
  bool ExplainsAbsences() const {
    const absl::StatusOr<HttpReply> reply = HttpFetch(Url("no-such-file"), options_.token, nullptr);
    return !reply.ok() || reply->headers.contains("x-error-code");
  }

  bool IsKnown(const std::string& name) const {
    if (commit_.empty()) return false;
    // No loader asks for that file, so only a download of the whole repository has it.
    // It may have been interrupted, though, and a model that has a pooling has a list of modules.
    const bool is_whole = !offline_.ok() && Exists(Snapshot(".gitattributes")) &&
                          (Exists(Snapshot("modules.json")) || !Exists(Snapshot("1_Pooling")));
    // A wrong note, such as a proxy's, is mended whenever the hub is asked anyway.
    const bool trusts_notes = !offline_.ok() || commit_ == revision_;
    return Exists(Snapshot(name)) || is_whole || not_found_.contains(name) ||
           (trusts_notes && Exists(Absent(name)));
  }

  absl::StatusOr<std::optional<std::string>> Locate(const std::string& name) override {
    if (offline_.ok() && !IsKnown(name)) RETURN_IF_ERROR(Ask(name));
    if (commit_.empty() || !Exists(Snapshot(name))) return std::nullopt;
    return Snapshot(name).string();
  }

  absl::Status Missing(const std::string& name) const override {
    if (offline_.ok())
      return absl::NotFoundError(Cat("the hub has no ", name, " for this name and revision"));
    // A model that was pulled by commit has no branch recorded in the cache.
    std::string hint;
    std::error_code error;
    const fs::directory_iterator cached(root_ / "snapshots", error);
    if (commit_.empty() && cached != fs::directory_iterator())
      hint = Cat("; it does have ", id_, "@", cached->path().filename().string());
    return {offline_.code(), Cat(name, " is not in the cache at ", options_.cache, ", and ",
                                 offline_.message(), hint)};
  }

  void GoOffline(absl::Status why) {
    offline_ = std::move(why);
    if (const std::string cached = ReadWord(root_ / "refs" / revision_);
        commit_.empty() && IsHex(cached, 40))
      commit_ = cached;
  }

  // Brings the file, or the fact of its absence, into the cache.
  absl::Status Ask(const std::string& name) {
    absl::StatusOr<HttpReply> reply = HttpFetch(Url(name), options_.token, nullptr);
    // A mirror may never say why, but a stray 404 would go unnoticed and change the vectors.
    if (reply.ok() && reply->status == 404 && !reply->headers.contains("x-error-code"))
      reply = HttpFetch(Url(name), options_.token, nullptr);
    if (!reply.ok() || (reply->status != 200 && reply->status != 404)) {
      GoOffline(reply.ok() ? Refusal(reply->status) : reply.status());
      return absl::OkStatus();
    }
    auto& headers = reply->headers;
    if (commit_.empty() && IsHex(headers["x-repo-commit"], 40)) {
      commit_ = headers["x-repo-commit"];
      if (ReadWord(root_ / "refs" / revision_) != commit_)
        WriteNote(root_ / "refs" / revision_, commit_);
    }
    if (reply->status == 404) {
      not_found_.insert(name);
      // A mirror may drop the code, but no proxy's own 404 names the commit that lacks the file.
      const std::string& code = headers["x-error-code"];
      if (code == "EntryNotFound" || (code.empty() && IsHex(headers["x-repo-commit"], 40)))
        absent_.push_back(name);
      if (code.empty() && !IsHex(headers["x-repo-commit"], 40)) doubtful_.insert(name);
      NoteAbsences();
      return absl::OkStatus();
    }
    const std::string etag =
        absl::StrReplaceAll(headers[headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"],
                            {{"W/", ""}, {"\"", ""}});
    if (commit_.empty() || !IsSafeName(etag) || etag.find('/') != std::string::npos) {
      return absl::UnavailableError(
          Cat(options_.endpoint, " does not answer like the hub: no commit or ETag for ", name));
    }
    if (!Exists(Snapshot(name))) RETURN_IF_ERROR(Store(name, etag));
    std::error_code error;
    fs::remove(Absent(name), error);
    NoteAbsences();
    return absl::OkStatus();
  }

  // Records absent files, but only once the revision is known to exist. Otherwise a typo would be
  // cached.
  void NoteAbsences() {
    if (commit_.empty() || !Exists(root_ / "snapshots" / commit_)) return;
    for (const std::string& name : std::exchange(absent_, {})) WriteNote(Absent(name), "");
  }

  absl::Status Store(const std::string& name, const std::string& etag) {
    const fs::path blob = root_ / "blobs" / etag;
    const fs::path lock_path = root_.parent_path() / ".locks" / root_.filename() / (etag + ".lock");
    const fs::path link = Snapshot(name);
    for (const fs::path& path : {blob, lock_path, link}) RETURN_IF_ERROR(MakeParent(path));
    ASSIGN_OR_RETURN(const File lock, File::Open(lock_path, O_RDWR | O_CREAT));
    flock(lock.descriptor(), LOCK_EX);
    // A large file's ETag is its SHA-256.
    if (!Exists(blob))
      RETURN_IF_ERROR(Fetch({Url(name), options_.token, name, blob, IsHex(etag, 64) ? etag : ""}));
    if (Exists(link)) return absl::OkStatus();
    std::error_code error;
    fs::remove(link, error);  // It may dangle.
    fs::create_symlink(blob.lexically_relative(link.parent_path()), link, error);
    return error ? absl::FailedPreconditionError(
                       Cat("cannot link ", link.string(), ": ", error.message()))
                 : absl::OkStatus();
  }

  absl::Status Refusal(int status) const {
    const std::string answer = Cat(options_.endpoint, " answered HTTP ", status);
    if (status != 401 && status != 403) return absl::UnavailableError(answer);
    return absl::PermissionDeniedError(
        Cat(answer, "; check the name, and set HF_TOKEN if the model is private or gated"));
  }

  std::string Url(const std::string& name) const {
    const std::string at =
        commit_.empty() ? absl::StrReplaceAll(revision_, {{"/", "%2F"}}) : commit_;
    return Cat(options_.endpoint, "/", id_, "/resolve/", at, "/", name);
  }
  fs::path Snapshot(const std::string& name) const { return root_ / "snapshots" / commit_ / name; }
  fs::path Absent(const std::string& name) const { return root_ / ".no_exist" / commit_ / name; }

  const HubOptions options_;
  const std::string id_;
  const std::string revision_;
  const fs::path root_;
  std::string commit_;
  std::set<std::string> not_found_;
  std::set<std::string> doubtful_;   // Those of them whose 404 may be a proxy's.
  std::vector<std::string> absent_;  // Absent files not yet recorded in the cache.
  absl::Status offline_;             // Why the hub is not being asked.
};

std::string EnvOr(const char* name, const std::string& otherwise) {
  const std::string value = GetEnv(name);
  return value.empty() ? otherwise : value;
}

// No shell expands a variable that a pod's or a service's file sets.
std::string WithHome(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? GetEnv("HOME") + path.substr(1) : path;
}

}  // namespace

HubOptions HubOptions::FromEnvironment() {
  const std::string home =
      WithHome(EnvOr("HF_HOME", EnvOr("XDG_CACHE_HOME", "~/.cache") + "/huggingface"));
  const std::string cache = EnvOr("HF_HUB_CACHE", EnvOr("HUGGINGFACE_HUB_CACHE", home + "/hub"));
  const std::string token = EnvOr(
      "HF_TOKEN",
      EnvOr("HUGGING_FACE_HUB_TOKEN", ReadWord(WithHome(EnvOr("HF_TOKEN_PATH", home + "/token")))));
  const std::string offline =
      absl::AsciiStrToLower(EnvOr("HF_HUB_OFFLINE", GetEnv("TRANSFORMERS_OFFLINE")));
  std::string endpoint = EnvOr("HF_ENDPOINT", "https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return {endpoint, WithHome(cache), std::string(absl::StripAsciiWhitespace(token)),
          offline == "1" || offline == "true" || offline == "yes" || offline == "on"};
}

absl::StatusOr<std::unique_ptr<ModelFiles>> HubFiles(const HubOptions& options,
                                                     const std::string& id,
                                                     const std::string& revision) {
  if (!IsSafeName(id) || std::ranges::count(id, '/') > 1 || !IsSafeName(revision)) {
    return absl::NotFoundError(
        "this is neither a folder nor a hub name such as OWNER/MODEL@REVISION");
  }
  return std::make_unique<Hub>(options, id, revision);
}

}  // namespace tercet
