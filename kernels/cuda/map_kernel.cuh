// The elementwise kernel for the GPU. It evaluates the same formulas as the CPU loop, on one lane.
#pragma once

#include <cstddef>

#include <weft/kernels/formula.hpp>

namespace weft::detail::cuda {

/// One array of a launch, with its strides in bytes. Without `data` it is a counter.
struct StridedArray {
  std::byte* data;
  index_t offset;
  index_t strides[max_rank];
};

/// The argument of the kernel: pointers, strides and constants, all by value.
template <class Formula>
struct MapLaunch {
  static constexpr int inputs = Formula::facts.inputs;
  static constexpr int constants = Formula::facts.constants;

  StridedArray arrays[inputs + 1];  ///< The inputs, and then the output.
  Word words[constants + 1];
  index_t extents[max_rank];
  index_t size;
};

/// Computes the element whose row-major index is `index`. The host can run this too.
template <class Formula>
WEFT_INLINE void map_element(const MapLaunch<Formula>& launch, index_t index) {
  using Launch = MapLaunch<Formula>;
  index_t offsets[Launch::inputs + 1];
  for (int i = 0; i <= Launch::inputs; ++i) offsets[i] = launch.arrays[i].offset;
  for (int slot = max_rank - 1; index != 0; --slot) {
    const index_t position = index % launch.extents[slot];
    index /= launch.extents[slot];
    for (int i = 0; i <= Launch::inputs; ++i) {
      offsets[i] += position * launch.arrays[i].strides[slot];
    }
  }

  FormulaSource<Formula, 1> source;
  source.count = 1;
  for (int i = 0; i != Launch::constants; ++i) source.constants[i] = launch.words[i];
  for (int i = 0; i != Launch::inputs; ++i) {
    const std::byte* data = launch.arrays[i].data;
    source.inputs[i] =
        data != nullptr ? data + offsets[i] : reinterpret_cast<std::byte*>(&offsets[i]);
  }
  source.value().store(launch.arrays[Launch::inputs].data + offsets[Launch::inputs]);
}

template <class Formula>
__global__ void map_elements(const __grid_constant__ MapLaunch<Formula> launch) {
  const index_t threads = index_t{gridDim.x} * blockDim.x;
  for (index_t index = index_t{blockIdx.x} * blockDim.x + threadIdx.x; index < launch.size;
       index += threads) {
    map_element(launch, index);
  }
}

}  // namespace weft::detail::cuda
