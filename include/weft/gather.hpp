// Reading and writing by index, as NumPy's `take`, `take_along_axis` and `put_along_axis` do.
// A negative index counts from the end; one that is out of range is an `IndexError`.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>

#include <weft/engine/diagnostics/indices.hpp>
#include <weft/engine/nodes/checked.hpp>
#include <weft/engine/nodes/lines.hpp>
#include <weft/evaluation.hpp>
#include <weft/kernels/ops/gather.hpp>
#include <weft/reductions.hpp>

namespace weft {
namespace detail {

/// Throws for the first of `indices` that is out of range.
template <tree_node Indices>
struct IndexReport {
  Indices indices;
  IndexedAxis axis;

  WEFT_PER_TARGET void operator()() const {
    report_bad_index(flat_stage<resized_t<typename Indices::value_type, 8>>(lowerable(indices)),
                     axis);
  }
};

/// `indices` counted from the start of `axis`, and checked when they are evaluated.
template <expression I>
auto checked_indices(const I& indices, const IndexedAxis& axis) {
  static_assert(integer<typename I::value_type>, "weft: indices must be integers");
  const auto held = reusable(
      as_type<std::conditional_t<integer<typename I::value_type>, lane_type_t<I>, index_t>>(
          indices));
  const auto wide = as_type<resized_t<typename decltype(held)::value_type, 8>>(held);
  const auto checking = combine_operands<index_t>(CheckIndex{}, Scalar<bool>{true}, node_of(wide),
                                                  Scalar<index_t>{axis.extent});
  return Checked(node_of(checking), IndexReport<node_t<decltype(held)>>{node_of(held), axis});
}

/// The one axis that `Axes<N>` names in `E`.
template <expression E, int N>
struct GatheredAxis {
  static constexpr unsigned slots = checked_slots<Axes<N>, E::rank>();
  static constexpr bool exists = slots != 0;
  static constexpr auto slot = static_cast<std::size_t>(std::countr_zero(slots));
  static constexpr index_t number = N < 0 ? N + E::rank : N;

