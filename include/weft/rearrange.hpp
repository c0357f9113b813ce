// The same elements under other indices. None of these copies: stored elements give a view, and a
// lazy expression gives a lazy one.
#pragma once

#include <type_traits>
#include <utility>

#include <weft/view.hpp>

namespace weft {
namespace detail {

/// Whether `order` names each of `rank` axes once.
constexpr bool is_permutation_of(Extents order, index_t rank) {
  unsigned seen = 0;
  for (const index_t axis : order) {
    if (axis < 0 || axis >= rank) return false;
    seen |= 1U << axis;
  }
  return static_cast<index_t>(order.size()) == rank && seen + 1 == 1U << rank;
}

}  // namespace detail

/// Axis `i` of the result is axis `Order[i]` of `e`; a negative one counts from the end.
template <int... Order, expression E>
[[nodiscard]] auto permute(E&& e) {
  using S = typename std::remove_cvref_t<E>::shape_type;
  constexpr detail::StaticExtents order{{(Order < 0 ? Order + S::rank : Order)...},
                                        sizeof...(Order)};
  if constexpr (detail::is_permutation_of(detail::Extents(order.extents).first(order.rank),
                                          S::rank)) {
    return detail::wrap_node<detail::writable<E>>(detail::with_axes<order>(detail::node_of(e)));
  } else {
    static_assert(detail::never<E>, "weft: permute must name every axis once");
    return detail::stand_in(e);
  }
}

/// The axes in reverse order.
template <expression E>
[[nodiscard]] auto transpose(E&& e) {
  constexpr int rank = std::remove_cvref_t<E>::rank;
  return [&e]<int... Axis>(std::integer_sequence<int, Axis...>) {
    return weft::permute<(rank - 1 - Axis)...>(e);
  }(std::make_integer_sequence<int, rank>{});
}

/// `e` stretched to `shape`. Throws `ShapeError` if it does not broadcast to it.
template <expression E, detail::any_shape S>
[[nodiscard]] auto broadcast_to(E&& e, const S& shape) {
  static_assert(detail::broadcasts_to<typename std::remove_cvref_t<E>::shape_type, S>,
                "weft: cannot broadcast the first shape to the second");
  const auto& node = detail::node_of(e);
  return detail::wrap_node<detail::writable<E>>(
      detail::reindex_node<S, detail::Picks::by_broadcast>(
          node, detail::stretching(node.shape.extents(), shape.extents())));
}

/// A contiguous tensor or view with other extents, of which one may be -1. Throws `ShapeError` if
/// it is not contiguous, or if the size differs.
template <expression E, class... Arguments>
  requires detail::shape_arguments<Arguments...>
[[nodiscard]] auto reshape(E&& t, const Arguments&... extents) {
  using Node = detail::node_t<std::remove_cvref_t<E>>;
  using S = decltype(detail::to_shape(extents...));
  static_assert(detail::is_stored<Node>, "weft: reshape needs a tensor or a view; eval(e) first");
  // After that error, a view stands in for the result even if `t` has no stored leaf.
  constexpr auto place =
      Node::residence == detail::Residence::anywhere ? detail::Residence::host : Node::residence;
  detail::Stored<typename Node::value_type, S, place> result;
  if constexpr (detail::is_stored<Node>) {
    detail::AxisArray<S> target;
    if constexpr ((detail::extent<Arguments> && ...)) {
      target = {detail::to_extent(extents)...};
    } else {
      target = detail::to_shape(extents...).extents();
    }
    const Node& node = detail::node_of(t);
    detail::resolve_reshape(node.shape.extents(), node.strides, target);
    result = {node.owner, node.data, S(target), detail::dense_strides(S(target))};
  }
  return detail::wrap_node<detail::writable<E>>(std::move(result));
}

}  // namespace weft
