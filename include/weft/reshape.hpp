// Splitting and merging axes. Where strides can do that, nothing is copied. Anything else is laid
// out in memory when it is evaluated: in the destination, if it is all that is assigned.
#pragma once

#include <cstddef>
#include <type_traits>

#include <weft/engine/nodes/computed.hpp>
#include <weft/engine/nodes/counter.hpp>
#include <weft/engine/nodes/either.hpp>
#include <weft/engine/nodes/joined.hpp>
#include <weft/rearrange.hpp>

namespace weft {
namespace detail {

/// The same elements in the same order.
struct Reshaping {
  static constexpr const char* name = "reshape";
  static constexpr bool keeps_order = true;

  template <any_shape S, any_shape From>
  [[nodiscard]] AxisArray<S> strides(const S& shape, const From& /*source*/) const {
    return dense_strides(shape);
  }
};

/// Windows that start `step` apart along `Axis`, under a new first axis that runs along each. In
/// that order a nest fills its lanes from several windows.
template <std::size_t Axis>
struct Windowing {
  static constexpr const char* name = "windows";
  static constexpr bool keeps_order = false;
  index_t step;

  template <any_shape S, std::size_t Rank>
  [[nodiscard]] AxisArray<S> over(const S& shape, const std::array<index_t, Rank>& source) const {
    AxisArray<S> result{source[Axis]};
    std::ranges::copy(source, result.begin() + 1);
    if (shape.extents()[Axis + 1] > 1) result[Axis + 1] *= step;
    return result;
  }

  template <any_shape S, any_shape From>
  [[nodiscard]] AxisArray<S> strides(const S& shape, const From& source) const {
    return over(shape, dense_strides(source));
  }
};

/// The lazy view that `pass` gives of `e`.
template <view_pass Pass, any_shape S, expression E>
auto viewed_by(const Pass& pass, const S& shape, const E& e) {
  using T = typename E::value_type;
  return typed_like<T>(
      wrap_node(computed_by<computed_t<T>>(pass, shape, node_as<computed_t<T>>(e))));
}

/// `in_place` if that `applies`, and else the same values by way of a copy.
template <tree_node InPlace, expression Copied>
auto unless_copied(bool applies, InPlace in_place, const Copied& copied) {
  return wrap_node(Either<InPlace, node_t<Copied>, Choice::of_layout>(applies, std::move(in_place),
                                                                      node_of(copied)));
}

/// Whether `N` is elementwise work on arrays and scalars alone.
template <class N>
inline constexpr bool is_elementwise = is_stored<N>;
template <element T>
inline constexpr bool is_elementwise<Scalar<T>> = true;
template <any_shape S>
inline constexpr bool is_elementwise<Counter<S>> = true;
template <element T, pure_operation Operation, tree_node... Children>
inline constexpr bool is_elementwise<Map<T, Operation, Children...>> =
    (is_elementwise<Children> && ...);

/// Reshapes such a tree by reshaping its arrays, if their strides allow it.
template <any_shape From, any_shape To>
struct OperandReshaping {
  const From& from;
  const To& to;
  bool applies = true;

  template <tree_node N>
  auto operator()(const N& node) {
    if constexpr (shape_of_t<N>::rank == 0) {
      return node;
    } else if constexpr (is_stored<N>) {
      return Stored<typename N::value_type, To, N::residence>{node.owner, node.data, to,
                                                              strides_of(node)};
    } else if constexpr (std::same_as<N, Counter<shape_of_t<N>>>) {
      return Counter<To>{to, strides_of(node)};
    } else {
      // Costly work that is broadcast would be repeated.
      applies = applies &&
                (decltype(node.operation)::cost == Cost::low || node.shape.size() == from.size());
      return hana::unpack(children(node),
                          [&](const auto&... child) { return over(node, (*this)(child)...); });
    }
  }

  template <element T, class Operation, tree_node... Children, tree_node... Reshaped>
  Map<T, Operation, Reshaped...> over(const Map<T, Operation, Children...>& node,
                                      const Reshaped&... operands) const {
    return {to, node.operation, operands...};
  }

