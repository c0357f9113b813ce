// The same elements under other indices. None of these copies: stored elements give a view, and a
// lazy expression gives a lazy one.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <weft/detail/one_axis.hpp>
#include <weft/engine/shape/rearranging.hpp>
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

/// The axes of an array of this rank, once axis `from` has moved to `to`.
constexpr StaticExtents order_after_move(std::size_t from, std::size_t to, std::size_t rank) {
  StaticExtents order;
  for (std::size_t axis = 0, next = 0; axis != rank; ++axis) {
    if (next == from) ++next;
    order.push_back(static_cast<index_t>(axis == to ? from : next++));
  }
  return order;
}

/// The axes of a vector that is to lie along `axis` of an array of this rank.
constexpr StaticExtents only_axis(std::size_t axis, std::size_t rank) {
  StaticExtents order;
  while (order.rank != rank) order.push_back(order.rank == axis ? 0 : new_axis);
  return order;
}

template <any_shape S, bool IsMain>
struct DiagonalRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (std::size_t axis = 2; axis != S::rank; ++axis) result.push_back(S::static_extents[axis]);
    // `dyn` is below every extent.
    result.push_back(IsMain ? std::min(S::static_extents[0], S::static_extents[1]) : dyn);
    return result;
  }();
};

template <bool IsMain, bool Writable, expression E>
auto diagonal_of(const E& e, index_t k) {
  static_assert(E::rank >= 2, "weft: diagonal needs two axes");
  if constexpr (E::rank >= 2) {
    using S = shape_from_t<DiagonalRule<typename E::shape_type, IsMain>>;
    return wrap_node<Writable>(reindex_node<S>(node_of(e), diagonal_map(e.shape().extents(), k)));
  } else {
    return stand_in(e);
  }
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

/// `e` with axis `From` moved so that it is axis `To`. The others keep their order.
template <int From, int To, expression E>
[[nodiscard]] auto moveaxis(E&& e) {
  constexpr int rank = detail::rank_of<E>;
  using Source = detail::OneAxis<From, rank>;
  if constexpr (Source::exists) {
    using Target = detail::OneAxis<To, rank>;
    constexpr auto order = detail::order_after_move(Source::number, Target::number, rank);
    return detail::wrap_node<detail::writable<E>>(detail::with_axes<order>(detail::node_of(e)));
  } else {
    return detail::stand_in(e);
  }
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

/// The last two axes exchanged, as for a batch of matrices.
template <expression E>
[[nodiscard]] auto matrix_transpose(E&& e) {
  return weft::moveaxis<-1, -2>(e);
}

/// `e` in reverse order along the axes that are named, or else along all.
template <expression E, class Axes = detail::KeepDims>
[[nodiscard]] auto flip(E&& e, Axes /*axes*/ = {}) {
  using S = typename std::remove_cvref_t<E>::shape_type;
  const auto& node = detail::node_of(e);
  return detail::wrap_node<detail::writable<E>>(detail::reindex_node<S, detail::Picks::in_place>(
      node, detail::flipping(node.shape.extents(), detail::reduced_slots<S::rank, Axes>())));
}

/// `e` with a new axis of static extent 1, which is axis `N` of the result.
template <expression E, int N = 0>
[[nodiscard]] auto expand_dims(E&& e, detail::Axes<N> /*axis*/ = {}) {
  constexpr int rank = detail::rank_of<E>;
  if constexpr (detail::has_room_for_axis<rank>() && detail::OneAxis<N, rank + 1>::exists) {
    return detail::wrap_node<detail::writable<E>>(
        detail::with_new_axis<detail::OneAxis<N, rank + 1>::number>(detail::node_of(e)));
  } else {
    return detail::stand_in(e);
  }
}

/// `e` without these axes. Throws `ShapeError` unless each has extent 1.
template <expression E, int... N>
[[nodiscard]] auto squeeze(E&& e, detail::Axes<N...> /*axes*/) {
  using S = typename std::remove_cvref_t<E>::shape_type;
  constexpr unsigned slots = detail::checked_slots<detail::Axes<N...>, S::rank>();
  static_assert(detail::broadcasts_to<S, detail::collapsed_t<S, slots>>,
                "weft: squeeze drops only axes of extent 1");
  detail::check_squeezable(e.shape().extents(), slots);
  return [&e]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    return detail::slice_node<detail::writable<E>>(
        detail::node_of(e), std::conditional_t<detail::has_axis(slots, Axis, S::rank), index_t,
                                               std::remove_const_t<decltype(all)>>{}...);
  }(std::make_index_sequence<S::rank>{});
}

/// The elements `e(i, i + k, ...)`, along a new last axis that replaces the first two.
template <expression E>
[[nodiscard]] auto diagonal(E&& e, index_t k) {
  return detail::diagonal_of<false, detail::writable<E>>(e, k);
}

/// The main diagonal, whose extent is static if those of the two axes are.
template <expression E>
[[nodiscard]] auto diagonal(E&& e) {
  return detail::diagonal_of<true, detail::writable<E>>(e, 0);
}

/// A `std::tuple` of the operands, each stretched to the shape that they broadcast to.
template <expression... E>
  requires(sizeof...(E) > 0)
[[nodiscard]] auto broadcast_arrays(E&&... e) {
  static_assert(detail::shapes_broadcast<detail::shape_t<std::remove_cvref_t<E>>...>,
                "weft: cannot broadcast these shapes");
  const auto common = detail::broadcast_shapes("broadcast_arrays", e.shape()...);
  return std::tuple{weft::broadcast_to(e, common)...};
}

/// A `std::tuple` of grids, of which number `i` has `e[i]` along axis `i`: NumPy's `meshgrid` with
/// `indexing="ij"`.
template <expression... E>
  requires(sizeof...(E) > 0)
[[nodiscard]] auto meshgrid_ij(E&&... e) {
  static_assert(((detail::rank_of<E> == 1) && ...), "weft: meshgrid takes operands of rank 1");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return weft::broadcast_arrays(detail::wrap_node(
        detail::with_axes<detail::only_axis(I, sizeof...(E))>(detail::node_of(e)))...);
  }(std::index_sequence_for<E...>{});
}

/// The same with the first two axes exchanged, as NumPy has them by default.
template <expression... E>
  requires(sizeof...(E) > 0)
[[nodiscard]] auto meshgrid(E&&... e) {
  constexpr int second = sizeof...(E) > 1 ? 1 : 0;
  return std::apply(
      [](const auto&... grid) { return std::tuple{weft::moveaxis<0, second>(grid)...}; },
      weft::meshgrid_ij(e...));
}

/// A `std::vector` of the slices of `e` at each index of an axis.
template <expression E, int N = 0>
[[nodiscard]] auto unstack(E&& e, detail::Axes<N> /*axis*/ = {}) {
  using Axis = detail::OneAxis<N, detail::rank_of<E>>;
  if constexpr (Axis::exists) {
    const auto at = [&e](index_t i) {
      return detail::wrap_node<detail::writable<E>>(
          detail::sliced_along<Axis::number>(detail::node_of(e), i));
    };
    std::vector<decltype(at(0))> slices;
    for (index_t i = 0; i != e.shape()[N]; ++i) slices.push_back(at(i));
    return slices;
  }
}

}  // namespace weft
