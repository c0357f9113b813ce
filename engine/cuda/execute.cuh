// The GPU's executor, and what the templates ask of the device besides running statements.
#pragma once

#include <cuda_runtime_api.h>

#include <weft/engine/cuda/runtime/toolkit.cuh>
#include <weft/engine/tree/storage.hpp>

namespace weft {

/// The executor that evaluates on the current GPU: `eval(e, Cuda{.stream = s})`.
struct Cuda {
  /// Where the work is queued.
  cudaStream_t stream = cudaStreamPerThread;
  /// Whether to check data, such as indices. A statement that has such a check waits for it.
  bool check_data = true;
  /// What a `stream` of 0 stands for. It follows nvcc's `--default-stream` in the file that makes
  /// the executor, which weft's compiled code could not know.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  cudaStream_t null_stream = cudaStreamPerThread;
#else
  cudaStream_t null_stream = cudaStreamLegacy;
#endif
};

/// Whether there is a GPU with a driver. If not, any use of one throws `CudaError`.
bool cuda_available() noexcept;

/// Waits for all the work on the current GPU.
void synchronize();

/// Waits for the work on the executor's stream.
void synchronize(const Cuda& executor);

namespace detail::cuda {

/// The executor's stream, by a handle that means the same in every file.
inline cudaStream_t stream_of(const Cuda& executor) {
  return executor.stream == nullptr ? executor.null_stream : executor.stream;
}

/// Uninitialised device memory, which is freed after all the work that is queued on it.
Buffer allocate(index_t bytes, const Cuda& executor);

/// Copies from the host to the device, or back, and waits for that.
void transfer(void* to, const void* from, index_t bytes, const Cuda& executor);

/// Throws `ValueError` unless the GPU can reach `data`.
void check_device_pointer(const void* data);

}  // namespace detail::cuda
}  // namespace weft
