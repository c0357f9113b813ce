// Arrays that are made of pieces of others. All are lazy: a statement is cut at their seams, and
// each region reads its piece where that is.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <weft/detail/one_axis.hpp>
#include <weft/engine/nodes/joined.hpp>

namespace weft {
namespace detail {

/// The static extents of `S...`, joined along `Axis`. Those that clash are the first one's.
template <std::size_t Axis, any_shape First, any_shape... Others>
struct JoinRule {
  static constexpr StaticExtents value = [] {
    StaticExtents result;
    for (std::size_t axis = 0; axis != First::rank; ++axis) {
      index_t extent = First::static_extents[axis];
      for (const index_t other :
           std::array<index_t, sizeof...(Others)>{Others::static_extents[axis]...}) {
        if (axis == Axis) extent = extent == dyn || other == dyn ? dyn : extent + other;
        if (axis != Axis && extent == dyn) extent = other;
      }
      result.push_back(extent);
    }
    return result;
  }();
};

/// Whether `S` may be one of the shapes that `Whole` joins along `Axis`.
template <any_shape Whole, std::size_t Axis, any_shape S>
inline constexpr bool is_piece_of =
    std::constructible_from<with_extent_t<Whole, Axis>, with_extent_t<S, Axis>>;

template <std::size_t Axis, tree_node First, tree_node... Others>
auto concatenated(const First& first, const Others&... others) {
  using S = shape_from_t<JoinRule<Axis, shape_of_t<First>, shape_of_t<Others>...>>;
  static_assert((is_piece_of<S, Axis, shape_of_t<Others>> && ...),
                "weft: these shapes cannot be joined; their other extents must be equal");
  Segments segments;
  std::size_t source = 0;
  segments.append(first.shape.extents()[Axis], source++);
  (segments.append(others.shape.extents()[Axis], source++), ...);
  return wrap_node(joined_along<Axis, S>(std::move(segments), first, others...));
}

/// `concat` along axis `N`, or else `stack`.
template <bool Stacks, int N, expression First, expression... Others>
auto join(const First& first, const Others&... others) {
  using T = promoted_t<First, Others...>;
  constexpr bool have_one_rank = ((Others::rank == First::rank) && ...);
  static_assert(have_one_rank, "weft: the operands of concat and stack need one rank");
  // NOLINTNEXTLINE(bugprone-branch-clone): a later test is not compiled once one has failed.
  if constexpr (!have_one_rank || !is_in_domain<Domain::values, T>()) {
    return stand_in(first);
  } else if constexpr (!has_room_for_axis<Stacks ? First::rank : 0>()) {
    return stand_in(first);
  } else if constexpr (!OneAxis<N, First::rank + Stacks>::exists) {
    return stand_in(first);
  } else {
    using Axis = OneAxis<N, First::rank + Stacks>;
    [[maybe_unused]] std::size_t number = 0;
    (check_joinable(Stacks ? "stack" : "concat", first.shape().extents(), others.shape().extents(),
                    ++number, Stacks ? -1 : index_t{Axis::number}),
     ...);
    if constexpr (Stacks) {
      return concatenated<Axis::number>(with_new_axis<Axis::number>(node_as<T>(first)),
                                        with_new_axis<Axis::number>(node_as<T>(others))...);
    } else {
      return concatenated<Axis::number>(node_as<T>(first), node_as<T>(others)...);
    }
  }
}

template <class A>
inline constexpr int axis_number = 0;
template <int N>
inline constexpr int axis_number<Axes<N>> = N;

/// The same for operands that an axis may follow.
template <bool Stacks, class... Arguments>
auto join_arguments(const Arguments&... arguments) {
  const auto all_given = std::tie(arguments...);
  using Last = typename decltype((std::type_identity<Arguments>{}, ...))::type;
  constexpr std::size_t count = sizeof...(Arguments) - (expression<Last> ? 0 : 1);
  constexpr bool are_operands = (std::size_t{0} + ... + expression<Arguments>) == count &&
                                (expression<Last> || std::same_as<Last, Axes<axis_number<Last>>>);
  static_assert(are_operands, "weft: concat and stack take expressions, and then one axis<N>");
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return join<Stacks, axis_number<Last>>(std::get<I>(all_given)...);
  }(std::make_index_sequence<are_operands ? count : 1>{});
}

/// The same for any number of tensors or views.
template <bool Stacks, int N, expression E>
auto join_list(const std::vector<E>& operands) {
  const char* const operation = Stacks ? "stack" : "concat";
  if (operands.empty()) throw_nothing_to_join(operation);
  static_assert(is_stored<node_t<E>>, "weft: a vector to join holds tensors or views; eval each");
  // NOLINTNEXTLINE(bugprone-branch-clone): a later test is not compiled once one has failed.
  if constexpr (!is_stored<node_t<E>> || !has_room_for_axis<Stacks ? E::rank : 0>()) {
    return stand_in(operands.front());
  } else if constexpr (!OneAxis<N, E::rank + Stacks>::exists) {
    return stand_in(operands.front());
  } else {
    using Axis = OneAxis<N, E::rank + Stacks>;
    constexpr auto order =
        Stacks ? order_with_new_axis(Axis::number, E::rank) : axes_besides(0, E::rank);
    using Array = decltype(with_axes<order>(node_of(operands.front())));
    std::vector<Array> arrays;
    Segments segments;
    for (const E& each : operands) {
      check_joinable(operation, operands.front().shape().extents(), each.shape().extents(),
                     arrays.size(), Stacks ? -1 : index_t{Axis::number});
      arrays.push_back(with_axes<order>(node_of(each)));
      segments.append(arrays.back().shape.extents()[Axis::number], arrays.size() - 1);
    }
    return wrap_node(joined_along<Axis::number, with_extent_t<shape_of_t<Array>, Axis::number>>(
        std::move(segments), ArrayList<Array>(std::move(arrays))));
  }
}

/// `node` padded along `Axis` and each later one. `how` is a `Pad` or a `Scalar`.
template <std::size_t Axis, tree_node N, class How>
auto padded(const N& node, [[maybe_unused]] Extents given, [[maybe_unused]] const Widths* widths,
            [[maybe_unused]] const How& how) {
  if constexpr (Axis == shape_of_t<N>::rank) {
    return node;
  } else if constexpr (std::same_as<How, Pad>) {
    using S = with_extent_t<shape_of_t<N>, Axis>;
    return padded<Axis + 1>(
        joined_along<Axis, S>(padded_segments(given, Axis, widths[Axis], how), node), given, widths,
        how);
  } else {
    using S = with_extent_t<shape_of_t<N>, Axis>;
    return padded<Axis + 1>(
        joined_along<Axis, S>(padded_segments(given, Axis, widths[Axis]), node, how), given, widths,
        how);
  }
}

/// `roll` along `Axis`.
template <std::size_t Axis>
struct Roll {
  index_t shift;

