// The contract between a GPU kernel, which is instantiated in the user's file, and the compiled
// code that plans its launches.
#pragma once

#include <cstddef>
#include <span>

#include <weft/kernels/cuda/plan.hpp>

namespace weft::detail::cuda {

/// How the planner recognises one of a kernel's steps.
struct StepType {
  /// `Kernel::formula` or `FoldKernel::empty_result`, which are the same whatever a file's pack.
  const void* identity;
  int copied_bytes = 0;  ///< If it only copies, the size of an element.
  int state_bytes = 0;
};

struct DeviceKernel {
  const void* entry;
  std::span<const StepType> steps;
  int lanes;
  std::size_t capacity;  ///< The size of its argument.
};

/// The most that a port takes of a plan, with its place in a step.
inline constexpr std::size_t port_room = sizeof(PortPlan) + (max_rank + 1) * sizeof(index_t);
/// The same for a loop that has one step or a fold, without its inputs and constants.
inline constexpr std::size_t loop_room =
    sizeof(LoopPlan) + max_rank * sizeof(Divider) + sizeof(FoldPlan) + port_room;

}  // namespace weft::detail::cuda
