// The node for `e(subscripts...)`.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <weft/engine/nodes/shared.hpp>
#include <weft/subscripts.hpp>

namespace weft::detail {

/// An array while its axes are being narrowed. They keep their places until all are done.
template <any_shape S>
struct Narrowed {
  const S& whole;
  AxisArray<S> extents;
  AxisArray<S> strides;
  index_t offset = 0;

  /// As in NumPy, an axis with fewer than two elements keeps the stride that it had, since other
  /// libraries check it all the same.
  template <std::size_t Axis, class Given>
  WEFT_HOST_INLINE void narrow([[maybe_unused]] const Given& given) {
    if constexpr (std::same_as<Given, Range>) {
      const Subscript range = to_subscript(given);
      const auto [start, count] = taken_by(range, extents[Axis]);
      offset += count > 0 ? start * strides[Axis] : 0;
      strides[Axis] *= count > 1 ? range.step : 1;
      extents[Axis] = count;
    } else if constexpr (extent<Given>) {
      offset += checked_index<Axis>(to_index(given), whole) * strides[Axis];
    }
  }
};

template <element T, any_shape S, Residence Place, std::size_t... I, class... Subscripts>
WEFT_HOST_INLINE auto sliced_array(const Stored<T, S, Place>& array,
                                   std::index_sequence<I...> /*places*/,
                                   const Subscripts&... subscripts) {
  using Result = shape_from_t<SlicingRule<S, Subscripts...>>;
  constexpr AxisOrder order = packed_order(slicing_order<S, Subscripts...>);
  constexpr std::make_index_sequence<Result::rank> axes;
  Narrowed<S> narrowed{array.shape, array.shape.extents(), array.strides};
  (narrowed.template narrow<subscript_axes<S, Subscripts...>[I]>(subscripts), ...);
  return Stored<T, Result, Place>{array.owner,
                                  array.data + (array.shape.size() == 0 ? 0 : narrowed.offset),
                                  Result(Trusted{}, in_order<order>(narrowed.extents, 1, axes)),
                                  in_order<order>(narrowed.strides, 0, axes)};
}

/// A larger tree is never sliced operand by operand, which would take long to compile.
inline constexpr std::size_t most_sliced_bytes = 1024;

/// An operation whose result at an index follows from its operands there, and from nothing else.
template <class Operation>
concept pure_operation =
    std::same_as<Operation, Relabel> ||
    (std::is_empty_v<Operation> && !Operation::holds_function && !Operation::counts_lanes);

/// A slice of a tree of the shape `S`, as the same tree over slices of its arrays. Unlike a
/// `Reindexed`, that can run as a nest.
template <any_shape S, class Places, class... Subscripts>
class OperandSlices;

template <any_shape S, std::size_t... I, class... Subscripts>
class OperandSlices<S, std::index_sequence<I...>, Subscripts...> {
  static constexpr auto axes = subscript_axes<S, Subscripts...>;

  template <class Given>
  static constexpr bool narrows = extent<Given> || std::same_as<Given, Range>;

  /// The static extent of an operand along the axis of a subscript.
  template <tree_node N>
  static constexpr index_t extent_along(std::size_t place) {
    return extent_from_end(shape_of_t<N>::static_extents, S::rank - 1 - axes[place]);
  }

  /// Whether an operand is broadcast along all the axes that are narrowed.
  template <tree_node N>
  static constexpr bool stays_whole = ((!narrows<Subscripts> || extent_along<N>(I) == 1) && ...);

  template <tree_node N>
  static constexpr bool can_slice(const N* /*node*/) {
    return stays_whole<N> || is_stored<N>;
  }

  template <element T, pure_operation Operation, tree_node... Children>
  static constexpr bool can_slice(const Map<T, Operation, Children...>* /*node*/) {
    return (can_slice(static_cast<const Children*>(nullptr)) && ...);
  }

 public:
  /// A range may empty an axis of static extent 1, which no operand would then show.
  template <tree_node N>
  static constexpr bool suits =
      subtree_bytes<N> <= most_sliced_bytes && can_slice(static_cast<const N*>(nullptr)) &&
      ((!std::same_as<Subscripts, Range> || extent_along<N>(I) != 1) && ...);

  template <tree_node N>
  static WEFT_HOST_INLINE auto of(const N& node, const Subscripts&... subscripts) {
    (check<axes[I]>(subscripts, node.shape), ...);
    return slice(node, node.shape, subscripts...);
  }

 private:
  template <std::size_t Axis, class Given>
  static WEFT_HOST_INLINE void check([[maybe_unused]] const Given& given,
                                     [[maybe_unused]] const S& whole) {
    if constexpr (extent<Given>) checked_index<Axis>(to_index(given), whole);
  }

  /// An order of the axes of `S`, for an operand that may lack the first of them.
  template <tree_node N>
  static constexpr StaticExtents in_axes_of(StaticExtents order) {
    for (index_t& axis : order.extents) {
      axis -= S::rank - shape_of_t<N>::rank;
      if (axis < 0) axis = new_axis;
    }
    return order;
  }

