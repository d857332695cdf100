// Each slice of an array is a case of its own to the server, so neither end holds a whole array.

#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/message_text.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cpp/tensor_slices.h"
#include "client/lib/compare/comparers.h"
#include "client/lib/compare/slicer.h"

namespace tercet::compare {
namespace {

using Index = std::vector<int64_t>;

std::string ListText(const Index& values) { return Cat("[", absl::StrJoin(values, ", "), "]"); }

class ArrayStream {
 public:
  ArrayStream(const Comparison& comparison, const Pairing& pairing)
      : comparison_(comparison), pairs_(pairing.pairs) {}

  std::optional<v1::VerifyCase> Next() {
    if (next_pair_ == pairs_.size() || !status_.ok()) return std::nullopt;
    const StoredArray* const arrays[] = {&ArrayOf(0, next_pair_), &ArrayOf(1, next_pair_)};
    const bool same_shape = arrays[0]->layout.shape == arrays[1]->layout.shape;
    if (!slicer_) slicer_.emplace(*arrays[0], *arrays[1]);
    absl::StatusOr<Slice> slice = same_shape ? slicer_->Next() : Slice();
    if (!slice.ok()) {
      status_ = Annotate(slice.status(), comparison_.sides[slicer_->side()]->path);
      return std::nullopt;
    }
    v1::VerifyCase pair;
    pair.set_name(RepairUtf8(arrays[0]->name));
    for (const int side : {0, 1}) {
      v1::Tensor& tensor =
          *(side == 0 ? pair.mutable_expected() : pair.mutable_actual())->mutable_tensor();
      tensor.set_dtype(static_cast<v1::DataType>(arrays[side]->layout.type));
      // Arrays of different shapes are sent with no data. An extra axis of length 0 makes that
      // valid.
      if (!same_shape)
        tensor.mutable_shape()->Add(arrays[side]->layout.shape.begin(),
                                    arrays[side]->layout.shape.end());
      tensor.add_shape(static_cast<int64_t>(slice->count));
      tensor.set_data(std::move(slice->data[side]));
    }
    const bool last = !same_shape || slicer_->done();
    const std::lock_guard lock(mutex_);
    sent_.push_back({*std::move(slice), next_pair_, last});
    if (last) slicer_.reset();
    next_pair_ += last ? 1 : 0;
    return pair;
  }

  void Take(const v1::VerifyResult& part) {
    std::unique_lock lock(mutex_);
    const Sent sent = std::move(sent_.front());
    sent_.pop_front();
    lock.unlock();
    result_.Add(part, [&](uint64_t at) { return sent.slice.box.IndexOf(sent.slice.first + at); });
    if (!sent.last) return;
    v1::VerifyResult whole = std::move(std::exchange(result_, {}).whole());
    const StoredArray& expected = ArrayOf(0, sent.pair);
    for (const int side : {0, 1}) {
      const absl::Status& unreadable = ArrayOf(side, sent.pair).unreadable;
      const bool identical = whole.verdict() == v1::VERDICT_SAME &&
                             ArrayOf(1 - side, sent.pair).unreadable == unreadable;
      if (unreadable.ok() || identical) continue;
      return comparison_.findings.AddError(
          Cat(comparison_.sides[side]->path, ": array ", JsonString(expected.name),
              " is not identical in both files, and ", unreadable.message()));
    }
    if (whole.first_mismatch().place() == "shape") {
      whole.mutable_first_mismatch()->set_expected(ListText(expected.layout.shape));
      whole.mutable_first_mismatch()->set_actual(ListText(ArrayOf(1, sent.pair).layout.shape));
    }
    if (whole.has_error())
      return comparison_.findings.AddError(
          Cat(comparison_.sides[0]->path, ": ", whole.error().message()));
    comparison_.findings.AddResult(
        {expected.name.empty() ? "" : "array", JsonString(expected.name)}, whole);
  }

  const absl::Status& status() const { return status_; }

 private:
  struct Sent {
    Slice slice;  // Less its data.
    size_t pair;
    bool last;
  };

  const StoredArray& ArrayOf(int side, size_t pair) const {
    return comparison_.sides[side]->arrays[side == 0 ? pairs_[pair].first : pairs_[pair].second];
  }

  const Comparison& comparison_;
  const std::vector<std::pair<size_t, size_t>>& pairs_;
  // The sending thread's.
  size_t next_pair_ = 0;
  std::optional<Slicer> slicer_;
  absl::Status status_;
  // The receiving thread's.
  SliceResults result_;
  std::mutex mutex_;
  std::deque<Sent> sent_;
};

}  // namespace

absl::Status CompareArrays(const Comparison& comparison) {
  std::vector<std::string> names[2];
  for (const int side : {0, 1}) {
    for (const StoredArray& array : comparison.sides[side]->arrays)
      names[side].push_back(array.name);
  }
  for (const int side : {0, 1}) {
    if (names[side] != std::vector<std::string>{""}) continue;
    if (names[1 - side].size() != 1) {
      return Invalid(comparison.sides[side]->path, " holds one array with no name, but ",
                     comparison.sides[1 - side]->path, " holds ",
                     Count(std::ssize(names[1 - side]), "array"), "; save both alike");
    }
    names[side] = names[1 - side];
  }
  const Pairing pairing = PairByKey(names[0], names[1]);
  comparison.findings.AddCaseCounts(names[0].size(), names[1].size());
  AddKeyProblems(comparison, pairing, [&](int side, size_t i) {
    return CaseLabel{"array", JsonString(names[side][i])};
  });
  ArrayStream stream(comparison, pairing);
  RETURN_IF_ERROR(comparison.client.Verify(
      comparison.options.rule, [&] { return stream.Next(); },
      [&](const v1::VerifyResult& part) { stream.Take(part); }));
  return stream.status();
}

}  // namespace tercet::compare