  static IndexedAxis of(const E& e, const char* operation) {
    return {operation, number, e.shape()[number]};
  }
};

/// The elements at `indices` of the lines whose addresses are `lines`, and which hold `Held`.
template <element T, element Held = T, tree_node L, tree_node I>
auto gather_lines(const L& lines, const I& indices, const IndexedAxis& axis) {
  static_assert(broadcasts_with<shape_of_t<L>, shape_of_t<I>>,
                "weft: cannot broadcast the other axes of these shapes");
  broadcast_shapes(axis.operation, lines.shape, indices.shape);
  // The first constant is the stride of the lines, which the planner fills in.
  auto result = combine_operands<T>(Gather<Held>{}, Scalar<index_t>{0}, lines, indices);
  if (axis.extent == 0 && result.size() != 0) throw_nothing_to_index(axis);
  return result;
}

/// The arrays in a tree of cheap operations on arrays and scalars; -1 for any other tree.
template <class N>
inline constexpr int cheap_arrays = is_stored<N> ? 1 : -1;
template <element T>
inline constexpr int cheap_arrays<Scalar<T>> = 0;
template <element T, class Operation, tree_node... Children>
inline constexpr int cheap_arrays<Map<T, Operation, Children...>> =
    Operation::cost == Cost::low && ((cheap_arrays<Children> >= 0) && ...)
        ? (0 + ... + cheap_arrays<Children>)
        : -1;

/// Such a tree, of this shape, on what `gather` takes from each of its arrays.
template <tree_node N, any_shape S, class Gatherer>
auto on_gathered(const N& node, const S& shape, const Gatherer& gather) {
  if constexpr (is_stored<N>) {
    return node_of(
        gather(reindex_node<S>(node, stretching(node.shape.extents(), shape.extents()))));
  } else if constexpr (cheap_arrays<N> == 0) {
    return node;
  } else {
    return hana::unpack(children(node), [&](const auto&... child) {
      return node_of(combine_operands<canonical_t<typename N::value_type>>(
          node.operation, on_gathered(child, shape, gather)...));
    });
  }
}

/// `gather(source)`. Cheap operations are moved behind the gather, so that only the elements that
/// it reads are computed. With several arrays, that pays only if it reads few.
template <tree_node N, class Gatherer>
auto gathered(const N& source, const Gatherer& gather) {
  if constexpr (is_stored<N> || cheap_arrays<N> < 1) {
    return gather(source);
  } else if constexpr (cheap_arrays<N> == 1) {
    return wrap_node(on_gathered(source, source.shape, gather));
  } else {
    const auto late = wrap_node(on_gathered(source, source.shape, gather));
    return either_of(late.size() <= source.shape.size() / 2, late, gather(source));
  }
}

/// The axes of `take`'s result, as those of its source or else those of its indices.
constexpr StaticExtents take_order(int source_rank, index_t axis, int index_rank, bool of_source) {
  StaticExtents order;
  for (index_t i = 0; i != axis; ++i) order.push_back(of_source ? i : new_axis);
  for (index_t i = 0; i != index_rank; ++i) order.push_back(of_source ? new_axis : i);
  for (index_t i = axis + 1; i != source_rank; ++i) order.push_back(of_source ? i : new_axis);
  return order;
}

/// Whether `indices` suit `take_along` and `put_along`; if not, this gives the one compile error.
template <expression E, expression I, int N>
constexpr bool can_index_along() {
  static_assert(
      I::rank == E::rank,
      "weft: the indices need the rank of the operand; add axes with newaxis or keepdims");
  if constexpr (I::rank == E::rank) return GatheredAxis<E, N>::exists;
  return false;
}

/// Gives the one compile error if static extents keep `Values` from going to `Indices` of `Lines`.
template <any_shape Lines, any_shape Indices, any_shape Values>
constexpr void check_static_put() {
  static_assert(broadcasts_with<Lines, Indices>,
                "weft: cannot broadcast the other axes of these shapes");
  if constexpr (broadcasts_with<Lines, Indices>) {
    static_assert(broadcasts_to<Values, broadcast_t<Lines, Indices>>,
                  "weft: cannot broadcast the values to the indices");
  }
}

}  // namespace detail

/// The slices of `e` at `indices` along an axis, which the axes of `indices` replace. Lazy.
template <expression E, detail::value I, int N = 0>
auto take(const E& e, const I& indices, detail::Axes<N> /*axis*/ = {}) {
  using Axis = detail::GatheredAxis<E, N>;
  constexpr int index_rank = detail::shape_t<I>::rank;
  static_assert(E::rank - 1 + index_rank <= detail::max_rank, "weft: the rank is at most 8");
  if constexpr (Axis::exists && E::rank - 1 + index_rank <= detail::max_rank) {
    const detail::IndexedAxis along = Axis::of(e, "take");
    const auto checked =
        detail::with_axes<detail::take_order(E::rank, Axis::number, index_rank, false)>(
            detail::checked_indices(detail::wrap_node(detail::node_of(indices)), along));
    return detail::gathered(detail::node_of(e), [&]<class Source>(const Source& source) {
      return detail::gather_lines<detail::canonical_t<typename Source::value_type>,
                                  detail::held_t<Source>>(
          detail::with_axes<detail::take_order(E::rank, Axis::number, index_rank, true)>(
              detail::Lines<Axis::slot, Source>(source)),
          checked, along);
    });
  } else {
    return detail::stand_in(e);
  }
}

/// Does not compile: the axis is `axis<N>`.
template <expression E, detail::value I, std::integral Axis>
auto take(const E& e, const I& indices, Axis /*axis*/) {
  static_cast<void>(detail::checked_slots<Axis, E::rank>());
  return weft::take(e, indices);
}

/// For each index, that element of its own line of `e` along an axis. `indices` has the rank of
/// `e`, and their other axes broadcast. Lazy.
template <expression E, expression I, int N = -1>
auto take_along(const E& e, const I& indices, detail::Axes<N> /*axis*/ = {}) {
  if constexpr (detail::can_index_along<E, I, N>()) {
    using Axis = detail::GatheredAxis<E, N>;
    const detail::IndexedAxis along = Axis::of(e, "take_along");
    const auto checked = detail::checked_indices(indices, along);
    return detail::gathered(detail::node_of(e), [&]<class Source>(const Source& source) {
      return detail::gather_lines<detail::canonical_t<typename Source::value_type>,
                                  detail::held_t<Source>>(detail::Lines<Axis::slot, Source>(source),
                                                          checked, along);
    });
  } else {
    return detail::stand_in(e);
  }
}

inline namespace WEFT_PACK_NAMESPACE {

/// Writes `values` to the elements that `take_along(dst, indices, axis)` would read. Of repeated
/// indices, the last in row-major order wins. The indices and values are evaluated first.
template <expression D, expression I, detail::value V, int N = -1,
          detail::any_executor X = detail::writer_t<D>>
void put_along(D&& dst, const I& indices, const V& values, detail::Axes<N> /*axis*/ = {},
               const X& executor = {}) {
  using Target = std::remove_cvref_t<D>;
  using T = typename Target::value_type;
  using detail::residence_of;
  if constexpr (detail::can_assign<D, T>() && detail::can_index_along<Target, I, N>() &&
                detail::can_run<X, residence_of<Target>, residence_of<I>, residence_of<V>>()) {
    using Axis = detail::GatheredAxis<Target, N>;
    const detail::IndexedAxis along = Axis::of(dst, "put_along");
    auto lines = detail::collapse<Axis::slots>(dst.shape());
    detail::check_static_put<decltype(lines), detail::shape_t<I>, detail::shape_t<V>>();
    const auto shape = detail::broadcast_shapes("put_along", lines, indices.shape());
    detail::check_broadcast_to(detail::node_of(values).shape.extents(), shape.extents(),
                               "put_along");
    if (shape.size() == 0) return;
    if (along.extent == 0) detail::throw_nothing_to_index(along);
    const auto [positions, elements] = detail::evaluated_together(
        detail::checked_indices(indices, along),
        detail::operand_as<detail::canonical_t<T>>(values, "put_along"), executor);
    detail::Backend<X>::scatter(
        detail::plan_scatter(detail::flat_memory(detail::node_of(dst)), along, shape.extents(),
                             detail::flat_memory(positions), detail::flat_memory(elements)),
        executor);
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
