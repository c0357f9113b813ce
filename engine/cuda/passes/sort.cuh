// Sorting and selection on the GPU.
#pragma once

#include <cstddef>

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/kernels/cuda/ordering.hpp>

namespace weft::detail {
namespace cuda {

struct OrderingKernels {
  const void* keys;
  const void* tiles;
  const void* merges;
  const void* results;
};

/// Queues an ordering. Throws `ShapeError` for lines of 2^32 elements or more.
void order(const Ordering& ordering, const OrderingKernels& kernels, const Cuda& executor);

/// Queues another library's stable sort of one line by the lowest `key_bits` of its keys, which
/// have 32 bits unless those are more. With null `room`, it only sets `room_bytes`.
using LineSort = cudaError_t (*)(void* room, std::size_t& room_bytes, KeyPairs from, KeyPairs to,
                                 index_t length, int key_bits, cudaStream_t stream);

/// Makes `sort` take the long lines of this program or shared library, and returns the one that
/// did. Null stands for weft's own kernels.
LineSort exchange_line_sort(LineSort sort) noexcept;

}  // namespace cuda

Plan describe_ordering(const char* name, const Ordering& ordering, const Cuda& executor);

inline namespace WEFT_PACK_NAMESPACE {

template <keyed T, Ordering::Goal>
WEFT_HIDDEN void order_lines(const Ordering& ordering, const Cuda& executor) {
  using Key = cuda::wide_key_t<T>;
  cuda::require_same_toolkit();
  cuda::order(
      ordering,
      {cuda::entry_point<cuda::OrderKeysBody<T>>(), cuda::entry_point<cuda::TileSortBody<Key>>(),
       cuda::entry_point<cuda::MergeBody<Key>>(), cuda::entry_point<cuda::OrderResultsBody<T>>()},
      executor);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
