// The order of a loop's axes, which is free to choose since every index is independent.
#pragma once

#include <cstddef>

#include <weft/kernels/cpu/loop.hpp>

namespace weft::detail {

/// Orders the axes so that the first stored port is walked forwards through memory, and merges
/// those that are contiguous in every port. They end up in the last slots; returns the first of
/// those.
std::size_t order_and_merge_axes(Loop& loop);

/// Exchanges two axes.
void swap_slots(Loop& loop, std::size_t a, std::size_t b);

/// The slot of the shortest stride other than 0; the last slot if there is none.
std::size_t closest_slot(const PerAxis& strides);

/// The elements of `port` that the loop touches, counting a broadcast one once.
index_t distinct_elements(const Loop& loop, const Port& port);

}  // namespace weft::detail
