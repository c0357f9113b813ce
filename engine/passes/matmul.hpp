// Matrix products on the CPU.
#pragma once

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/engine/nodes/matmul.hpp>
#include <weft/kernels/cpu/matmul.hpp>
#include <weft/kernels/cpu/matmul_kernel.hpp>

namespace weft::detail {
namespace products {

/// The plan of a batch, for a kernel whose registers have this many lanes.
Plan describe_batch(const Batch& batch, int lanes, const Cpu& executor);

}  // namespace products

inline namespace WEFT_PACK_NAMESPACE {

/// The products of a pass, as this target's kernel sees them.
template <tree_node Result, tree_node A, tree_node B>
products::Batch batch_for_cpu(const Result& result, const A& a, const B& b) {
  products::Batch batch = MatrixProduct::batch_of(result, a, b);
  batch.first.is_narrow = products::Kernel<typename Result::value_type>::is_narrow(batch.first);
  return batch;
}

template <tree_node Result, tree_node A, tree_node B>
void run_pass(const MatrixProduct& /*pass*/, const Cpu& executor, const Result& result, const A& a,
              const B& b) {
  products::multiply(batch_for_cpu(result, a, b),
                     &products::Kernel<typename Result::value_type>::run, executor.threads);
}

template <tree_node Result, tree_node A, tree_node B>
Plan describe_pass(const MatrixProduct& /*pass*/, const Cpu& executor, const Result& result,
                   const A& a, const B& b) {
  return products::describe_batch(batch_for_cpu(result, a, b),
                                  register_bytes / int{sizeof(*result.data)}, executor);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
