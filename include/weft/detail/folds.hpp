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
using lane_type_t = canonical_t<computed_t<value_of_t<E>>>;

/// The type of a floating function of `E`.
template <expression E>
using real_t = floating_t<lane_type_t<E>>;

/// `e` as `T`, with no new node if it is that already.
template <element T, expression E>
WEFT_HOST_INLINE auto as_type(E&& e) {
  using Node = std::remove_cvref_t<decltype(operand_as<T>(e, ""))>;
  if constexpr (std::same_as<Node, node_t<E>>) {
    return wrap_node(forwarded_node(std::forward<E>(e)));
  } else {
    return Access::make<Expr<Node>>(decltype(Node::operation){},
                                    forwarded_node(std::forward<E>(e)));
  }
}

/// `Reducer` over `Slots` of `e`, which stay as axes of extent 1.
template <class Reducer, unsigned Slots, expression E>
WEFT_HOST_INLINE auto fold_slots(E&& e) {
  if constexpr (half<value_of_t<E>>) {
    return fold_slots<Reducer, Slots>(as_type<float>(std::forward<E>(e)));
  } else {
    return Access::make<Expr<Reduced<Reducer, Slots, node_t<E>>>>(
        forwarded_node(std::forward<E>(e)));
  }
}

/// `summary` without its `Slots`, unless the options have `keepdims`.
template <unsigned Slots, class... Options, expression E>
WEFT_HOST_INLINE auto drop_slots(E&& summary) {
  if constexpr ((std::same_as<Options, KeepDims> || ...) || Slots == 0) {
    return std::forward<E>(summary);
  } else {
    return wrap_node(
        with_axes<axes_besides(Slots, rank_of<E>)>(forwarded_node(std::forward<E>(summary))));
  }
}

/// The same for the result of a reduction of `Source`, whose type it has if that is a 16-bit float.
template <expression Source, unsigned Slots, class... Options, expression E>
WEFT_HOST_INLINE auto reduction_of(E&& summary) {
  return typed_like<value_of_t<Source>>(drop_slots<Slots, Options...>(std::forward<E>(summary)));
}

/// `Reducer` over the axes that the options name, as `Result`.
template <class Reducer, element Result, class... Options, expression E>
WEFT_HOST_INLINE auto reduce_with(E&& e) {
  constexpr unsigned slots = reduced_slots<rank_of<E>, Options...>();
  return reduction_of<E, slots, Options...>(
      as_type<Result>(fold_slots<Reducer, slots>(std::forward<E>(e))));
}

/// The same for a reducer that has no result for no elements.
template <class Reducer, class... Options, expression E>
auto select_with(E&& e) {
  constexpr unsigned slots = reduced_slots<rank_of<E>, Options...>();
  if (count_along(e.shape().extents(), slots) == 0) {
    throw_empty_reduction(Reducer::name, e.shape().extents(), slots);
  }
  return reduction_of<E, slots, Options...>(fold_slots<Reducer, slots>(std::forward<E>(e)));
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
auto total_of(E&& e) {
  return fold_slots<SumOf<lane_type_t<E>>, Slots>(std::forward<E>(e));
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
WEFT_HOST_INLINE auto shift_invariant(E&& e) {
  auto x = reusable(std::forward<E>(e));
  if constexpr (wide_integers<E>) {
    const auto gap = as_type<std::uint64_t>(largest_of<Slots>(x)) - as_type<std::uint64_t>(x);
    return 0 - as_type<double>(gap);
  } else {
    return as_type<real_t<E>>(std::move(x));
  }
}

}  // namespace weft::detail
