#include <weft/engine/plan/scatter.hpp>
#include <weft/engine/tree/storage.hpp>

namespace weft::detail {
namespace {

/// The destination's strides in the slots of a loop of this rank; 0 where the indices' axes are.
PerAxis strides_between_lines(const FlatNode& destination, std::size_t indexed, std::size_t rank) {
  PerAxis strides{};
  for (std::size_t axis = 0; axis != destination.rank; ++axis) {
    if (axis == indexed || destination.extents()[axis] == 1) continue;
    strides[first_slot(axis < indexed ? rank : destination.rank) + axis] =
        destination.strides()[axis];
  }
  return strides;
}

/// Whether one loop can do the work of both.
bool continues(const ScatterAxis& outer, const ScatterAxis& inner) {
  return outer.to == inner.to * inner.extent && outer.positions == inner.positions * inner.extent &&
         outer.values == inner.values * inner.extent;
}

}  // namespace

Scatter plan_scatter(const FlatNode& destination, const IndexedAxis& axis, Extents extents,
                     const FlatNode& positions, const FlatNode& values) {
  check_distinct_elements(destination.extents(), destination.strides());
  const auto indexed = static_cast<std::size_t>(axis.number);
  Scatter plan{
      .first = {static_cast<std::byte*>(const_cast<void*>(destination.data)),
                static_cast<const std::byte*>(positions.data),
                static_cast<const std::byte*>(values.data)},
      .line_extent = axis.extent,
      .line_stride = axis.extent == 1 ? 0 : destination.strides()[indexed] * destination.type.bytes,
      .wrap = axis.wraps ? axis.extent : 0};
  const PerAxis counts = in_slots(extents, 1);
  const PerAxis to = strides_between_lines(destination, indexed, extents.size());
  const PerAxis position_strides = positions.broadcast_strides();
  const PerAxis value_strides = values.broadcast_strides();
  std::size_t outermost = max_rank;
  for (std::size_t slot = max_rank; slot-- != 0;) {
    if (counts[slot] == 1) continue;
    const ScatterAxis next{counts[slot], to[slot] * destination.type.bytes,
                           position_strides[slot] * positions.type.bytes,
                           value_strides[slot] * values.type.bytes};
    if (outermost != max_rank && continues(next, plan.axes[outermost])) {
      plan.axes[outermost].extent *= next.extent;
    } else {
      plan.axes[--outermost] = next;
    }
  }
  return plan;
}

}  // namespace weft::detail
