// Sorting and selection on the CPU.
#pragma once

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/kernels/cpu/top_filter.hpp>

namespace weft::detail {

Plan describe_ordering(const char* name, const Ordering& ordering, const Cpu& executor);

inline namespace WEFT_PACK_NAMESPACE {

template <keyed T, Ordering::Goal Goal>
void order_lines(const Ordering& ordering, const Cpu& executor) {
  TopFilter filter;
#ifndef __CUDA_ARCH__  // nvcc's pass for the device refuses vector types.
  if constexpr (Goal == Ordering::Goal::top) filter = TopFilterKernel<T>::filter();
#endif
  run_ordering(ordering, filter, executor.threads);
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
