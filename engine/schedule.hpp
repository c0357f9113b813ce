// A program with its tiles and threads chosen: what `execute` runs and `explain` prints.
#pragma once

#include <span>

#include <weft/engine/execute.hpp>
#include <weft/engine/program.hpp>
#include <weft/kernels/cpu/tiling.hpp>

namespace weft::detail {

struct ScheduledPass {
  ScheduledPass(Pass&& pass, int most_threads);

  Pass::Role role;
  int threads;
  Tiling tiling;
};

struct Schedule {
  Schedule(std::span<const Assignment> assignments, const Cpu& executor);

  /// Allocates all that is needed, and only then writes.
  void run() const;

  List<ScheduledPass, 2> passes;
  List<index_t, 4> scratch;  ///< The bytes of each scratch buffer.
};

/// Throws `ValueError` for a negative number of threads.
void check_thread_count(int threads);

}  // namespace weft::detail