  template <expression E>
  auto operator()(const E& e) const {
    return wrap_node(joined_along<Axis, typename E::shape_type>(
        rolled_segments(e.shape().extents()[Axis], shift), node_of(e)));
  }
};

/// What may follow the widths of `pad`.
template <class How>
concept padding = scalar<How> || std::same_as<How, Pad>;

template <expression E, padding How>
auto pad_with(const E& e, const Widths* widths, How how) {
  const auto shape = e.shape();
  if constexpr (scalar<How>) {
    using T = typename E::value_type;
    return wrap_node(padded<0>(node_of(e), shape.extents(), widths, operand_as<T>(how, "pad")));
  } else {
    return wrap_node(padded<0>(node_of(e), shape.extents(), widths, how));
  }
}

}  // namespace detail

/// The operands one after another along an axis, which may be given last; it is 0 by default. Their
/// types are promoted. Throws `ShapeError` if their other extents differ.
template <expression First, class... Rest>
[[nodiscard]] auto concat(const First& first, const Rest&... rest) {
  return detail::join_arguments<false>(first, rest...);
}

/// The same for any number of tensors or views. Throws `ValueError` for none.
template <expression E, int N = 0>
[[nodiscard]] auto concat(const std::vector<E>& operands, detail::Axes<N> /*axis*/ = {}) {
  return detail::join_list<false, N>(operands);
}

/// Operands of one shape as the slices along a new axis, which is given as for `concat`.
template <expression First, class... Rest>
[[nodiscard]] auto stack(const First& first, const Rest&... rest) {
  return detail::join_arguments<true>(first, rest...);
}

/// The same for any number of tensors or views. Throws `ValueError` for none.
template <expression E, int N = 0>
[[nodiscard]] auto stack(const std::vector<E>& operands, detail::Axes<N> /*axis*/ = {}) {
  return detail::join_list<true, N>(operands);
}

/// `e` with more elements before and after each axis: `pad(e, {{1, 1}, {0, 2}})`. They are a value,
/// or else follow from a `Pad`. Throws `ValueError` for a negative width.
template <expression E, std::size_t Count, detail::padding How = int>
[[nodiscard]] auto pad(const E& e, const detail::Widths (&widths)[Count], How how = 0) {
  static_assert(Count == E::rank, "weft: pad takes one pair of widths for each axis");
  return detail::pad_with(e, widths, how);
}

/// The same for widths in a container of pairs. Throws `ShapeError` unless it has one for each
/// axis.
template <expression E, class Pairs, detail::padding How = int>
  requires requires(const Pairs& pairs) { std::size(pairs); }
[[nodiscard]] auto pad(const E& e, const Pairs& pairs, How how = 0) {
  detail::check_width_count(e.shape().extents(), std::size(pairs));
  std::array<detail::Widths, E::rank> widths{};
  auto next = widths.begin();
  for (const auto& [before, after] : pairs) *next++ = {before, after};
  return detail::pad_with(e, widths.data(), how);
}

/// `e` with its elements moved `shift` places on along an axis. Those that pass its end come round.
template <expression E, detail::extent Shift, int N>
[[nodiscard]] auto roll(const E& e, Shift shift, detail::Axes<N> /*axis*/) {
  using Axis = detail::OneAxis<N, E::rank>;
  if constexpr (Axis::exists) {
    return detail::called(detail::Roll<Axis::number>{static_cast<index_t>(shift)}, e);
  } else {
    return detail::stand_in(e);
  }
}

/// The same for rank 1.
template <expression E, detail::extent Shift>
[[nodiscard]] auto roll(const E& e, Shift shift) {
  return weft::roll(e, shift, detail::sole_axis<E::rank>());
}

}  // namespace weft
