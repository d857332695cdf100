// Attention on tensor cores, in half precision. A block streams the keys and values through shared
// memory, and rotates the queries and keys there, so that `qkv` is read once and never written.

#include "kernels/cuda/attention.h"
#include "kernels/cuda/flash_softmax.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

// With two tiles of queries a warp reads shared memory half as often. The largest head has neither
// the registers for that, nor the shared memory for as many keys.
template <int kHead>
struct FlashShape {
  static constexpr int kTiles = kHead == 128 ? 1 : 2;
  static constexpr int kStageKeys = kHead == 128 ? 32 : 64;
  static constexpr int kStepKeys = 32;
  static constexpr int kWarps = kTileQueries / (16 * kTiles);
};

// Moves rows between global and shared memory. A thread takes 16 bytes from each half of a row, so
// it can rotate what it has copied with no barrier between.
template <typename T, int kHead>
class RowMover {
 public:
  using Row = HeadRow<T, kHead>;

  __device__ RowMover(const Attention& op, const HeadPlace& place) : op_(op), place_(place) {}

  // Starts to copy `kCount` tokens from `first` on. Those past the end become zeros: they get no
  // weight, but zero times garbage could be NaN.
  template <int kCount>
  __device__ void Load(int first, int column, Row* rows) const {
    ForEachPart<kCount>([&](int row, int i) {
      const bool inside = first + row < place_.tile.length;
      const T* from =
          static_cast<const T*>(op_.qkv) + place_.In(inside ? first + row : 0, column + i);
      CopyToShared(&rows[row][i], from, inside);
      CopyToShared(&rows[row][kHalf + i], from + kHalf, inside);
    });
  }

  template <int kCount>
  __device__ void Rotate(int first, Row* rows) const {
    if (op_.rotations == nullptr) return;
    ForEachPart<kCount>([&](int row, int i) {
      const size_t position = first + row < place_.tile.length ? first + row : 0;
      const Pairs cosines = Pairs::Load(op_.rotations, (position * kHead + i) / 2);
      const Pairs sines = Pairs::Load(op_.rotations, (position * kHead + kHalf + i) / 2);
      Pairs low = Pairs::Load(&rows[row][i], 0);
      Pairs high = Pairs::Load(&rows[row][kHalf + i], 0);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const uint32_t to_low =
            MultiplyAddPairs<T>(high.elements[k], sines.elements[k] ^ kSigns, 0);
        const uint32_t to_high = MultiplyAddPairs<T>(low.elements[k], sines.elements[k], 0);
        low.elements[k] = MultiplyAddPairs<T>(low.elements[k], cosines.elements[k], to_low);
        high.elements[k] = MultiplyAddPairs<T>(high.elements[k], cosines.elements[k], to_high);
      }
      low.Store(&rows[row][i], 0);
      high.Store(&rows[row][kHalf + i], 0);
    });
  }

  __device__ void AddQueryBias(Row* rows) const {
    if (op_.query_bias == nullptr) return;
    ForEachPack([&](int row, int i) {
      const Pairs bias = Pairs::Load(op_.query_bias, (place_.queries + i) / 2);
      Pairs x = Pairs::Load(&rows[row][i], 0);
#pragma unroll
      for (int k = 0; k < 4; ++k)
        x.elements[k] = MultiplyAddPairs<T>(x.elements[k], RoundPair<T>(1, 1), bias.elements[k]);
      x.Store(&rows[row][i], 0);
    });
  }

  __device__ void StoreResults(const Row* rows) const {
    ForEachPack([&](int row, int i) {
      const int query = place_.tile.first_query + row;
      if (query < place_.tile.length)
        Pairs::Load(&rows[row][i], 0).Store(op_.out, place_.Out(op_, query, i) / 2);
    });
  }

 private:
  using Pairs = Pack<uint32_t, 4>;
  static constexpr int kHalf = kHead / 2;
  static constexpr uint32_t kSigns = 0x80008000;

  // Calls `visit` with each of this thread's rows, and its column in the first half.
  template <int kCount, typename Visit>
  __device__ static void ForEachPart(const Visit& visit) {
    constexpr int kThreadsPerRow = kHalf / 8;
    constexpr int kRowsAtOnce = FlashShape<kHead>::kWarps * kWarpSize / kThreadsPerRow;
    const int thread = static_cast<int>(threadIdx.y) * kWarpSize + Lane();
    // Eight threads access shared memory together. These rows give each of them other banks.
    constexpr int kTogether = 8 / kThreadsPerRow;
    const int slot = thread / kThreadsPerRow;
    const int first = slot / 8 * 8 + slot % kTogether * kThreadsPerRow + slot % 8 / kTogether;
#pragma unroll
    for (int done = 0; done < kCount; done += kRowsAtOnce) {
      if (kRowsAtOnce <= kCount || first < kCount) visit(done + first, thread % kThreadsPerRow * 8);
    }
  }

  // The same for both halves of the queries.
  template <typename Visit>
  __device__ static void ForEachPack(const Visit& visit) {
    ForEachPart<kTileQueries>([&](int row, int i) {
      visit(row, i);
      visit(row, kHalf + i);
    });
  }

  const Attention& op_;
  const HeadPlace& place_;
};

