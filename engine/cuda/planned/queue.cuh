// Queues the launches of a schedule.
#pragma once

#include <cstddef>
#include <vector>

#include <weft/engine/cuda/planned/schedule.hpp>
#include <weft/engine/cuda/runtime/submission.cuh>
#include <weft/kernels/cuda/planned/device_kernel.hpp>

namespace weft::detail::cuda {

/// A schedule that has its memory and its descriptors. All that can fail comes before any launch.
class ReadySchedule {
 public:
  /// A check of data that fails sets `failure`.
  ReadySchedule(Submission& submission, const Schedule& schedule, const DeviceKernel& kernel,
                int* failure);

  /// Queues one of its launches, or all.
  void launch(std::size_t number) const;
  void launch_all() const;

 private:
  struct Ready {
    Grid grid;
    std::vector<std::byte> descriptor;
    std::byte* elsewhere;  ///< Device memory for a descriptor that is too long for an argument.
  };

  Submission& submission_;
  const void* entry_;
  std::vector<Ready> launches_;
};

/// A flag on the device for checks of data to set. It starts at 0.
int* new_failure_flag(Submission& submission);

/// Waits for the work so far, and says whether it has set that flag.
bool has_failed(Submission& submission, const int* failure);

}  // namespace weft::detail::cuda
