// Truncation on the GPU.
#pragma once

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/engine/nodes/truncation.hpp>
#include <weft/kernels/cuda/truncation.hpp>

namespace weft::detail {
namespace cuda {

/// Queues `work`, whose `TruncationBody` is `kernel`. These are no template, since compilers give a
/// constrained one different symbols.
void queue_truncation(const Truncation<float>& work, const void* kernel, const Cuda& executor);
void queue_truncation(const Truncation<double>& work, const void* kernel, const Cuda& executor);

Plan describe_truncation(const char* name, index_t rows, index_t length, bool draws);

}  // namespace cuda

inline namespace WEFT_PACK_NAMESPACE {

template <truncating_pass Pass, tree_node Result, tree_node Logits, tree_node... PerRow>
WEFT_HIDDEN void run_pass(const Pass& pass, const Cuda& executor, const Result& result,
                          const Logits& logits, const PerRow&... per_row) {
  cuda::require_same_toolkit();
  cuda::queue_truncation(truncation_of(pass, result, logits, per_row...),
                         cuda::entry_point<cuda::TruncationBody<typename Logits::value_type>>(),
                         executor);
}

template <truncating_pass Pass, tree_node Result, tree_node Logits, tree_node... PerRow>
Plan describe_pass(const Pass& pass, const Cuda& /*executor*/, const Result& /*result*/,
                   const Logits& logits, const PerRow&... /*per_row*/) {
  return cuda::describe_truncation(pass.name, logits.shape.size() / logits.shape[-1],
                                   logits.shape[-1], summary_pass<Pass>);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
