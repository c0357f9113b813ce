// Whether strided arrays share memory. The answers err on the side of "may".
#pragma once

#include <weft/kernels/ir/loop.hpp>

namespace weft::detail {

/// Consecutive addresses.
struct ByteRange {
  index_t start;
  index_t length;
};

/// From the first byte of an operand in memory to its last.
ByteRange span_of(const Loop& loop, const LoopOperand& operand);

/// Whether an operand of one loop and an operand of another, or of the same, may share a byte.
bool may_overlap(const Loop& a_loop, const LoopOperand& a, const Loop& b_loop,
                 const LoopOperand& b);

/// Whether one loop writes memory that the other touches. If they `share_indices`, doing so at the
/// same index does not count.
bool have_hazard(const Loop& a, const Loop& b, bool share_indices);

/// Whether two operands are in the same scratch.
bool share_scratch(const LoopOperand& a, const LoopOperand& b);

/// Whether two loops must keep their order, for what they do in memory or in scratch.
bool are_ordered(const Loop& a, const Loop& b);

}  // namespace weft::detail
