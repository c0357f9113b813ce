// For the functions that work along one axis.
#pragma once

#include <cstddef>
#include <utility>

#include <weft/apply.hpp>
#include <weft/axes.hpp>

namespace weft::detail {

/// The axis that `axis<N>` names in an array of this rank. A bad one gives the one compile error.
template <int N, int Rank>
struct OneAxis {
  static constexpr unsigned slots = checked_slots<Axes<N>, Rank>();
  static constexpr bool exists = slots != 0;
  static constexpr auto number = static_cast<std::size_t>(!exists ? 0 : N < 0 ? N + Rank : N);
  static constexpr std::size_t slot = first_slot(Rank) + number;
};

/// The axis of a call that names none, which only rank 1 may do.
template <int Rank>
constexpr Axes<0> sole_axis() {
  static_assert(Rank == 1,
                "weft: name the axis, as axis<0>; to take all elements, reshape(e, -1) first");
  return {};
}

/// Whether an array of this rank can take another axis; if not, this gives the one compile error.
template <int Rank>
constexpr bool has_room_for_axis() {
  static_assert(Rank < max_rank, "weft: the rank is at most 8, and this needs one more axis");
  return Rank < max_rank;
}

template <any_shape S, std::size_t Axis, index_t Extent>
struct OtherExtentRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (const index_t extent : S::static_extents) {
      result.push_back(result.rank == Axis ? Extent : extent);
    }
    return result;
  }();
};

/// `S` with another static extent, or `dyn`, along one axis.
template <any_shape S, std::size_t Axis, index_t Extent = dyn>
using with_extent_t = shape_from_t<OtherExtentRule<S, Axis, Extent>>;

/// The axes of an array of this rank, with a new one that becomes `axis`.
constexpr StaticExtents order_with_new_axis(std::size_t axis, std::size_t rank) {
  StaticExtents order;
  for (index_t next = 0; order.rank <= rank;)
    order.push_back(order.rank == axis ? new_axis : next++);
  return order;
}

template <std::size_t Axis, tree_node N>
auto with_new_axis(const N& node) {
  return with_axes<order_with_new_axis(Axis, shape_of_t<N>::rank)>(node);
}

/// `node` with an integer or a range for one axis.
template <std::size_t Axis, tree_node N, subscript Given>
auto sliced_along(const N& node, const Given& given) {
  return [&]<std::size_t... Before>(std::index_sequence<Before...>) {
    return sliced(node, (static_cast<void>(Before), all)..., given);
  }(std::make_index_sequence<Axis>{});
}

/// The tree of `e`, with exactly the type `T`.
template <element T, expression E>
auto node_as(const E& e) {
  if constexpr (std::same_as<typename E::value_type, T>) {
    return node_of(e);
  } else {
    return node_of(cast_operand<T>(e));
  }
}

}  // namespace weft::detail
