// Fits one kernel of a nest to the extents and strides of a statement. Those and alignment decide
// everything, never the device, so a sum has the same bits on every GPU.
#pragma once

#include <weft/engine/cuda/nest/kernel_plan.hpp>
#include <weft/kernels/list.hpp>

namespace weft::detail::cuda {

/// The largest extent, count of vectors, or stride in bytes. It leaves room to step past an end.
inline constexpr index_t largest_index = (index_t{1} << 31U) - (index_t{1} << 20U);

/// One instance of a loop. It points into the kernel's argument.
struct LoopRecord {
  const LoopOutline* outline;
  Walk* walk;
  SmallDivider* dividers;
  int parent;
  int rank = 0;
  index_t extents[max_rank]{};  ///< In the order of its outline.
  bool is_reordered = false;
  int threads = 1;  ///< That it could use, with the loops inside it.

  [[nodiscard]] Axis axis(int position) const { return nest::axis_at(outline->order, position); }
};

/// The loops and the operands of a kernel. Loop 0 is the one over rows.
struct Geometry {
  /// Whether `operand` is in the loop `number`, or in one inside that.
  [[nodiscard]] bool is_inside(const OperandRecord& operand, int number) const;
  /// The operand inside a loop that has the most elements; null if it has none in memory.
  [[nodiscard]] const OperandRecord* largest_in(int number) const;
  /// How many different elements of `operand` its loops read, short axes aside.
  [[nodiscard]] double elements_of(const OperandRecord& operand) const;
  /// The long axis along which its elements are closest together; 0 if it has only one element.
  [[nodiscard]] Axis closest_axis(const OperandRecord& operand) const;

  List<LoopRecord, 8> loops;
  List<OperandRecord, 16> operands;
};

/// Orders and merges the axes of each loop, chooses how each array is reached, and fills in each
/// walk but for its threads. Returns false if a loop has too many vectors.
bool lay_out_walks(Geometry& geometry);

/// Gives each loop its threads, and divides rows that are too few among blocks. With
/// `may_keep`, registers that hold a row would spare reading it again.
Seating seat_threads(Geometry& geometry, const KernelFacts& facts, bool may_keep);

}  // namespace weft::detail::cuda
