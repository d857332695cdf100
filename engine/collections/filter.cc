#include "engine/collections/filter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checkpoint.h"
#include "base/hash.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/collections/limits.h"

namespace tercet {

// This limit bounds the time that matching one item takes.
constexpr size_t kMaxFilterBytes = 64 << 10;

absl::StatusOr<Filter> Filter::Parse(std::string_view json) {
  RETURN_IF_ERROR(CheckLimit("filter", json.size(), "bytes", kMaxFilterBytes));
  ASSIGN_OR_RETURN(const JsonDocument document, Annotate(JsonDocument::Parse(json), "filter"));
  return Annotate(FromObject(document.root()), "filter");
}

Filter Filter::Not(Filter inner) {
  Filter none(Op::kNone);
  none.inner_.push_back(std::move(inner));
  return none;
}

absl::StatusOr<Filter> Filter::FromObject(const Json& json) {
  if (json.type() != JsonType::kObject)
    return Invalid("expected an object, not ", TypeName(json.type()));
  Filter all(Op::kAll);
  const auto add = [&](absl::StatusOr<Filter> one) {
    if (one.ok()) all.inner_.push_back(*std::move(one));
    return one.status();  // NOLINT(bugprone-use-after-move): only its value was moved.
  };
  for (const auto& [key, value] : json.Members()) {
    const std::vector<Json::Member> conditions = value->Members();
    if (key.starts_with('$') || conditions.empty()) {
      RETURN_IF_ERROR(
          add(key.starts_with('$') ? Combination(key, *value) : Condition(key, "$eq", *value)));
      continue;
    }
    for (const auto& [name, operand] : conditions)
      RETURN_IF_ERROR(add(Condition(key, name, *operand)));
  }
  return all;
}

absl::StatusOr<Filter> Filter::Combination(const std::string& name, const Json& operand) {
  if (name == "$not") {
    ASSIGN_OR_RETURN(Filter inner, FromObject(operand));
    return Not(std::move(inner));
  }
  if (name != "$and" && name != "$or")
    return Invalid("'", Utf8Prefix(name, 100), "' is none of $and, $or and $not");
  if (operand.type() != JsonType::kArray) return Invalid(name, " takes an array of filters");
  Filter group(name == "$and" ? Op::kAll : Op::kAny);
  for (const Json* element : operand.Elements()) {
    ASSIGN_OR_RETURN(Filter inner, FromObject(*element));
    if (group.op_ == Op::kAny) {
      group.AddAlternative(std::move(inner));
    } else {
      group.inner_.push_back(std::move(inner));
    }
  }
  return group;
}

void Filter::AddAlternative(Filter other) {
  if (other.op_ == Op::kAll && other.inner_.size() == 1)
    return AddAlternative(std::move(other.inner_[0]));
  if (other.op_ != Op::kEqual) return inner_.push_back(std::move(other));
  const auto same = std::ranges::lower_bound(equalities_, other.key_, {}, &Filter::key_);
  if (same == equalities_.end() || same->key_ != other.key_) {
    equalities_.insert(same, std::move(other));
    return;
  }
  same->texts_.merge(other.texts_);
  same->numbers_.merge(other.numbers_);
}

absl::StatusOr<Filter> Filter::Condition(const std::string& key, const std::string& name,
                                         const Json& operand) {
  using enum Op;
  constexpr std::pair<std::string_view, Op> kNames[] = {
      {"$eq", kEqual},      {"$ne", kEqual},     {"$in", kEqual},   {"$nin", kEqual},
      {"$lt", kLess},       {"$lte", kAtMost},   {"$gt", kGreater}, {"$gte", kAtLeast},
      {"$prefix", kPrefix}, {"$exists", kExists}};
  const std::string place = Cat(Utf8Prefix(key, 100), ": ", Utf8Prefix(name, 100));
  const auto* found = std::ranges::find(kNames, name, &std::pair<std::string_view, Op>::first);
  if (found == std::end(kNames))
    return Invalid(place,
                   " is none of $eq, $ne, $in, $nin, $lt, $lte, $gt, $gte, $prefix and $exists");
  const bool takes_list = name == "$in" || name == "$nin";
  if (takes_list && operand.type() != JsonType::kArray) return Invalid(place, " takes an array");
  if (name == "$prefix" && operand.type() != JsonType::kString)
    return Invalid(place, " takes a string");
  if (name == "$exists" && operand.type() != JsonType::kBool)
    return Invalid(place, " takes true or false");
  Filter filter(found->second);
  filter.key_ = Hash(key);
  for (const Json* value : takes_list ? operand.Elements() : std::vector{&operand}) {
    filter.operand_.clear();
    MetadataField::Pack(key, *value, filter.operand_);
    std::string_view packed = filter.operand_;
    if (packed.empty())
      return Invalid(place, " takes a string, a number or a bool, not ", TypeName(value->type()));
    const MetadataField field = MetadataField::Unpack(packed);
    if (field.type == JsonType::kString) {
      filter.texts_.emplace(field.text);
    } else if (!std::isnan(field.number)) {
      filter.numbers_.emplace(field.type, field.number);
    }
  }
  const bool negated =
      name == "$ne" || name == "$nin" || (name == "$exists" && !operand.Bool(true));
  return negated ? Not(std::move(filter)) : filter;
}

bool Filter::Holds(const MetadataField& field) const {
  if (op_ == Op::kEqual) {
    if (field.type == JsonType::kString) return texts_.contains(field.text);
    return !std::isnan(field.number) && numbers_.contains({field.type, field.number});
  }
  std::string_view packed = operand_;
  const MetadataField operand = MetadataField::Unpack(packed);
  const std::partial_ordering order = field.Compare(operand);
  switch (op_) {
    case Op::kLess: return std::is_lt(order);
    case Op::kAtMost: return std::is_lteq(order);
    case Op::kGreater: return std::is_gt(order);
    case Op::kAtLeast: return std::is_gteq(order);
    case Op::kPrefix:
      return field.type == JsonType::kString && field.text.starts_with(operand.text);
    default: return true;  // kExists
  }
}

bool Filter::Matches(std::string_view fields) const {
  const auto matches = [&](const Filter& inner) { return inner.Matches(fields); };
  if (op_ == Op::kAll) return std::ranges::all_of(inner_, matches);
  if (op_ == Op::kAny && std::ranges::any_of(inner_, matches)) return true;
  if (op_ == Op::kNone) return std::ranges::none_of(inner_, matches);
  Checkpoint(1 + std::ssize(fields) / 128);
  while (!fields.empty()) {
    const MetadataField field = MetadataField::Unpack(fields);
    const Filter* condition = this;
    if (op_ == Op::kAny) {
      const auto found = std::ranges::lower_bound(equalities_, field.key, {}, &Filter::key_);
      if (found == equalities_.end()) continue;
      condition = &*found;
    }
    if (field.key == condition->key_ && condition->Holds(field)) return true;
  }
  return false;
}

}  // namespace tercet
