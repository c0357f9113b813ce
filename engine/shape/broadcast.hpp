// NumPy's broadcasting, on the types of shapes and on their values.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <weft/engine/shape/shape.hpp>

namespace weft::detail {

/// The extent that is `back` axes before the last; 1 where there is none.
constexpr index_t extent_from_end(Extents extents, std::size_t back) {
  return back < extents.size() ? extents[extents.size() - 1 - back] : 1;
}

/// Whether two lists of static extents can be broadcast together, for some values of the `dyn`s.
constexpr bool may_broadcast(Extents a, Extents b) {
  for (std::size_t back = 0; back != a.size(); ++back) {
    const index_t x = extent_from_end(a, back);
    const index_t y = extent_from_end(b, back);
    if (x != y && x != 1 && y != 1 && x != dyn && y != dyn) return false;
  }
  return true;
}

/// Whether `from` can be broadcast to `to` without changing it, for some values of the `dyn`s.
constexpr bool may_broadcast_to(Extents from, Extents to) {
  for (std::size_t back = 0; back != from.size(); ++back) {
    const index_t x = extent_from_end(from, back);
    const index_t y = extent_from_end(to, back);
    if (x != y && x != 1 && x != dyn && y != dyn) return false;
  }
  return from.size() <= to.size();
}

template <any_shape A, any_shape B>
inline constexpr bool broadcasts_with = may_broadcast(A::static_extents, B::static_extents);

template <any_shape From, any_shape To>
inline constexpr bool broadcasts_to = may_broadcast_to(From::static_extents, To::static_extents);

/// Whether every two of the shapes can be broadcast together.
template <any_shape... S>
inline constexpr bool shapes_broadcast = true;
template <any_shape First, any_shape... Rest>
inline constexpr bool shapes_broadcast<First, Rest...> =
    std::conjunction_v<std::bool_constant<broadcasts_with<First, Rest>>...,
                       std::bool_constant<shapes_broadcast<Rest...>>>;

template <any_shape A, any_shape B>
struct BroadcastRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (std::size_t back = A::rank > B::rank ? A::rank : B::rank; back-- != 0;) {
      const index_t a = extent_from_end(A::static_extents, back);
      const index_t b = extent_from_end(B::static_extents, back);
      result.push_back(a == 1 || (a == dyn && b != 1) ? b : a);
    }
    return result;
  }();
};

/// Writes the broadcast of `a` and `b` to `result`, or throws a `ShapeError` that names
/// `operation`.
void broadcast_extents(Extents a, Extents b, std::span<index_t> result, const char* operation);

/// Throws a `ShapeError` that names `operation` unless `from` broadcasts to `to`.
void check_broadcast_to(Extents from, Extents to, const char* operation);

/// Whether `from` broadcasts to `to` along the axis that is `Back` before the last.
template <std::size_t Back, any_shape From, any_shape To>
WEFT_HOST_INLINE bool fits_along(const From& from, const To& to) {
  constexpr index_t known_from = extent_from_end(From::static_extents, Back);
  constexpr index_t known_to = extent_from_end(To::static_extents, Back);
  const index_t given = known_from != dyn ? known_from : extent_from_end(from.extents(), Back);
  return given == (known_to != dyn ? known_to : extent_from_end(to.extents(), Back)) || given == 1;
}

template <any_shape From, any_shape To, std::size_t... Back>
WEFT_HOST_INLINE bool fits(const From& from, const To& to, std::index_sequence<Back...> /*axes*/) {
  return (fits_along<Back>(from, to) && ...);
}

/// Whether `from` broadcasts to `to`. It costs nothing where their types settle it.
template <any_shape From, any_shape To>
WEFT_HOST_INLINE bool fits(const From& from, const To& to) {
  return fits(from, to, std::make_index_sequence<From::rank>{});
}

/// `check_broadcast_to` for shapes. The call gets copies, so that a tree need not be in memory.
template <any_shape From, any_shape To>
WEFT_HOST_INLINE void check_broadcast_to(const From& from, const To& to, const char* operation) {
  if (!fits(from, to)) [[unlikely]] {
    check_broadcast_to(From(from).extents(), To(to).extents(), operation);
  }
}

/// Whether the types suggest that the broadcast of `A` with `Other` is `A`.
template <any_shape A, any_shape Other>
inline constexpr bool keeps_shape = [] {
  for (std::size_t back = 0; back != Other::rank; ++back) {
    if (extent_from_end(A::static_extents, back) == 1 &&
        extent_from_end(Other::static_extents, back) != 1) {
      return false;
    }
  }
  return A::rank >= Other::rank;
}();

/// The broadcast of two shapes that stretch each other, or that clash.
template <any_shape Result, any_shape A, any_shape B>
__attribute__((noinline)) Result stretched_together(A a, B b, const char* operation) {
  AxisArray<Result> extents;
  broadcast_extents(a.extents(), b.extents(), extents, operation);
  return Result(Trusted{}, extents);
}

template <any_shape S>
WEFT_HOST_INLINE S broadcast_shapes(const char* /*operation*/, const S& shape) {
  return shape;
}

/// The broadcast of all the shapes.
template <any_shape A, any_shape B, any_shape... Rest>
WEFT_HOST_INLINE auto broadcast_shapes(const char* operation, const A& a, const B& b,
                                       const Rest&... rest) {
  using Result = shape_from_t<BroadcastRule<A, B>>;
  if constexpr (sizeof...(Rest) != 0) {
    return broadcast_shapes(operation, broadcast_shapes(operation, a, b), rest...);
  } else if constexpr (small_size<A> != 0 && small_size<B> != 0 && broadcasts_with<A, B>) {
    return Result{};
  } else {
    if constexpr (keeps_shape<A, B>) {
      if (fits(b, a)) [[likely]] {
        return Result(Trusted{}, a.extents());
      }
    } else if constexpr (keeps_shape<B, A>) {
      if (fits(a, b)) [[likely]] {
        return Result(Trusted{}, b.extents());
      }
    }
    return stretched_together<Result>(a, b, operation);
  }
}

template <any_shape... S>
using broadcast_t = decltype(broadcast_shapes("", std::declval<S>()...));

}  // namespace weft::detail
