// Reading by index, as NumPy's `take`, `take_along_axis` and `e[rows, columns]` do.
// A negative index counts from the end; one that is out of range is an `IndexError`.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>

#include <weft/engine/diagnostics/indices.hpp>
#include <weft/engine/nodes/checked.hpp>
#include <weft/engine/nodes/lines.hpp>
#include <weft/evaluation.hpp>
#include <weft/kernels/ops/gather.hpp>
#include <weft/reductions.hpp>
#include <weft/reshape.hpp>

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

/// `indices` counted from the start of `axis`, and checked when they are evaluated. Unless it
/// `Wraps`, a negative one is out of range.
template <bool Wraps = true, expression I>
auto checked_indices(const I& indices, const IndexedAxis& axis) {
  static_assert(integer<typename I::value_type>, "weft: indices must be integers");
  const auto held = reusable(
      as_type<std::conditional_t<integer<typename I::value_type>, lane_type_t<I>, index_t>>(
          indices));
  using Wide = resized_t<typename decltype(held)::value_type, 8>;
  const auto wide = as_type<std::conditional_t<Wraps, Wide, std::uint64_t>>(held);
  const auto checking = combine_operands<index_t>(CheckIndex{}, Scalar<bool>{true}, node_of(wide),
                                                  Scalar<index_t>{axis.extent});
  return Checked(node_of(checking), IndexReport<node_t<decltype(held)>>{node_of(held), axis});
}

/// The one axis that `Axes<N>` names in `E`.
template <expression E, int N>
struct GatheredAxis {
  static constexpr unsigned slots = checked_slots<Axes<N>, E::rank>();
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

/// Whether `indices` suit `take_along` and its like; if not, this gives the one compile error.
template <expression E, expression I, int N>
constexpr bool can_index_along() {
  static_assert(
      I::rank == E::rank,
      "weft: the indices need the rank of the operand; add axes with newaxis or keepdims");
  if constexpr (I::rank == E::rank) return checked_slots<Axes<N>, E::rank>() != 0;
  return false;
}

/// The same for `take` and `scatter_add`.
template <expression E, value I, int N>
constexpr bool can_take() {
  constexpr bool fits = E::rank - 1 + shape_t<I>::rank <= max_rank;
  static_assert(fits, "weft: the rank is at most 8");
  return checked_slots<Axes<N>, E::rank>() != 0 && fits;
}

/// The same for `take` with indices for several axes.
template <expression E, value... I>
constexpr bool can_take_together() {
  constexpr int count = sizeof...(I);
  constexpr bool has_axes = count != 0 && count <= E::rank;
  static_assert(has_axes, "weft: the tuple needs from one index up to one for each axis");
  static_assert(shapes_broadcast<shape_t<I>...>, "weft: cannot broadcast these indices together");
  if constexpr (has_axes && shapes_broadcast<shape_t<I>...>) {
    constexpr bool fits = E::rank - count + broadcast_t<shape_t<I>...>::rank <= max_rank;
    static_assert(fits, "weft: the rank is at most 8");
    return fits;
  }
  return false;
}

/// The slices of `source` at `checked` indices along an axis.
template <index_t Axis, tree_node Source, tree_node I>
auto gather_slices(const Source& source, const I& checked, const IndexedAxis& axis) {
  constexpr int rank = shape_of_t<Source>::rank;
  constexpr int index_rank = shape_of_t<I>::rank;
  return gather_lines<canonical_t<typename Source::value_type>, held_t<Source>>(
      with_axes<take_order(rank, Axis, index_rank, true)>(
          Lines<first_slot(rank) + Axis, Source>(source)),
      with_axes<take_order(rank, Axis, index_rank, false)>(checked), axis);
}

template <any_shape S, std::size_t Count>
struct MergedAxesRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    result.push_back(dyn);
    for (std::size_t axis = Count; axis != S::rank; ++axis)
      result.push_back(S::static_extents[axis]);
    return result;
  }();
};

/// A tree whose first axis stands for `Count` axes of another: the index along it is `origin`, plus
/// each of their indices times its step.
template <tree_node N, std::size_t Count>
struct MergedAxes {
  N node;
  std::array<index_t, Count> steps;
  index_t origin;
};