  template <tree_node Leaf>
  AxisArray<To> strides_of(const Leaf& leaf) {
    const Layout layout = layout_under(identity_map(in_slots(leaf.shape.extents(), 1)),
                                       leaf.shape.extents(), leaf.strides);
    AxisArray<To> strides{};
    applies = applies && reshape_strides(from.extents(), from_slots<From::rank>(layout.strides),
                                         to.extents(), strides);
    return strides;
  }
};

/// A lazy `e` in another shape of its size.
template <expression E, any_shape S>
auto reshaped_lazily(const E& e, const S& shape) {
  using N = node_t<E>;
  auto copied = viewed_by(Reshaping{}, shape, e);
  if constexpr (is_elementwise<N> && E::rank != 0 && subtree_bytes<N> <= most_sliced_bytes) {
    OperandReshaping<shape_of_t<N>, S> reshaping{node_of(e).shape, shape};
    auto in_place = reshaping(node_of(e));
    return unless_copied(reshaping.applies, std::move(in_place), copied);
  } else {
    return copied;
  }
}

/// The size of a static shape; `dyn` for any other.
template <any_shape S>
inline constexpr index_t static_size = is_static<S> ? element_count(S::static_extents) : dyn;

/// `e` with `times` copies of itself along a new axis, which is then merged with `Axis`.
template <std::size_t Axis, std::size_t NewAxis, expression E, extent N>
auto repeated(const char* operation, const E& e, N times) {
  using S = typename E::shape_type;
  constexpr index_t known = S::static_extents[Axis];
  constexpr index_t count = static_extent_of<N>;
  AxisArray<S> merged = e.shape().extents();
  merged[Axis] = repeated_extent(operation, e.shape().extents(), Axis, to_index(times));
  const auto apart = wrap_node(with_new_axis<NewAxis>(node_of(e)));
  auto extents = apart.shape().extents();
  extents[NewAxis] = to_index(times);
  using Copies = with_extent_t<decltype(apart.shape()), NewAxis, count>;
  using Result = with_extent_t<S, Axis, known == dyn || count == dyn ? dyn : known * count>;
  const Result shape(merged);
  auto copied = viewed_by(Reshaping{}, shape, weft::broadcast_to(apart, Copies(extents)));
  if constexpr (is_stored<node_t<E>>) {
    constexpr bool is_whole = NewAxis == Axis;
    const bool is_joined = are_large_regions(shape.size(), extents[Axis],
                                             element_count(Extents(extents).subspan(Axis + 1)));
    const SharedValue segments(
        is_joined ? repeated_segments(e.shape()[Axis], to_index(times), is_whole) : Segments{});
    using Join = Joined<first_slot(S::rank) + Axis, Result, node_t<E>>;
    return unless_copied(is_joined, Join(segments, shape, node_of(e)), copied);
  } else {
    return copied;
  }
}

template <any_shape S, std::size_t Axis, index_t Size>
struct WindowsRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    result.push_back(Size);
    for (const index_t extent : with_extent_t<S, Axis>::static_extents) result.push_back(extent);
    return result;
  }();
};

/// The node for what `Windowing` gives of `node`.
template <std::size_t Axis, tree_node N, extent Size>
auto windows_first(const N& node, Size size, index_t count, index_t step) {
  using S = shape_from_t<WindowsRule<shape_of_t<N>, Axis, static_extent_of<Size>>>;
  AxisArray<S> extents{to_index(size)};
  std::ranges::copy(node.shape.extents(), extents.begin() + 1);
  extents[Axis + 1] = count;
  const S shape(extents);
  const Windowing<Axis> pass{step};
  if constexpr (is_stored<N>) {
    return Stored<typename N::value_type, S, N::residence>{node.owner, node.data, shape,
                                                           pass.over(shape, node.strides)};
  } else {
    return node_of(viewed_by(pass, shape, wrap_node(node)));
  }
}

/// That node with the axes of a result of `Rank` axes in `Order`, and then its own first.
template <AxisOrder Order, std::size_t Rank, tree_node N>
auto with_window_last(N first) {
  constexpr StaticExtents order = [] {
    StaticExtents axes;
    for (std::size_t axis = 0; axis != Rank; ++axis) {
      const index_t source = source_axis(Order, axis);
      axes.push_back(source == new_axis ? new_axis : source + 1);
    }
    axes.push_back(0);
    return axes;
  }();
  using S = shape_from_t<AxisOrderRule<shape_of_t<N>, order>>;
  return Permuted<N, S, packed_order(order)>(std::move(first));
}

template <std::size_t Axis, tree_node N, extent Size>
auto windows_of(const N& node, Size size, index_t count, index_t step) {
  constexpr std::size_t rank = shape_of_t<N>::rank;
  return with_window_last<packed_order(axes_besides(0, rank)), rank>(
      windows_first<Axis>(node, size, count, step));
}

