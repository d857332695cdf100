#include "client/cpp/tensor_slices.h"

#include <algorithm>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "client/cpp/client.h"

namespace tercet {
namespace {

// Of each side. Both then stay in a core's cache from one copy to the next.
constexpr size_t kSliceBytes = 120 << 10;
constexpr size_t kMaxAxes = 64;

// The bytes of an element, by v1::DataType.
constexpr size_t kElementBytes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};

// How many elements it has, or 0 if it is not valid. The server then says why.
size_t ElementCount(const TensorView& tensor) {
  if (tensor.dtype <= 0 || tensor.dtype >= std::ssize(kElementBytes) ||
      tensor.shape.size() > kMaxAxes)
    return 0;
  size_t bytes = kElementBytes[tensor.dtype];
  for (const int64_t size : tensor.shape) {
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) return 0;
  }
  return bytes == tensor.data.size() ? bytes / kElementBytes[tensor.dtype] : 0;
}

void FillTensor(v1::DataType dtype, const std::vector<int64_t>& shape, std::string_view data,
                v1::Output& output) {
  v1::Tensor& tensor = *output.mutable_tensor();
  tensor.set_dtype(dtype);
  tensor.mutable_shape()->Add(shape.begin(), shape.end());
  tensor.set_data(data.data(), data.size());
}

}  // namespace

void SliceResults::Add(const v1::VerifyResult& part, IndexOf index_of) {
  if (!started_ || part.has_error()) {
    whole_ = part;
    whole_.clear_compared_count();
    whole_.clear_tolerated_count();
    whole_.clear_mismatch_count();
    whole_.set_tolerable(true);
  }
  started_ = true;
  // If any slice fell back to the CPU, the result says so.
  if (!part.execution().fallback_reason().empty()) *whole_.mutable_execution() = part.execution();
  whole_.set_compared_count(whole_.compared_count() + part.compared_count());
  whole_.set_tolerated_count(whole_.tolerated_count() + part.tolerated_count());
  if (part.mismatch_count() == 0) return;
  whole_.set_verdict(v1::VERDICT_DIFFERS);
  whole_.set_tolerable(whole_.tolerable() && part.tolerable());
  // Every slice reports a wrong dtype again.
  whole_.set_mismatch_count(
      part.has_worst_absolute() ? whole_.mismatch_count() + part.mismatch_count() : 1);
  if (!part.has_worst_absolute()) return;
  Keep(0, 0, part.first_mismatch(), index_of, *whole_.mutable_first_mismatch());
  Keep(1, part.worst_absolute().absolute_error(), part.worst_absolute(), index_of,
       *whole_.mutable_worst_absolute());
  Keep(2, part.worst_relative().relative_error(), part.worst_relative(), index_of,
       *whole_.mutable_worst_relative());
  Keep(3, part.worst_ulps().ulp_error(), part.worst_ulps(), index_of, *whole_.mutable_worst_ulps());
}

// Of equal errors, the first stays.
void SliceResults::Keep(int which, double error, const v1::Mismatch& mismatch, IndexOf index_of,
                        v1::Mismatch& out) {
  uint64_t at = 0;
  if (!absl::SimpleAtoi(mismatch.place().substr(1, mismatch.place().size() - 2), &at)) return;
  const std::pair<double, Index> rank = {-error, index_of(at)};
  std::optional<std::pair<double, Index>>& best = ranks_[which];
  if (best && *best <= rank) return;
  best = rank;
  out = mismatch;
  out.set_place(Cat("[", absl::StrJoin(rank.second, ", "), "]"));
}

absl::StatusOr<v1::VerifyResult> Client::VerifyTensors(const v1::VerifyOptions& options,
                                                       const TensorView& expected,
                                                       const TensorView& actual) {
  const size_t count = ElementCount(expected);
  const bool sliced = count > 0 && count == ElementCount(actual) && expected.shape == actual.shape;
  const size_t step =
      sliced ? kSliceBytes / std::max(kElementBytes[expected.dtype], kElementBytes[actual.dtype])
             : 0;
  if (!sliced || count <= step) {
    std::vector<v1::VerifyCase> whole(1);
    FillTensor(expected.dtype, expected.shape, expected.data, *whole[0].mutable_expected());
    FillTensor(actual.dtype, actual.shape, actual.data, *whole[0].mutable_actual());
    ASSIGN_OR_RETURN(std::vector<v1::VerifyResult> results, Verify(options, std::move(whole)));
    return std::move(results[0]);
  }
  return Repeating([&]() -> absl::StatusOr<v1::VerifyResult> {
    size_t sent = 0;
    const auto next = [&]() -> std::optional<v1::VerifyCase> {
      if (sent == count) return std::nullopt;
      const size_t size = std::min(step, count - sent);
      v1::VerifyCase pair;
      for (const auto& [from, to] :
           {std::pair(&expected, pair.mutable_expected()), {&actual, pair.mutable_actual()}}) {
        const size_t width = kElementBytes[from->dtype];
        FillTensor(from->dtype, {static_cast<int64_t>(size)},
                   from->data.substr(sent * width, size * width), *to);
      }
      sent += size;
      return pair;
    };
    SliceResults results;
    size_t answered = 0;
    const auto index_of = [&](uint64_t at) {
      SliceResults::Index index(expected.shape.size());
      at += answered;
      for (size_t axis = index.size(); axis-- > 0; at /= expected.shape[axis])
        index[axis] = static_cast<int64_t>(at % expected.shape[axis]);
      return index;
    };
    RETURN_IF_ERROR(Verify(options, next, [&](const v1::VerifyResult& part) {
      results.Add(part, index_of);
      answered += step;
    }));
    return std::move(results.whole());
  });
}

}  // namespace tercet
