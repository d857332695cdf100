#include "engine/inputs/shrinker.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/checkpoint.h"
#include "engine/inputs/simpler_values.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

// Each change is made to the arguments in place, written out, and undone.
class Shrinker {
 public:
  Shrinker(Value arguments, int64_t first, size_t count)
      : root_(std::move(arguments)), complexity_(root_), first_(first), count_(count) {}

  Candidates Run() && {
    for (size_t i = 0; i < root_.items.size(); ++i) Replace(root_.items[i], *root_.type->items[i]);
    for (Value& argument : root_.items) Shorten(argument);
    ShortenTogether();
    ChangeAllInts();
    for (Value& argument : root_.items) Simplify(argument);
    return std::move(out_);
  }

 private:
  // Bounds a call's time, even when few of the changes that it tries are proposed.
  static constexpr size_t kMaxBytes = 128 << 10;

  bool full() const { return out_.next_position > 0; }

  // Proposes the result of applying `change` to `part`, which may be the root. Positions that were
  // not asked for are skipped without calling it.
  template <typename Change>
  void Try(Value& part, const Change& change) {
    Checkpoint();
    if (full() || position_++ < first_) return;
    if (out_.list.size() == count_ || bytes_ > kMaxBytes) {
      out_.next_position = position_ - 1;
      return;
    }
    // The caller holds references into the original, so change a copy and move the original back.
    Value original = std::exchange(part, Value(part));
    change(part);
    std::string json = ToJson(root_);
    part = std::move(original);
    bytes_ += json.size();
    if (!seen_.insert(json).second) return;
    const std::optional<Value> read = FromJson(*root_.type, json);
    if (read && Complexity(*read) < complexity_)
      out_.list.push_back({std::move(json), position_ - 1});
  }

  // Applies `change` to every part at once, since values may fail only while they are equal.
  template <typename Change>
  void TryEverywhere(const Change& change) {
    Try(root_, [&](Value& root) { ForEachPart(root, change); });
  }

  // Tries replacing a value with the simplest value of each alternative, or with a part of itself.
  void Replace(Value& value, const Type& declared, int depth = 0) {
    if (declared.least_size > kMaxValues || depth > 8 || full()) return;
    if (declared.kind == Kind::kUnion) {
      for (const Type* alternative : declared.items) Replace(value, *alternative, depth + 1);
      return;
    }
    Try(value, [&](Value& part) { part = Simplest(declared); });
    if (&declared != value.type) return;
    ForEachPart(std::as_const(value), [&](const Value& inner) {
      if (&inner != &value && inner.type == value.type)
        Try(value, [&](Value& part) { part = inner; });
    });
  }

  static void Erase(Value& value, size_t at, size_t count) {
    count = std::min(count, value.length() - at);
    const auto begin =
        value.items.begin() + static_cast<int64_t>(IsText(value.type->kind) ? 0 : at);
    if (IsText(value.type->kind)) {
      value.text.erase(at, count);
    } else {
      value.items.erase(begin, begin + static_cast<int64_t>(count));
    }
  }

  static bool IsSized(const Value& value) {
    return IsText(value.type->kind) || IsCollection(value.type->kind);
  }

  void Shorten(Value& value) {
    const size_t length = IsSized(value) ? value.length() : 0;
    for (size_t count = length; count > 0 && !full(); count = count > 3 ? count / 2 : count - 1) {
      for (size_t at = 0; at < length; at += count > 2 ? count : 1)
        Try(value, [&](Value& part) { Erase(part, at, count); });
    }
    for (size_t i = 0; i < value.items.size() && !full(); ++i) {
      Replace(value.items[i], *value.type->items[IsCollection(value.type->kind) ? 0 : i]);
      Shorten(value.items[i]);
    }
  }

