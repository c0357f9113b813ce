#include <algorithm>
#include <cstdlib>
#include <utility>

#include <weft/kernels/ir/axes.hpp>

namespace weft::detail {
namespace {

using Guides = List<const LoopOperand*, 8>;

/// The operands that lie in memory, sorted by how much their layout matters: stored ones first, and
/// then larger ones before smaller ones.
Guides guiding_operands(const Loop& loop) {
  Guides guides;
  const auto weight = [&](const LoopOperand* operand) {
    return std::pair(operand->is_stored, distinct_elements(loop, *operand));
  };
  for (int index = 0; index != loop.operands.count(); ++index) {
    const LoopOperand& operand = loop.operands[index];
    if (operand.kind == LoopOperand::Kind::temporary || operand.is_generated() ||
        loop.fold.owns(index)) {
      continue;
    }
    const auto lighter = [&, own = weight(&operand)](const LoopOperand* other) {
      return weight(other) < own;
    };
    guides.insert(std::ranges::find_if(guides, lighter), &operand);
  }
  return guides;
}

/// Whether axis `a` has a shorter stride than axis `b`, in the first guide that varies along both.
/// Windows that overlap have two equal strides, and then the longer axis makes the better rows.
bool lies_inside(const Loop& loop, const Guides& guides, std::size_t a, std::size_t b) {
  for (const LoopOperand* operand : guides) {
    if (operand->strides[a] != 0 && operand->strides[b] != 0) {
      return std::pair(std::abs(operand->strides[a]), loop.extents[b]) <
             std::pair(std::abs(operand->strides[b]), loop.extents[a]);
    }
  }
  return false;
}

void reverse_slot(Loop& loop, std::size_t slot) {
  for (LoopOperand& operand : loop.operands) {
    operand.offset += (loop.extents[slot] - 1) * operand.strides[slot];
    operand.strides[slot] = -operand.strides[slot];
  }
}

/// Moves the axes of extent 1 to the front, and returns the first slot after them.
std::size_t drop_unit_axes(Loop& loop) {
  std::size_t first = max_rank;
  for (std::size_t slot = max_rank; slot-- != 0;) {
    if (loop.extents[slot] != 1) swap_slots(loop, slot, --first);
  }
  return std::min<std::size_t>(first, max_rank - 1);
}

}  // namespace

SlotList axes_in_memory_order(const Loop& loop) {
  const Guides guides = guiding_operands(loop);
  SlotList order;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (loop.extents[slot] == 1) continue;
    auto place = order.end();
    while (place != order.begin() && lies_inside(loop, guides, *(place - 1), slot)) --place;
    order.insert(place, slot);
  }
  return order;
}

std::size_t order_and_merge_axes(Loop& loop) {
  const std::size_t first = drop_unit_axes(loop);
  const Guides guides = guiding_operands(loop);
  // An axis is reversed so that the first guide is read forwards, except in two cases. A fold with
  // positions must meet the first of equal values first, and an axis that a fold does not reduce
  // must keep its totals in rising order.
  const LoopOperand* forwards = guides.empty() || loop.fold.positions >= 0 ? nullptr : guides[0];
  for (std::size_t slot = first; slot != max_rank; ++slot) {
    const bool is_kept = loop.folds() && loop.operands[loop.fold.results].strides[slot] != 0;
    if (forwards != nullptr && forwards->strides[slot] < 0 && !is_kept) reverse_slot(loop, slot);
    for (std::size_t at = slot; at != first && lies_inside(loop, guides, at - 1, at); --at) {
      swap_slots(loop, at - 1, at);
    }
  }
  for (std::size_t inner = max_rank - 1, outer = inner; outer-- != first;) {
    if (are_contiguous(loop, outer, inner)) {
      loop.extents[inner] *= std::exchange(loop.extents[outer], 1);
      for (LoopOperand& operand : loop.operands) operand.strides[outer] = 0;
    } else {
      inner = outer;
    }
  }
  return drop_unit_axes(loop);
}

bool are_contiguous(const Loop& loop, std::size_t outer, std::size_t inner) {
  return std::ranges::all_of(loop.operands, [&](const LoopOperand& operand) {
    return operand.strides[outer] == operand.strides[inner] * loop.extents[inner];
  });
}

void swap_slots(Loop& loop, std::size_t a, std::size_t b) {
  if (a == b) return;
  std::swap(loop.extents[a], loop.extents[b]);
  for (LoopOperand& operand : loop.operands) std::swap(operand.strides[a], operand.strides[b]);
}

std::size_t closest_slot(const PerAxis& strides) {
  std::size_t closest = max_rank - 1;
  for (std::size_t slot = closest; slot-- != 0;) {
    const bool is_closer =
        strides[closest] == 0 || std::abs(strides[slot]) < std::abs(strides[closest]);
    if (strides[slot] != 0 && is_closer) closest = slot;
  }
  return closest;
}

index_t distinct_elements(const Loop& loop, const LoopOperand& operand) {
  index_t count = 1;
  for (std::size_t slot = 0; slot != max_rank; ++slot) {
    if (operand.strides[slot] != 0) count *= loop.extents[slot];
  }
  return count;
}

}  // namespace weft::detail
