// The one `__global__` function, and the real thread that it hands to a body.
#pragma once

#include <weft/kernels/cuda/thread.hpp>

namespace weft::detail::cuda {

struct DeviceThread {
  std::byte* shared_memory;

  __device__ int id() const { return static_cast<int>(threadIdx.x); }
  __device__ int threads() const { return static_cast<int>(blockDim.x); }
  __device__ index_t block() const { return blockIdx.x; }
  __device__ index_t blocks() const { return gridDim.x; }
  __device__ std::byte* shared() const { return shared_memory; }
  __device__ void barrier() const { __syncthreads(); }
  __device__ std::uint32_t shuffle(std::uint32_t value, int bit) const {
    return __shfl_xor_sync(~0U, value, bit);
  }
};

template <class Body>
__global__ void __launch_bounds__(Body::most_threads, Body::blocks_at_once)
    entry(const __grid_constant__ typename Body::Arguments arguments) {
  extern __shared__ uint4 weft_shared_memory[];
  Body::run(arguments, DeviceThread{reinterpret_cast<std::byte*>(weft_shared_memory)});
}

template <class Body>
const void* entry_point() {
  return reinterpret_cast<const void*>(&entry<Body>);
}

}  // namespace weft::detail::cuda