  // Shortens all parts of one length together, for lengths that must stay equal, or an index or a
  // width that must follow a length.
  void ShortenTogether() {
    std::vector<size_t> lengths;
    ForEachPart(root_, [&](const Value& part) {
      if (IsSized(part) && part.length() > 0) lengths.push_back(part.length());
    });
    std::ranges::sort(lengths);
    lengths.erase(std::unique(lengths.begin(), lengths.end()), lengths.end());
    for (const size_t length : lengths) {
      for (size_t count = (length + 1) / 2; count > 0 && !full(); count /= 2) {
        for (size_t at = 0; at < length; at += count) {
          const auto erase = [&](Value& part) {
            if (IsSized(part) && part.length() == length && &part != &root_) Erase(part, at, count);
          };
          TryEverywhere(erase);
          for (size_t i = 0; i < root_.items.size(); ++i) {
            if (root_.items[i].integer == 0) continue;
            Try(root_, [&](Value& root) {
              ForEachPart(root, erase);
              root.items[i].integer -= sgn(root.items[i].integer) * mpz_class(count);
            });
          }
        }
      }
    }
  }

  // Shrinks all integers together, keeping their ratios or their differences.
  void ChangeAllInts() {
    mpz_class least = 0;
    ForEachPart(root_, [&](const Value& part) {
      if (part.integer != 0 && (least == 0 || abs(part.integer) < abs(least))) least = part.integer;
    });
    if (least == 0) return;
    for (const int64_t divisor :
         {int64_t{1} << 32, int64_t{1} << 8, int64_t{10}, int64_t{3}, int64_t{2}})
      TryEverywhere([&](Value& part) { part.integer /= divisor; });
    for (; least != 0; least /= 2) {
      TryEverywhere([&](Value& part) {
        if (abs(part.integer) >= abs(least)) part.integer -= least;
      });
    }
  }

  template <typename T, typename Options>
  void SimplifyScalar(Value& value, T Value::* field, const Options& options) {
    const T old = value.*field;
    const Kind kind = value.type->kind;
    for (const T& option : options) {
      Try(value, [&](Value& part) { part.*field = option; });
      TryEverywhere([&](Value& part) {
        if (part.type->kind == kind && part.*field == old) part.*field = option;
      });
    }
  }

  void Simplify(Value& value) {
    if (full()) return;
    const Type& type = *value.type;
    if (type.kind == Kind::kInt)
      SimplifyScalar(value, &Value::integer, SimplerInts(value.integer, type.bounds));
    if (type.kind == Kind::kFloat) SimplifyScalar(value, &Value::real, SimplerFloats(value.real));
    for (size_t choice = 0; choice < value.choice; ++choice)
      Try(value, [&](Value& part) { part.choice = choice; });
    for (size_t i = 0; i < value.text.size() && !full(); ++i) {
      const char32_t old = value.text[i];
      for (const char32_t option : SimplerCharacters(old, type)) {
        if (value.text.find(old) == i)
          TryEverywhere([&](Value& part) { std::ranges::replace(part.text, old, option); });
        Try(value, [&](Value& part) { part.text[i] = option; });
      }
    }
    for (size_t i = 1; i < value.text.size(); ++i)
      Try(value, [&](Value& part) { std::swap(part.text[i - 1], part.text[i]); });
    for (Value& item : value.items) Simplify(item);
    for (size_t i = 1; i < value.items.size() && IsCollection(type.kind); ++i)
      Try(value, [&](Value& part) { std::swap(part.items[i - 1], part.items[i]); });
  }

  Value root_;
  const Complexity complexity_;
  const int64_t first_;
  const size_t count_;
  int64_t position_ = 0;
  size_t bytes_ = 0;
  absl::flat_hash_set<std::string> seen_;
  Candidates out_;
};

}  // namespace

Candidates ProposeSimpler(Value arguments, int64_t position, size_t count) {
  return count == 0 ? Candidates() : Shrinker(std::move(arguments), position, count).Run();
}

}  // namespace tercet::inputs
