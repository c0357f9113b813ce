// A program as launches, one for each of its loops.
#pragma once

#include <span>
#include <vector>

#include <weft/engine/cuda/planned/launch.hpp>
#include <weft/engine/plan/program.hpp>

namespace weft::detail::cuda {

struct ScheduledLaunch {
  Pass::Role role;
  Launch launch;
  List<DataCheck, 1> checks;
};

/// Adds room for an array of `bytes` to the `total` of a call's scratch, and gives its offset.
index_t reserve_scratch(index_t& total, index_t bytes);

struct Schedule {
  Schedule(std::span<const Assignment> assignments, bool check_data);
  /// One loop that needs no scratch.
  explicit Schedule(const Loop& loop) : launches{{Pass::Role::result, Launch(loop), {}}} {}

  [[nodiscard]] bool has_checks() const;

  std::vector<ScheduledLaunch> launches;
  List<index_t, 8> scratch_offsets;  ///< Where each of the program's buffers starts.
  index_t scratch_bytes = 0;
};

}  // namespace weft::detail::cuda
