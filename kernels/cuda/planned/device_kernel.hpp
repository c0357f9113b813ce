// The contract between the planner's kernel, which is instantiated in the user's file, and the
// compiled code that plans its launches.
#pragma once

#include <span>

#include <weft/kernels/cuda/user_function.hpp>

namespace weft::detail::cuda {

/// How the planner recognises one of a kernel's routines.
struct RoutineType {
  /// `Kernel::formula` or `FoldKernel::empty_result`, which are the same whatever a file's pack.
  const void* identity;
  int state_bytes = 0;
  Trial trial = nullptr;
};

struct DeviceKernel {
  const void* entry;
  std::span<const RoutineType> routines;
};

/// The kind of call that copies elements of any size. Every kernel has it.
inline constexpr int copy_kind = -1;

}  // namespace weft::detail::cuda