/// Windows of windows are another view of the same array.
template <std::size_t Axis, tree_node Array, any_shape S, AxisOrder Order, extent Size>
  requires(is_stored<Array> && source_axis(Order, Axis) != new_axis &&
           shape_of_t<Array>::rank == S::rank)
auto windows_of(const Permuted<Array, S, Order>& node, Size size, index_t count, index_t step) {
  constexpr auto axis = static_cast<std::size_t>(source_axis(Order, Axis));
  return with_window_last<Order, S::rank>(windows_first<axis>(only_child(node), size, count, step));
}

}  // namespace detail

/// The elements of `e` in row-major order under other extents, of which one may be -1. Throws
/// `ShapeError` if the size differs, or if stored elements would have to be copied.
template <expression E, class... Arguments>
  requires detail::shape_arguments<Arguments...>
[[nodiscard]] auto reshape(E&& e, const Arguments&... extents) {
  using Node = detail::node_t<std::remove_cvref_t<E>>;
  using S = decltype(detail::to_shape(extents...));
  constexpr index_t size = detail::static_size<detail::shape_of_t<Node>>;
  static_assert(size == dyn || !detail::is_static<S> || size == detail::static_size<S>,
                "weft: reshape cannot change the number of elements");
  detail::AxisArray<S> target;
  if constexpr ((detail::extent<Arguments> && ...)) {
    target = {detail::to_extent(extents)...};
  } else {
    target = detail::to_shape(extents...).extents();
  }
  const Node& node = detail::node_of(e);
  detail::resolve_reshape(node.shape.extents(), target);
  if constexpr (detail::is_stored<Node>) {
    detail::Stored<typename Node::value_type, S, Node::residence> result{
        node.owner, node.data, S(target), {}};
    if (!detail::reshape_strides(node.shape.extents(), node.strides, target, result.strides))
      detail::throw_needs_copy(node.shape.extents(), node.strides, target);
    return detail::wrap_node<detail::writable<E>>(std::move(result));
  } else {
    return detail::reshaped_lazily(e, S(target));
  }
}

/// Each element `times` times over along an axis: `a a b b`. Throws `ValueError` for a negative
/// count.
template <expression E, detail::extent Count, int N>
[[nodiscard]] auto repeat(const E& e, Count times, detail::Axes<N> /*axis*/) {
  using Axis = detail::OneAxis<N, E::rank>;
  if constexpr (Axis::exists && detail::has_room_for_axis<E::rank>()) {
    return detail::repeated<Axis::number, Axis::number + 1>("repeat", e, times);
  } else {
    return detail::stand_in(e);
  }
}

/// All of `e`, `times` times over along an axis: `a b a b`. Throws `ValueError` for a negative
/// count.
template <expression E, detail::extent Count, int N>
[[nodiscard]] auto tile(const E& e, Count times, detail::Axes<N> /*axis*/) {
  using Axis = detail::OneAxis<N, E::rank>;
  if constexpr (Axis::exists && detail::has_room_for_axis<E::rank>()) {
    return detail::repeated<Axis::number, Axis::number>("tile", e, times);
  } else {
    return detail::stand_in(e);
  }
}

/// `repeat` for rank 1.
template <expression E, detail::extent Count>
[[nodiscard]] auto repeat(const E& e, Count times) {
  return weft::repeat(e, times, detail::sole_axis<E::rank>());
}

/// `tile` for rank 1.
template <expression E, detail::extent Count>
[[nodiscard]] auto tile(const E& e, Count times) {
  return weft::tile(e, times, detail::sole_axis<E::rank>());
}

/// The runs of `size` elements that start `step` apart along an axis. That axis counts them, and a
/// new last one runs along each. Throws `ValueError` if `size` does not fit, or `step` is below 1.
template <expression E, detail::extent Size, detail::extent Step, int N = -1>
[[nodiscard]] auto windows(const E& e, Size size, Step step, detail::Axes<N> /*axis*/ = {}) {
  using Axis = detail::OneAxis<N, E::rank>;
  if constexpr (Axis::exists && detail::has_room_for_axis<E::rank>()) {
    constexpr index_t known = E::shape_type::static_extents[Axis::number];
    static_assert(known == dyn || detail::static_extent_of<Size> <= known,
                  "weft: the size of the windows is more than the extent of their axis");
    const index_t count = detail::window_count(e.shape().extents(), Axis::number,
                                               detail::to_index(size), detail::to_index(step));
    return detail::wrap_node(
        detail::windows_of<Axis::number>(detail::node_of(e), size, count, detail::to_index(step)));
  } else {
    return detail::stand_in(e);
  }
}

}  // namespace weft