/// For stored elements that axis takes the longest step that meets them all, so any strides will
/// do.
template <std::size_t Count, tree_node N>
auto merged_axes(const N& source) {
  using S = shape_from_t<MergedAxesRule<shape_of_t<N>, Count>>;
  auto strides = dense_strides(source.shape);
  if constexpr (is_stored<N>) strides = source.strides;
  const auto& given = source.shape.extents();
  index_t unit = 0;
  for (std::size_t axis = 0; axis != Count; ++axis) {
    if (given[axis] > 1) unit = std::gcd(unit, strides[axis]);
  }
  std::array<index_t, Count> steps{};
  index_t origin = 0;
  AxisArray<S> extents{1};
  for (std::size_t axis = 0; axis != Count; ++axis) {
    if (given[axis] > 1 && unit != 0) steps[axis] = strides[axis] / unit;
    const index_t reach = steps[axis] * (given[axis] - 1);
    origin += reach < 0 ? -reach : 0;
    extents[0] += reach < 0 ? -reach : reach;
  }
  if (element_count(Extents(given).first(Count)) == 0) extents[0] = 0;
  std::copy(given.begin() + Count, given.end(), extents.begin() + 1);
  if constexpr (is_stored<N>) {
    AxisArray<S> own{unit};
    std::copy(strides.begin() + Count, strides.end(), own.begin() + 1);
    using Array = Stored<typename N::value_type, S, N::residence>;
    auto* const lowest = source.shape.size() == 0 ? source.data : source.data - origin * unit;
    return MergedAxes<Array, Count>{
        {source.owner, lowest, S(Trusted{}, extents), own}, steps, origin};
  } else {
    const auto node = node_of(viewed_by(Reshaping{}, S(extents), wrap_node(source)));
    return MergedAxes<std::remove_const_t<decltype(node)>, Count>{node, steps, origin};
  }
}

/// `e[indices...]` of NumPy.
template <expression E, std::size_t... Axis, expression... I>
auto take_together(const E& e, std::index_sequence<Axis...> /*axes*/, const I&... indices) {
  const std::array axes{GatheredAxis<E, int{Axis}>::of(e, "take")...};
  const index_t count = broadcast_shapes("take", indices.shape()...).size();
  const index_t slice_size = element_count(Extents(e.shape().extents()).subspan(axes.size()));
  for (const IndexedAxis& axis : axes) {
    if (axis.extent == 0 && count != 0 && slice_size != 0) throw_nothing_to_index(axis);
  }
  return gathered(node_of(e), [&](const auto& source) {
    const auto merged = merged_axes<sizeof...(I)>(source);
    const auto offsets = (merged.origin + ... +
                          (wrap_node(checked_indices(indices, axes[Axis])) * merged.steps[Axis]));
    return gather_slices<0>(merged.node, node_of(offsets), axes[0]);
  });
}

}  // namespace detail

/// The slices of `e` at `indices` along an axis, which the axes of `indices` replace. Lazy.
template <expression E, detail::value I, int N = 0>
auto take(const E& e, const I& indices, detail::Axes<N> /*axis*/ = {}) {
  if constexpr (detail::can_take<E, I, N>()) {
    using Axis = detail::GatheredAxis<E, N>;
    const detail::IndexedAxis along = Axis::of(e, "take");
    const auto checked =
        detail::checked_indices(detail::wrap_node(detail::node_of(indices)), along);
    return detail::gathered(detail::node_of(e), [&](const auto& source) {
      return detail::gather_slices<Axis::number>(source, checked, along);
    });
  } else {
    return detail::stand_in(e);
  }
}

/// NumPy's `e[rows, columns]`: indices for each of the leading axes, which are broadcast together
/// and whose axes replace those. Lazy.
template <expression E, class... I>
  requires(detail::value<std::remove_cvref_t<I>> && ...)
auto take(const E& e, const std::tuple<I...>& indices) {
  if constexpr (detail::can_take_together<E, std::remove_cvref_t<I>...>()) {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...> axes) {
      return detail::take_together(e, axes,
                                   detail::wrap_node(detail::node_of(std::get<Axis>(indices)))...);
    }(std::index_sequence_for<I...>{});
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

}  // namespace weft
