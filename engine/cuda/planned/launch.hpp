// How the threads of a launch share one of the planner's loops. Shapes and strides decide it, never
// the device, so a sum has the same bits on every GPU.
#pragma once

#include <weft/engine/cuda/runtime/grid.hpp>
#include <weft/kernels/cuda/planned/descriptor.hpp>
#include <weft/kernels/ir/axes.hpp>

namespace weft::detail::cuda {

struct Launch {
  explicit Launch(Loop planned);

  /// The launch that merges the totals of this one's splits.
  [[nodiscard]] Launch merging() const;
  [[nodiscard]] index_t splits() const { return descriptor.splits.divisor(); }

  Loop loop;
  SlotList axes;  ///< Outermost first: those that are kept, and then those that are reduced.
  /// For each temporary operand, its offset from a thread's own piece of shared memory.
  List<index_t, 8> places;
  LoopDescriptor descriptor;  ///< Without its references.
  Grid grid;
  bool merges = false;
  index_t totals_offset = 0;  ///< Where the totals of its splits are, in the call's scratch.

 private:
  int place_temporaries();
  void seat_threads(int threads, bool is_across);
  void size_grid();
};

}  // namespace weft::detail::cuda
