// The nodes that reductions, normalisations and distributions are composed of.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <weft/axes.hpp>
#include <weft/engine/diagnostics/bad_value.hpp>
#include <weft/engine/nodes/either.hpp>
#include <weft/engine/shape/axis_sets.hpp>
#include <weft/functions.hpp>
#include <weft/kernels/ops/sums.hpp>
#include <weft/operators.hpp>

namespace weft::detail {

/// The type that kernels compute the elements of `E` in.
template <expression E>
using lane_type_t = canonical_t<computed_t<typename E::value_type>>;

/// The type of a floating function of `E`.
template <expression E>
using real_t = floating_t<lane_type_t<E>>;

/// `e` as `T`, with no new node if it is that already.
template <element T, expression E>
WEFT_HOST_INLINE auto as_type(E&& e) {
  return wrap_node(operand_as<T>(std::forward<E>(e), ""));
}

/// `Reducer` over `Slots` of `e`, which stay as axes of extent 1.
template <class Reducer, unsigned Slots, expression E>
WEFT_HOST_INLINE auto fold_slots(const E& e) {
  if constexpr (half<typename E::value_type>) {
    return fold_slots<Reducer, Slots>(as_type<float>(e));
  } else {
    return Access::make<Expr<Reduced<Reducer, Slots, node_t<E>>>>(node_of(e));
  }
}

/// `summary` without its `Slots`, unless the options have `keepdims`.
template <unsigned Slots, class... Options, expression E>
WEFT_HOST_INLINE auto drop_slots(const E& summary) {
  if constexpr ((std::same_as<Options, KeepDims> || ...) || Slots == 0) {
    return summary;
  } else {
    return wrap_node(with_axes<axes_besides(Slots, E::rank)>(node_of(summary)));
  }
}

/// The same for the result of a reduction of `Source`, whose type it has if that is a 16-bit float.
template <expression Source, unsigned Slots, class... Options, expression E>
WEFT_HOST_INLINE auto reduction_of(const E& summary) {
  return typed_like<typename Source::value_type>(drop_slots<Slots, Options...>(summary));
}

/// `Reducer` over the axes that the options name, as `Result`.
template <class Reducer, element Result, class... Options, expression E>
WEFT_HOST_INLINE auto reduce_with(const E& e) {
  constexpr unsigned slots = reduced_slots<E::rank, Options...>();
  return reduction_of<E, slots, Options...>(as_type<Result>(fold_slots<Reducer, slots>(e)));
}

/// The same for a reducer that has no result for no elements.
template <class Reducer, class... Options, expression E>
auto select_with(const E& e) {
  constexpr unsigned slots = reduced_slots<E::rank, Options...>();
  if (count_along(e.shape().extents(), slots) == 0) {
    throw_empty_reduction(Reducer::name, e.shape().extents(), slots);
  }
  return reduction_of<E, slots, Options...>(fold_slots<Reducer, slots>(e));
}

/// The type of a sum or a product of `T`.
template <element T>
using total_t = std::conditional_t<std::floating_point<T>, T, widest_t<T>>;

/// How many elements go into each result over `Slots` of `e`.
template <unsigned Slots, expression E>
double count_of(const E& e) {
  return static_cast<double>(count_along(e.shape().extents(), Slots));
}

/// The largest element over `Slots`; -inf for none.
template <unsigned Slots, expression E>
auto largest_of(const E& e) {
  return fold_slots<Extreme<lane_type_t<E>, true>, Slots>(e);
}

/// The same by the reducer `Peak`, which is quicker since it may ignore a NaN or the sign of a
/// zero.
template <unsigned Slots, expression E>
auto peak_of(const E& e) {
  return fold_slots<Peak<lane_type_t<E>>, Slots>(e);
}

/// The sum over `Slots`, in 64 bits.
template <unsigned Slots, expression E>
auto total_of(const E& e) {
  return fold_slots<SumOf<lane_type_t<E>>, Slots>(e);
}

/// One of two expressions of the same shape and element type.
template <Choice Why = Choice::of_values, expression First, expression Second>
auto either_of(bool takes_first, const First& first, const Second& second) {
  return wrap_node(
      Either<node_t<First>, node_t<Second>, Why>(takes_first, node_of(first), node_of(second)));
}

/// `usual`; or else, if `is_rare`, the expression that `make_rare()` gives, which is only then
/// built.
template <expression Usual, std::invocable Make>
WEFT_HOST_INLINE auto usually(Usual&& usual, bool is_rare, const Make& make_rare) {
  using Rare = Shared<node_t<std::invoke_result_t<Make>>>;
  Rare rare = is_rare ? Rare(node_of(make_rare())) : Rare(usual.shape());
  return Access::make<Expr<Either<node_t<Usual>, Rare>>>(
      !is_rare, forwarded_node(std::forward<Usual>(usual)), std::move(rare));
}

/// An expression of 64-bit integers, which have more digits than a double.
template <class E>
concept wide_integers = expression<E> && integer<lane_type_t<E>> && sizeof(lane_type_t<E>) == 8;

/// `e` as floats, for a function that does not change if one number is added to a whole row.
/// 64-bit integers are first measured from the largest of their row, so that they keep their
/// digits.
template <unsigned Slots, expression E>
WEFT_HOST_INLINE auto shift_invariant(const E& e) {
  const auto x = reusable(e);
  if constexpr (wide_integers<E>) {
    const auto gap = as_type<std::uint64_t>(largest_of<Slots>(x)) - as_type<std::uint64_t>(x);
    return 0 - as_type<double>(gap);
  } else {
    return as_type<real_t<E>>(x);
  }
}

}  // namespace weft::detail
