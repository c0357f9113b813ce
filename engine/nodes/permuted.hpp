// The node that reorders, adds or drops axes in a way that its type gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <weft/engine/nodes/stored.hpp>
#include <weft/engine/shape/axis_sets.hpp>
#include <weft/engine/shape/index_map.hpp>

namespace weft::detail {

/// Four bits for each axis of a result, from the first: 1 more than the axis of the source that it
/// is, or 0 if it is new.
using AxisOrder = std::uint32_t;

constexpr AxisOrder packed_order(const StaticExtents& order) {
  AxisOrder packed = 0;
  for (std::size_t axis = 0; axis != order.rank; ++axis) {
    packed |= static_cast<AxisOrder>(order.extents[axis] + 1) << 4 * axis;
  }
  return packed;
}

/// The axis of the source that `axis` of the result is, or `new_axis`.
constexpr index_t source_axis(AxisOrder order, std::size_t axis) {
  return index_t{order >> 4 * axis & 15U} - 1;
}

/// One value of the source for each axis of the result, and `fill` for a new one.
template <AxisOrder Order, std::size_t Rank, std::size_t... Axis>
WEFT_HOST_INLINE std::array<index_t, sizeof...(Axis)> in_order(
    [[maybe_unused]] const std::array<index_t, Rank>& values, [[maybe_unused]] index_t fill,
    std::index_sequence<Axis...> /*axes*/) {
  return {(source_axis(Order, Axis) == new_axis
               ? fill
               : values[static_cast<std::size_t>(source_axis(Order, Axis))])...};
}

/// `Child` with its axes in `Order`, which gives the shape `S`. Those left out have extent 1.
template <tree_node Child, any_shape S, AxisOrder Order>
struct Permuted {
  using value_type = typename Child::value_type;
  static constexpr Residence residence = Child::residence;
  static constexpr IndexMap map = [] {
    IndexMap indices{};
    for (std::size_t axis = 0; axis != S::rank; ++axis) {
      if (S::static_extents[axis] == 1) continue;
      const auto source = static_cast<std::size_t>(source_axis(Order, axis));
      indices[first_slot(shape_of_t<Child>::rank) + source] = {0, 1, first_slot(S::rank) + axis};
    }
    return indices;
  }();
  S shape;
  children_of_t<Child> children;

  WEFT_INLINED_LIFETIME(Permuted);
  template <forwarded<Child> N>
  WEFT_HOST_INLINE explicit Permuted(N&& child)
      : shape(Trusted{},
              in_order<Order>(child.shape.extents(), 1, std::make_index_sequence<S::rank>{})),
        children(static_cast<N&&>(child)) {}

  template <tree_node Other>
  [[nodiscard]] Permuted<Other, S, Order> with_children(const Other& other) const {
    return Permuted<Other, S, Order>(other);
  }
};

inline namespace WEFT_PACK_NAMESPACE {

template <tree_node Child, any_shape S, AxisOrder Order, Position Where>
struct Lower<Permuted<Child, S, Order>, Where> : Lower<Child, Where> {
  static constexpr int node_count = 1 + Lower<Child, Where>::node_count;

  static WEFT_HOST_INLINE void flatten(const Permuted<Child, S, Order>& node, FlatWriter& writer) {
    *writer.nodes++ = flat_prefix(FlatNode::Kind::reindex, node_count - 1, &node.map);
    Lower<Child, Where>::flatten(only_child(node), writer);
  }
};

}  // namespace WEFT_PACK_NAMESPACE

/// Axis `i` of the result is axis `Order.extents[i]` of `source`, or a new one of extent 1 for
/// `new_axis`. The axes that are left out have extent 1.
template <StaticExtents Order, tree_node_reference Given>
WEFT_HOST_INLINE auto with_axes(Given&& source) {
  using N = std::remove_cvref_t<Given>;
  using S = shape_from_t<AxisOrderRule<shape_of_t<N>, Order>>;
  constexpr AxisOrder order = packed_order(Order);
  if constexpr (is_stored<N>) {
    constexpr std::make_index_sequence<S::rank> axes;
    return Stored<typename N::value_type, S, N::residence>{
        source.owner, source.data, S(Trusted{}, in_order<order>(source.shape.extents(), 1, axes)),
        in_order<order>(source.strides, 0, axes)};
  } else {
    return Permuted<N, S, order>(static_cast<Given&&>(source));
  }
}

}  // namespace weft::detail
