// Truncation on the CPU.
#pragma once

#include <algorithm>
#include <concepts>

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/nodes/truncation.hpp>
#include <weft/engine/parts/account.hpp>
#include <weft/kernels/cpu/truncation_kernel.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// Each thread takes whole rows, and even a short one has a search to pay for.
template <std::floating_point T>
int truncating_threads(const Truncation<T>& work, const Cpu& executor) {
  const double steps = static_cast<double>(work.rows) * static_cast<double>(8 * work.length + 2000);
  return static_cast<int>(std::min<index_t>(threads_for(steps, executor.threads), work.rows));
}

template <truncating_pass Pass, tree_node Result, tree_node Logits, tree_node... PerRow>
void run_pass([[maybe_unused]] const Pass& pass, [[maybe_unused]] const Cpu& executor,
              [[maybe_unused]] const Result& result, [[maybe_unused]] const Logits& logits,
              [[maybe_unused]] const PerRow&... per_row) {
#ifndef __CUDA_ARCH__  // nvcc's pass for the device refuses vector types.
  using Kernel = TruncationKernel<typename Logits::value_type>;
  const auto work = truncation_of(pass, result, logits, per_row...);
  const int threads = truncating_threads(work, executor);
  const Buffer scratch = allocate(threads * Kernel::scratch_bytes(work.length));
  Kernel::run(work, threads, scratch.data);
#endif
}

template <truncating_pass Pass, tree_node Result, tree_node Logits, tree_node... PerRow>
Plan describe_pass(const Pass& pass, const Cpu& executor, const Result& result,
                   const Logits& logits, const PerRow&... per_row) {
  using T = typename Logits::value_type;
  const auto work = truncation_of(pass, result, logits, per_row...);
  const int threads = truncating_threads(work, executor);
  return parts::plan_of_pass(pass.name, register_bytes / int{sizeof(T)}, threads,
                             threads * TruncationKernel<T>::scratch_bytes(work.length));
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
