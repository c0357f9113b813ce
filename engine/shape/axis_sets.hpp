// The shapes that come of collapsing or rearranging axes that are named at compile time.
#pragma once

#include <cstddef>

#include <weft/engine/shape/index_map.hpp>

namespace weft::detail {

/// Whether `axis` of an array of this rank is in the set `slots`, which has bit
/// `first_slot(rank) + axis` for it.
constexpr bool has_axis(unsigned slots, std::size_t axis, std::size_t rank) {
  return (slots >> (first_slot(rank) + axis) & 1U) != 0;
}

/// Whether that set has `slot`.
constexpr bool has_slot(unsigned set, std::size_t slot) { return (set >> slot & 1U) != 0; }

template <any_shape S, unsigned Slots>
struct CollapseRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (const index_t extent : S::static_extents) {
      result.push_back(has_axis(Slots, result.rank, S::rank) ? 1 : extent);
    }
    return result;
  }();
};

/// `S` with an extent of 1 in each of `Slots`.
template <any_shape S, unsigned Slots>
using collapsed_t = shape_from_t<CollapseRule<S, Slots>>;

template <unsigned Slots, any_shape S>
collapsed_t<S, Slots> collapse(const S& shape) {
  AxisArray<S> extents = shape.extents();
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (has_axis(Slots, axis, S::rank)) extents[axis] = 1;
  }
  return {Trusted{}, extents};
}

/// The product of the extents in `slots`.
constexpr index_t count_along(Extents extents, unsigned slots) {
  index_t count = 1;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (has_axis(slots, axis, extents.size())) count *= extents[axis];
  }
  return count;
}

/// The axes of an array of this rank that are not among `slots`, in order.
constexpr StaticExtents axes_besides(unsigned slots, std::size_t rank) {
  StaticExtents order;
  for (std::size_t axis = 0; axis != rank; ++axis) {
    if (!has_axis(slots, axis, rank)) order.push_back(static_cast<index_t>(axis));
  }
  return order;
}

/// The static extents of `S` with its axes in `Order`.
template <any_shape S, StaticExtents Order>
struct AxisOrderRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (std::size_t i = 0; i != Order.rank; ++i) {
      const index_t axis = Order.extents[i];
      result.push_back(axis == new_axis ? 1 : S::static_extents[static_cast<std::size_t>(axis)]);
    }
    return result;
  }();
};

}  // namespace weft::detail
