// Finds what only several modules together tell: where each name leads, and what is public.

#ifndef TERCET_ENGINE_PACKAGE_LINKER_H_
#define TERCET_ENGINE_PACKAGE_LINKER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "engine/package/module.h"

namespace tercet::package {

// Star imports can multiply the work, so it has a limit. A unit is about one byte looked at.
inline constexpr uint64_t kMaxLinkWork = uint64_t{1} << 32;

// Add each file, call Step until done(), then take the modules. For one thread at a time.
class Linker {
 public:
  // Is told of the bytes that linking is about to add to the modules. An error ends the linking.
  using Reserve = std::function<absl::Status(size_t bytes)>;

  explicit Linker(Reserve reserve, uint64_t max_work = kMaxLinkWork)
      : reserve_(std::move(reserve)), max_work_(max_work) {}

  // `file` is the caller's number for it, and `import_path` names its module.
  void Add(int file, const std::string& path, std::string_view import_path, python::ModuleApi api);

  // Names a compiled module, which has no source.
  void AddNative(std::string name) { native_modules_.insert(std::move(name)); }

  // Does one pass's work on one module, so that the caller can pause in between.
  absl::Status Step();
  bool done() const { return steps_done_ == kPasses * entries_.size(); }

  // In order of name.
  std::vector<Module> TakeModules();

 private:
  static constexpr size_t kPasses = 3;

  struct Entry : Module {
    python::ModuleApi stub;
    int index = 0;
    int copies[2] = {1, 1};  // The highest "#N" so far of sources with this name, and of stubs.
    bool expanded = false;   // Set when Expand begins, which ends a cycle of star imports.
    absl::flat_hash_map<std::string, int> names;  // Indexes of its top-level definitions.
    absl::flat_hash_set<std::string> exported;    // `exports`, to look up.
  };
  struct Target {
    std::string path;
    int module = -1;
    int definition = -1;
  };

  // Counts against the limits. After it returns false, the caller must stop.
  bool Charge(uint64_t work, size_t bytes = 0);
  Entry* Find(std::string_view name);
  static void IndexNames(Entry& module);

  // Null if there is no such module, or if `depth` modules are already waiting for it.
  const Entry* Expanded(std::string_view name, int depth);
  void Expand(Entry& module, int depth);
  void ExpandStars(Entry& module, int depth);
  std::vector<std::string> NamesOfStar(const Entry& from);
  void RunExportSteps(Entry& module, int depth);
  // The module whose `__all__` the step adds, or "" if that cannot be told.
  std::string ExportSource(const Entry& module, const python::ExportStep& step);

  Target Resolve(std::string path);
  void LinkDefinitions(Entry& module);
  void LinkBases(Entry& module);
  Origin OriginOf(const std::string& name);
  void ListDependencies(Entry& module);

  const Reserve reserve_;
  const uint64_t max_work_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::map<std::string, Entry, std::less<>>::iterator next_;
  absl::flat_hash_set<std::string> native_modules_;
  size_t steps_done_ = 0;
  uint64_t work_ = 0;
  absl::Status status_;
};

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_LINKER_H_
