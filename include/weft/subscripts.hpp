// The arguments of a slice: `e(all, range(1, -1), newaxis, 0, ellipsis)`.
#pragma once

#include <concepts>
#include <cstddef>

#include <weft/engine/shape/index_map.hpp>

namespace weft {
namespace detail {

/// The type of `all`, `newaxis` and `ellipsis`.
template <Subscript::Kind Kind>
struct Marker {};

/// One end of a range: an integer, or `{}` for an open end.
struct Bound {
  constexpr Bound() = default;
  template <extent E>
  constexpr Bound(E index) : given(true), value(to_index(index)) {}

  bool given = false;
  index_t value = 0;
};

}  // namespace detail

class Range;

/// Python's `start:stop:step`. A negative bound counts from the end, and `{}` leaves an end open.
/// Throws `ValueError` for a step of 0.
constexpr Range range(detail::Bound start, detail::Bound stop, index_t step = 1);

/// The type of `range(...)`.
class Range {
  friend constexpr Range range(detail::Bound start, detail::Bound stop, index_t step);
  friend constexpr detail::Subscript to_subscript(const Range& range) { return range.subscript_; }

  constexpr Range(detail::Bound start, detail::Bound stop, index_t step)
      : subscript_{detail::Subscript::Kind::range,
                   start.given,
                   stop.given,
                   start.value,
                   stop.value,
                   step} {
    if (step == 0) throw ValueError("range: the step is 0");
  }

  detail::Subscript subscript_;
};

constexpr Range range(detail::Bound start, detail::Bound stop, index_t step) {
  return {start, stop, step};
}

/// A whole axis, which keeps a static extent.
inline constexpr detail::Marker<detail::Subscript::Kind::all> all{};
/// A new axis of static extent 1.
inline constexpr detail::Marker<detail::Subscript::Kind::new_axis> newaxis{};
/// As many `all` as the other subscripts leave room for.
inline constexpr detail::Marker<detail::Subscript::Kind::ellipsis> ellipsis{};

namespace detail {

template <extent E>
constexpr Subscript to_subscript(E index) {
  return {.kind = Subscript::Kind::index, .start = to_index(index)};
}

template <Subscript::Kind Kind>
constexpr Subscript to_subscript(Marker<Kind> /*marker*/) {
  return {.kind = Kind};
}

/// An argument of a slice.
template <class S>
concept subscript = requires(S argument) { to_subscript(argument); };

template <class S>
inline constexpr auto subscript_kind =
    std::same_as<S, Range> ? Subscript::Kind::range : Subscript::Kind::index;
template <Subscript::Kind Kind>
inline constexpr auto subscript_kind<Marker<Kind>> = Kind;

template <Subscript::Kind Kind, class... Subscripts>
inline constexpr int count_of_kind = (0 + ... + (subscript_kind<Subscripts> == Kind ? 1 : 0));

/// How many axes of the source the subscripts name.
template <class... Subscripts>
inline constexpr int named_axes =
    int{sizeof...(Subscripts)} - count_of_kind<Subscript::Kind::new_axis, Subscripts...> -
    count_of_kind<Subscript::Kind::ellipsis, Subscripts...>;

/// Whether the subscripts suit the shape `S`; if not, this gives the one compile error.
template <any_shape S, class... Subscripts>
constexpr bool is_valid_slicing() {
  constexpr bool known = (subscript<Subscripts> && ...);
  constexpr bool few = named_axes<Subscripts...> <= S::rank;
  constexpr bool one_ellipsis = count_of_kind<Subscript::Kind::ellipsis, Subscripts...> <= 1;
  constexpr bool fits = S::rank + count_of_kind<Subscript::Kind::new_axis, Subscripts...> -
                            count_of_kind<Subscript::Kind::index, Subscripts...> <=
                        max_rank;
  static_assert(known, "weft: a subscript is an integer, all, range(...), newaxis or ellipsis");
  static_assert(!known || few, "weft: too many subscripts; give at most one for each axis");
  static_assert(one_ellipsis, "weft: a slice has at most one ellipsis");
  static_assert(fits, "weft: the rank is at most 8");
  return known && few && one_ellipsis && fits;
}

/// For each axis of a slice, the axis of the source that it comes from, or `new_axis`.
template <any_shape S, class... Subscripts>
inline constexpr StaticExtents slicing_order = [] {
  using Kind = Subscript::Kind;
  StaticExtents order;
  index_t axis = 0;
  const auto keep = [&](index_t count) {
    for (; count != 0; --count) order.push_back(axis++);
  };
  for (const Kind kind : std::array<Kind, sizeof...(Subscripts)>{subscript_kind<Subscripts>...}) {
    if (kind == Kind::all || kind == Kind::range) keep(1);
    if (kind == Kind::ellipsis) keep(S::rank - named_axes<Subscripts...>);
    if (kind == Kind::new_axis) order.push_back(new_axis);
    if (kind == Kind::index) ++axis;
  }
  keep(S::rank - axis);
  return order;
}();

/// For each subscript, the first axis of the source that it has not passed yet.
template <any_shape S, class... Subscripts>
inline constexpr auto subscript_axes = [] {
  using Kind = Subscript::Kind;
  constexpr std::array<Kind, sizeof...(Subscripts)> kinds{subscript_kind<Subscripts>...};
  std::array<std::size_t, sizeof...(Subscripts)> axes{};
  for (std::size_t i = 1; i < kinds.size(); ++i) {
    const std::size_t passed = kinds[i - 1] == Kind::new_axis ? 0 : 1;
    axes[i] = axes[i - 1] +
              (kinds[i - 1] == Kind::ellipsis ? S::rank - named_axes<Subscripts...> : passed);
  }
  return axes;
}();

/// The static extents of a slice.
template <any_shape S, class... Subscripts>
struct SlicingRule {
  static constexpr StaticExtents value = [] {
    AxisArray<S> extents = S::static_extents;
    [[maybe_unused]] std::size_t i = 0;
    ((std::same_as<Subscripts, Range> ? void(extents[subscript_axes<S, Subscripts...>[i++]] = dyn)
                                      : void(++i)),
     ...);
    StaticExtents result = slicing_order<S, Subscripts...>;
    for (std::size_t axis = 0; axis != result.rank; ++axis) {
      index_t& extent = result.extents[axis];
      extent = extent == new_axis ? 1 : extents[static_cast<std::size_t>(extent)];
    }
    return result;
  }();
};

}  // namespace detail
}  // namespace weft
