// Stands in for CUB's sort, whose kernels the emulator cannot run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include <weft/engine/cuda/passes/sort.cuh>

#include "emulator.hpp"

namespace weft::test {

/// One thread does it all.
struct PlainLineSortBody {
  struct Arguments {
    void* room;
    detail::cuda::KeyPairs from;
    detail::cuda::KeyPairs to;
    index_t length;
    int key_bits;
  };
  static constexpr int most_threads = detail::cuda::warp_size;

  template <detail::cuda::gpu_thread Thread>
  static void run(const Arguments& arguments, const Thread& thread) {
    if (thread.id() != 0) return;
    if (arguments.key_bits > 32) {
      sort<std::uint64_t>(arguments);
    } else {
      sort<std::uint32_t>(arguments);
    }
  }

  template <std::unsigned_integral Key>
  static void sort(const Arguments& arguments) {
    const auto* const keys = static_cast<const Key*>(arguments.from.keys);
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - arguments.key_bits);
    auto* const order = static_cast<index_t*>(arguments.room);
    std::iota(order, order + arguments.length, 0);
    std::sort(order, order + arguments.length, [&](index_t i, index_t j) {
      return std::pair(keys[i] & mask, i) < std::pair(keys[j] & mask, j);
    });
    for (index_t i = 0; i != arguments.length; ++i) {
      static_cast<Key*>(arguments.to.keys)[i] = keys[order[i]];
      arguments.to.positions[i] = arguments.from.positions[order[i]];
    }
  }
};

/// A `LineSort`.
inline cudaError_t sort_line_plainly(void* room, std::size_t& room_bytes,
                                     detail::cuda::KeyPairs from, detail::cuda::KeyPairs to,
                                     index_t length, int key_bits, cudaStream_t stream) {
  if (room == nullptr) {
    room_bytes = static_cast<std::size_t>(length) * sizeof(index_t);
    return cudaSuccess;
  }
  PlainLineSortBody::Arguments arguments{room, from, to, length, key_bits};
  void* pointers[]{&arguments};
  return cudaLaunchKernel(detail::cuda::entry_point<PlainLineSortBody>(), dim3(1),
                          dim3(detail::cuda::warp_size), pointers, 0, stream);
}

}  // namespace weft::test
