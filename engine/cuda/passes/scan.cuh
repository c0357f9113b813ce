// A scan on the GPU.
#pragma once

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/engine/nodes/scan.hpp>
#include <weft/kernels/cuda/scan.hpp>

namespace weft::detail {
namespace cuda {

/// The kernels of a scan: for its elements, and for the totals of chunks.
struct ScanKernels {
  const void* for_elements;
  const void* for_totals;
};

/// Queues a scan whose running values have `total_bytes`.
void scan(const void* from, void* to, const ScanExtents& extents, index_t total_bytes,
          const ScanKernels& kernels, const Cuda& executor);

Plan describe_scan(const char* name, ScanExtents extents, index_t total_bytes);

}  // namespace cuda

inline namespace WEFT_PACK_NAMESPACE {

template <class Combine, std::size_t Slot, tree_node Array>
WEFT_HIDDEN void run_pass(const Scan<Combine, Slot>& pass, const Cuda& executor,
                          const Array& result, const Array& operand) {
  using T = typename Array::value_type;
  using Running = running_t<Combine, T>;
  cuda::require_same_toolkit();
  cuda::scan(operand.data, result.data, pass.extents_of(result.shape.extents()), sizeof(Running),
             {cuda::entry_point<cuda::ScanBody<Combine, T>>(),
              cuda::entry_point<cuda::ScanBody<Combine, Running>>()},
             executor);
}

template <class Combine, std::size_t Slot, tree_node Array>
Plan describe_pass(const Scan<Combine, Slot>& pass, const Cuda& /*executor*/, const Array& result,
                   const Array& /*operand*/) {
  return cuda::describe_scan(pass.name, pass.extents_of(result.shape.extents()),
                             sizeof(running_t<Combine, typename Array::value_type>));
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
