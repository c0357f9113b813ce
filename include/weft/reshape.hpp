// Splitting and merging axes. Where strides can do that, stored elements give a view. Anything else
// is lazy, and is laid out in memory when it is evaluated: in the destination, if it is assigned.
#pragma once

#include <cstddef>
#include <type_traits>

#include <weft/engine/nodes/computed.hpp>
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

/// Windows that start `step` apart along `Axis`.
template <std::size_t Axis>
struct Windowing {
  static constexpr const char* name = "windows";
  static constexpr bool keeps_order = false;
  index_t step;

  template <any_shape S, std::size_t Rank>
  [[nodiscard]] AxisArray<S> over(const S& shape, const std::array<index_t, Rank>& source) const {
    AxisArray<S> result{};
    std::ranges::copy(source, result.begin());
    result.back() = source[Axis];
    if (shape.extents()[Axis] > 1) result[Axis] *= step;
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
  return viewed_by(Reshaping{}, Result(merged), weft::broadcast_to(apart, Copies(extents)));
}

template <any_shape S, std::size_t Axis, index_t Size>
struct WindowsRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result = OtherExtentRule<S, Axis, dyn>::value;
    result.push_back(Size);
    return result;
  }();
};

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
    detail::reshape_strides(node.shape.extents(), node.strides, target, result.strides);
    return detail::wrap_node<detail::writable<E>>(std::move(result));
  } else {
    return detail::viewed_by(detail::Reshaping{}, S(target), e);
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

/// The runs of `size` elements that start `step` apart along an axis. That axis counts them, and a
/// new last one runs along each. Throws `ValueError` if `size` does not fit, or `step` is below 1.
template <expression E, detail::extent Size, detail::extent Step, int N = -1>
[[nodiscard]] auto windows(E&& e, Size size, Step step, detail::Axes<N> /*axis*/ = {}) {
  using Node = detail::node_t<std::remove_cvref_t<E>>;
  using From = detail::shape_of_t<Node>;
  using Axis = detail::OneAxis<N, From::rank>;
  if constexpr (Axis::exists && detail::has_room_for_axis<From::rank>()) {
    constexpr index_t known = From::static_extents[Axis::number];
    static_assert(known == dyn || detail::static_extent_of<Size> <= known,
                  "weft: the size of the windows is more than the extent of their axis");
    using S = detail::shape_from_t<
        detail::WindowsRule<From, Axis::number, detail::static_extent_of<Size>>>;
    const Node& node = detail::node_of(e);
    const detail::Windowing<Axis::number> pass{detail::to_index(step)};
    detail::AxisArray<S> extents{};
    std::ranges::copy(node.shape.extents(), extents.begin());
    extents.back() = detail::to_index(size);
    extents[Axis::number] =
        detail::window_count(node.shape.extents(), Axis::number, extents.back(), pass.step);
    const S shape(extents);
    if constexpr (detail::is_stored<Node>) {
      return detail::wrap_node<detail::writable<E>>(
          detail::Stored<typename Node::value_type, S, Node::residence>{
              node.owner, node.data, shape, pass.over(shape, node.strides)});
    } else {
      return detail::viewed_by(pass, shape, e);
    }
  } else {
    return detail::stand_in(e);
  }
}

}  // namespace weft
