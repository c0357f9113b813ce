// A scan on the CPU.
#pragma once

#include <weft/engine/cpu/caches.hpp>
#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/nodes/scan.hpp>
#include <weft/engine/parts/account.hpp>
#include <weft/kernels/cpu/scan_kernel.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

template <class Combine, std::size_t Slot, tree_node Array>
void run_pass([[maybe_unused]] const Scan<Combine, Slot>& pass,
              [[maybe_unused]] const Cpu& executor, [[maybe_unused]] const Array& result,
              [[maybe_unused]] const Array& operand) {
#ifndef __CUDA_ARCH__  // nvcc's pass for the device refuses vector types.
  using T = typename Array::value_type;
  const ScanExtents extents = pass.extents_of(result.shape.extents());
  const bool is_huge = extents.size() > last_level_cache_bytes() / index_t{sizeof(T)};
  ScanKernel<Combine, T>(operand.data, result.data, extents, is_huge).run(executor.threads);
#endif
}

template <class Combine, std::size_t Slot, tree_node Array>
Plan describe_pass(const Scan<Combine, Slot>& pass, const Cpu& executor, const Array& result,
                   const Array& /*operand*/) {
  using Kernel = ScanKernel<Combine, typename Array::value_type>;
  const ScanExtents extents = pass.extents_of(result.shape.extents());
  return parts::plan_of_pass(pass.name, Kernel::lanes(extents),
                             Kernel::threads(extents, executor.threads));
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
