// Hands the GPU's sorts of long lines to CUB. Include it in one .cu file of a program or shared
// library: it acts on all of them, and only that file takes longer to compile.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cub/device/device_radix_sort.cuh>

#include <weft/engine/cuda/passes/sort.cuh>

namespace weft::detail::cuda {

/// A `LineSort`.
WEFT_HIDDEN inline cudaError_t sort_by_cub(void* room, std::size_t& room_bytes, KeyPairs from,
                                           KeyPairs to, index_t length, int key_bits,
                                           cudaStream_t stream) {
  const auto sort = [&]<class Key>(Key /*type*/) {
    return cub::DeviceRadixSort::SortPairs(room, room_bytes, static_cast<const Key*>(from.keys),
                                           static_cast<Key*>(to.keys), from.positions, to.positions,
                                           static_cast<LinePosition>(length), 0, key_bits, stream);
  };
  return key_bits > 32 ? sort(std::uint64_t{}) : sort(std::uint32_t{});
}

WEFT_HIDDEN inline const LineSort sort_before_cub = exchange_line_sort(&sort_by_cub);

}  // namespace weft::detail::cuda