  template <tree_node N>
  static WEFT_HOST_INLINE auto slice(const N& node, [[maybe_unused]] const S& whole,
                                     [[maybe_unused]] const Subscripts&... subscripts) {
    if constexpr (shape_of_t<N>::rank == 0) {
      return node;
    } else if constexpr (stays_whole<N>) {
      return with_axes<in_axes_of<N>(slicing_order<S, Subscripts...>)>(node);
    } else if constexpr (is_stored<N>) {
      const auto array = with_axes<in_axes_of<N>(slicing_order<S>)>(node);
      return sliced_array(array, std::index_sequence<I...>{},
                          for_operand<axes[I]>(subscripts, array.shape, whole)...);
    } else {
      return slice_map(node, whole, subscripts...);
    }
  }

  template <element T, class Operation, tree_node... Children>
  static WEFT_HOST_INLINE auto slice_map(const Map<T, Operation, Children...>& node, const S& whole,
                                         const Subscripts&... subscripts) {
    using Result = Map<T, Operation,
                       decltype(slice(std::declval<const Children&>(), whole, subscripts...))...>;
    return [&]<std::size_t... Child>(std::index_sequence<Child...>) WEFT_INLINED {
      return Result(Operation{}, slice(child_at<Child>(children(node)), whole, subscripts...)...);
    }(std::index_sequence_for<Children...>{});
  }

  /// A subscript for an operand of the shape `own`, which keeps its one element where it is
  /// broadcast.
  template <std::size_t Axis, class Given, any_shape Own>
  static WEFT_HOST_INLINE auto for_operand(const Given& given, [[maybe_unused]] const Own& own,
                                           [[maybe_unused]] const S& whole) {
    if constexpr (!narrows<Given>) {
      return given;
    } else if constexpr (extent<Given>) {
      return own.extents()[Axis] == whole.extents()[Axis] ? to_index(given) : 0;
    } else if constexpr (Own::static_extents[Axis] == 1) {
      return all;
    } else {
      return own.extents()[Axis] == whole.extents()[Axis] ? given : range(0, 1);
    }
  }
};

/// The static extents of a slice that keeps every axis, with 1 for those that an integer indexes.
template <any_shape S, class... Subscripts>
struct NarrowingRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (const index_t extent : S::static_extents) result.push_back(extent);
    std::size_t i = 0;
    for (const auto kind : {subscript_kind<Subscripts>...}) {
      const std::size_t axis = subscript_axes<S, Subscripts...>[i++];
      if (kind == Subscript::Kind::range) result.extents[axis] = dyn;
      if (kind == Subscript::Kind::index) result.extents[axis] = 1;
    }
    return result;
  }();
};

/// A slice whose type says where each axis goes, so that a statement can be cut through it.
template <tree_node N, std::size_t... I, class... Subscripts>
auto sliced_in_place(const N& node, std::index_sequence<I...> /*places*/,
                     const Subscripts&... subscripts) {
  using S = shape_of_t<N>;
  std::array<Subscript, S::rank> ranges{};
  const auto narrow = [&]<std::size_t Axis, class Given>([[maybe_unused]] const Given& given) {
    if constexpr (std::same_as<Given, Range>) {
      ranges[Axis] = to_subscript(given);
    } else if constexpr (extent<Given>) {
      const index_t index = checked_index<Axis>(to_index(given), node.shape);
      ranges[Axis] = to_subscript(range(index, index + 1));
    }
  };
  (narrow.template operator()<subscript_axes<S, Subscripts...>[I]>(subscripts), ...);
  using Kept = shape_from_t<NarrowingRule<S, Subscripts...>>;
  auto kept =
      reindex_node<Kept, Picks::in_place>(node, slicing(node.shape.extents(), ranges, S::rank));
  if constexpr (((!extent<Subscripts> && subscript_kind<Subscripts> != Subscript::Kind::new_axis) &&
                 ...)) {
    return kept;
  } else {
    return with_axes<slicing_order<S, Subscripts...>>(std::move(kept));
  }
}

/// NumPy's basic slicing. Throws `IndexError` for an index out of range.
template <tree_node N, class... Subscripts>
WEFT_HOST_INLINE auto sliced(const N& node, const Subscripts&... subscripts) {
  using S = shape_of_t<N>;
  using Operands = OperandSlices<S, std::index_sequence_for<Subscripts...>, Subscripts...>;
  if constexpr (((!extent<Subscripts> && !std::same_as<Subscripts, Range>) && ...)) {
    return with_axes<slicing_order<S, Subscripts...>>(node);
  } else if constexpr (is_stored<N>) {
    return sliced_array(node, std::index_sequence_for<Subscripts...>{}, subscripts...);
  } else if constexpr (traced_node<N>) {
    return traced_slice(node, subscripts...);
  } else if constexpr (has_parts<N>) {
    return sliced_in_place(node, std::index_sequence_for<Subscripts...>{}, subscripts...);
  } else if constexpr (Operands::template suits<N>) {
    return Operands::of(node, subscripts...);
  } else {
    using Result = shape_from_t<SlicingRule<S, Subscripts...>>;
    const std::array<Subscript, sizeof...(Subscripts)> list{to_subscript(subscripts)...};
    return reindex_node<Result>(node, slicing(node.shape.extents(), list, Result::rank));
  }
}

}  // namespace weft::detail
