// Matrix products on the GPU.
#pragma once

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/engine/nodes/matmul.hpp>
#include <weft/kernels/cuda/matmul.hpp>

namespace weft::detail {
namespace cuda {

/// weft's own kernels for one type, whose threads each take an element, or a square of them.
struct MatmulKernels {
  const void* for_elements;
  const void* for_squares;
};

/// Queues the products, by cuBLAS where that suits them.
void multiply(const products::Batch& batch, const MatmulKernels& kernels, const Cuda& executor);

Plan describe_products(const products::Batch& batch);

}  // namespace cuda

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Result, tree_node A, tree_node B>
WEFT_HIDDEN void run_pass(const MatrixProduct& /*pass*/, const Cuda& executor, const Result& result,
                          const A& a, const B& b) {
  using T = typename Result::value_type;
  cuda::require_same_toolkit();
  cuda::multiply(MatrixProduct::batch_of(result, a, b),
                 {cuda::entry_point<cuda::MatmulBody<T, 1>>(),
                  cuda::entry_point<cuda::MatmulBody<T, cuda::matmul_square>>()},
                 executor);
}

template <tree_node Result, tree_node A, tree_node B>
Plan describe_pass(const MatrixProduct& /*pass*/, const Cuda& /*executor*/, const Result& result,
                   const A& a, const B& b) {
  return cuda::describe_products(MatrixProduct::batch_of(result, a, b));
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
