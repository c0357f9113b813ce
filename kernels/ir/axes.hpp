// Reorders and merges the axes of a loop, so that it walks memory as consecutively as it can. A
// slot is a position in a `PerAxis`; an array of lower rank has its axes in the last slots.
#pragma once

#include <cstddef>

#include <weft/kernels/ir/loop.hpp>

namespace weft::detail {

/// Some axes of a loop, each given by its slot.
using SlotList = List<std::size_t, max_rank>;

/// The axes that are longer than 1, outermost first, as they lie in the operand that matters most:
/// the one that is stored, or else the largest.
SlotList axes_in_memory_order(const Loop& loop);

/// Puts the axes in that order and merges those that are contiguous in every operand. They end up
/// in the last slots; returns the first of those.
std::size_t order_and_merge_axes(Loop& loop);

/// Whether, in every operand, the stride of `outer` spans exactly the whole of `inner`, so that the
/// two can be merged into one axis.
bool are_contiguous(const Loop& loop, std::size_t outer, std::size_t inner);

/// Exchanges two axes.
void swap_slots(Loop& loop, std::size_t a, std::size_t b);

/// The slot of the shortest stride other than 0; the last slot if there is none.
std::size_t closest_slot(const PerAxis& strides);

/// The elements of `operand` that the loop touches, counting a broadcast one once.
index_t distinct_elements(const Loop& loop, const LoopOperand& operand);

}  // namespace weft::detail
