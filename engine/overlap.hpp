// Whether strided arrays share memory. The answers err on the side of "may".
#pragma once

#include <weft/engine/shape.hpp>
#include <weft/kernels/cpu/loop.hpp>

namespace weft::detail {

/// Whether two indices of an array may reach the same element: its strides do not nest.
bool may_overlap_itself(Extents extents, Extents strides);

/// Whether a port of one loop and a port of another, or of the same, may share a byte.
bool may_overlap(const Loop& a_loop, const Port& a, const Loop& b_loop, const Port& b);

}  // namespace weft::detail
