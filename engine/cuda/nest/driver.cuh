// Runs a statement as a nest, if its guard allows that.
#pragma once

#include <span>

#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/cuda/nest/nest_plan.hpp>
#include <weft/engine/diagnostics/explain.hpp>
#include <weft/kernels/cuda/planned/device_kernel.hpp>

namespace weft::detail::cuda {

/// A statement with its types erased.
struct NestStatement {
  void (*record)(NestPlan& plan, const void* stores);
  const void* stores;
  std::span<const FlatNode> targets;
  bool is_fresh;
};

/// Queues the statement, or else returns false with its destinations as they were. So it does if a
/// check of data fails, which the planner then reports. `planned` is the planner's kernel.
bool run_nest(const NestStatement& statement, const Cuda& executor, const DeviceKernel& planned);

/// Fills in `plan` with what `run_nest` would do, or else gives its refusal. This needs no GPU.
nest::Refusal describe_nest(const NestStatement& statement, const Cuda& executor, Plan& plan);

}  // namespace weft::detail::cuda
