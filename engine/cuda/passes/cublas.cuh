// cuBLAS, which the first product that needs it loads, unless the program is linked with it.
#pragma once

#include <cstddef>

#include <cuda_runtime_api.h>

#include <weft/kernels/ir/matmul.hpp>

namespace weft::detail::cuda {

/// What NVIDIA recommends for most GPUs.
inline constexpr index_t cublas_workspace_bytes = index_t{4} << 20U;

/// Whether the toolkit had cuBLAS, and this machine has it too.
bool has_cublas();

/// Queues products whose factors both have a `blas_layout`, at their type's full precision. With a
/// `workspace` of its own, the call is safe beside other streams and in a graph.
void queue_by_cublas(const products::Batch& batch, cudaStream_t stream, std::byte* workspace);

}  // namespace weft::detail::cuda
