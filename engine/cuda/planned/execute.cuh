// The planner's route on the GPU, which takes any statement.
#pragma once

#include <span>

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/kernels/cuda/planned/device_kernel.hpp>

namespace weft::detail::cuda {

/// Queues the assignments, as if one after another. `kernel` has all of their routines.
void execute(std::span<const Assignment> assignments, const Cuda& executor,
             const DeviceKernel& kernel);

/// How `execute` would run them. This needs no GPU.
Plan describe(std::span<const Assignment> assignments, const Cuda& executor);

}  // namespace weft::detail::cuda

namespace weft::detail {

/// Beside the CPU's, where code for either executor finds it.
using cuda::describe;

}  // namespace weft::detail
