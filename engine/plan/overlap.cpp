#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include <weft/engine/plan/overlap.hpp>

namespace weft::detail {
namespace {

/// The bytes that an operand spans, leaving out each axis whose stride is a multiple of `period`.
ByteRange periodic_span(const Loop& loop, const LoopOperand& operand, index_t period) {
  const index_t bytes = operand.type.bytes;
  ByteRange range{
      static_cast<index_t>(reinterpret_cast<std::uintptr_t>(operand.data)) + operand.offset * bytes,
      bytes};
  const auto extend = [&](index_t extent, index_t stride) {
    if (stride == 0 || (period != 0 && stride % period == 0)) return;
    range.start += std::min<index_t>(stride * (extent - 1), 0);
    range.length += std::abs(stride * (extent - 1));
  };
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    extend(loop.extents[slot], operand.strides[slot] * bytes);
  }
  extend(operand.line.extent, operand.line.stride * bytes);
  return range;
}

/// Whether two ranges never meet when both repeat every `period` bytes.
bool are_interleaved(ByteRange a, ByteRange b, index_t period) {
  const index_t distance = ((b.start - a.start) % period + period) % period;
  return a.length <= distance && distance + b.length <= period;
}

}  // namespace

ByteRange span_of(const Loop& loop, const LoopOperand& operand) {
  return periodic_span(loop, operand, 0);
}

bool may_overlap(const Loop& a_loop, const LoopOperand& a, const Loop& b_loop,
                 const LoopOperand& b) {
  if (a.kind != LoopOperand::Kind::memory || b.kind != LoopOperand::Kind::memory) return false;
  if (a.data == nullptr || b.data == nullptr) return false;
  const ByteRange first = span_of(a_loop, a);
  const ByteRange second = span_of(b_loop, b);
  if (first.start + first.length <= second.start || second.start + second.length <= first.start) {
    return false;
  }
  // The ranges overlap, but the elements may still interleave without meeting, as different columns
  // or channels of one array do.
  return std::ranges::none_of(a.strides, [&](index_t stride) {
    const index_t period = std::abs(stride) * a.type.bytes;
    return period != 0 && are_interleaved(periodic_span(a_loop, a, period),
                                          periodic_span(b_loop, b, period), period);
  });
}

bool have_hazard(const Loop& a, const Loop& b, bool share_indices) {
  return std::ranges::any_of(a.operands, [&](const LoopOperand& x) {
    return std::ranges::any_of(b.operands, [&](const LoopOperand& y) {
      return (x.is_stored || y.is_stored) && !(share_indices && are_same_elements(x, y)) &&
             may_overlap(a, x, b, y);
    });
  });
}

bool share_scratch(const LoopOperand& a, const LoopOperand& b) {
  return a.kind == LoopOperand::Kind::scratch && b.kind == a.kind && a.scratch == b.scratch;
}

bool are_ordered(const Loop& a, const Loop& b) {
  return have_hazard(a, b, false) || std::ranges::any_of(a.operands, [&](const LoopOperand& x) {
           return std::ranges::any_of(b.operands, [&](const LoopOperand& y) {
             return (x.is_stored || y.is_stored) && share_scratch(x, y);
           });
         });
}

}  // namespace weft::detail