template <typename T, int kHead>
__global__ void __launch_bounds__(FlashShape<kHead>::kWarps* kWarpSize, 1)
    FlashAttentionKernel(Attention op) {
  using Shape = FlashShape<kHead>;
  using Queries = WarpQueries<T, kHead, Shape::kTiles, Shape::kStepKeys>;
  constexpr int kKeys = Shape::kStageKeys;
  // Two stages, each of keys and then values. One is filled while the other is read. At the start
  // and the end, the last rows hold the queries and the results.
  alignas(16) __shared__ HeadRow<T, kHead> rows[4 * kKeys];
  auto* const queries = rows + (4 * kKeys - kTileQueries);
  constexpr bool kQueriesFitOneStage = kTileQueries <= 2 * kKeys;

  const HeadPlace place(op);
  const RowMover<T, kHead> mover(op, place);
  const int length = place.tile.length;
  const TokenRange seen = SeenKeys(op, place.tile.first_query, kTileQueries, length);
  const auto load = [&](int key, int stage) {
    mover.template Load<kKeys>(key, place.keys, rows + stage);
    mover.template Load<kKeys>(key, place.values, rows + stage + kKeys);
  };

  mover.template Load<kTileQueries>(place.tile.first_query, place.queries, queries);
  if (kQueriesFitOneStage) load(seen.begin, 0);
  AwaitCopies();
  mover.AddQueryBias(queries);
  mover.template Rotate<kTileQueries>(place.tile.first_query, queries);
  __syncthreads();
  const int own = static_cast<int>(threadIdx.y) * Queries::kCount;
  Queries state(queries + own);
  if (!kQueriesFitOneStage) {
    __syncthreads();
    load(seen.begin, 0);
  }

  const int query = place.tile.first_query + own;
  const TokenRange needed = SeenKeys(op, query, Queries::kCount, query < length ? length : 0);
  for (int key = seen.begin, stage = 0; key < seen.end; key += kKeys, stage ^= 2 * kKeys) {
    AwaitCopies();
    mover.template Rotate<kKeys>(key, rows + stage);
    __syncthreads();
    if (key + kKeys < seen.end) load(key + kKeys, stage ^ (2 * kKeys));
#pragma unroll 1
    for (int i = 0; i < kKeys; i += Shape::kStepKeys) {
      if (key + i < needed.end && key + i + Shape::kStepKeys > needed.begin)
        state.Attend(op, place, query, key + i, rows + stage + i, rows + stage + kKeys + i);
    }
  }

  __syncthreads();
  state.Finish(queries + own);
  __syncthreads();
  mover.StoreResults(queries);
}

template <int kHead>
void LaunchFlash(const Attention& op, Context& context) {
  Launch(op.type == DType::kFloat16 ? FlashAttentionKernel<Half, kHead>
                                    : FlashAttentionKernel<BFloat, kHead>,
         "FlashAttention", AttentionBlocks(op), dim3(kWarpSize, FlashShape<kHead>::kWarps), op,
         context);
}

}  // namespace

bool RunOnTensorCores(const Attention& op, Context& context) {
  if (op.type == DType::kFloat32) return false;
  switch (op.head_size) {
    case 32: LaunchFlash<32>(op, context); return true;
    case 64: LaunchFlash<64>(op, context); return true;
    case 128: LaunchFlash<128>(op, context); return true;
    default: return false;
  }
}

}  // namespace tercet::cuda
