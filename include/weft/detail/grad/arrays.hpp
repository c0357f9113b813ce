// The rules of array passes: reshapes, windows, scans, sorts, truncations and matrix products. Each
// `adjoint` takes the pass, the gradient `g` by its result `y`, and its operands.
#pragma once

#include <concepts>
#include <cstddef>
#include <limits>

#include <weft/detail/grad/indexing.hpp>
#include <weft/detail/grad/reductions.hpp>
#include <weft/reshape.hpp>
#include <weft/scans.hpp>
#include <weft/sorting.hpp>
#include <weft/truncation.hpp>

namespace weft::detail::reverse {

/// The axis in `Slot`, counted from the end.
template <std::size_t Slot>
inline constexpr Axes<int{Slot} - max_rank> axis_in{};

/// The sums from each element to the end of its line.
template <std::size_t Slot, expression E>
auto sums_to_end(const E& e) {
  return weft::flip(weft::cumsum(weft::flip(e, axis_in<Slot>), axis_in<Slot>), axis_in<Slot>);
}

template <expression G, expression Y, expression X>
auto adjoint(const Reshaping& /*pass*/, By<0> /*by*/, const G& g, const Y& /*y*/, const X& x) {
  return reshaped_lazily(g, x.shape());
}

template <std::size_t Axis, expression G, expression Y, expression X>
auto adjoint(const Windowing<Axis>& pass, By<0> /*by*/, const G& g, const Y& y, const X& x) {
  const auto read =
      positions_along<0>(y.shape()) + positions_along<Axis + 1>(y.shape()) * pass.step;
  return scattered<packed_order(order_with_new_axis(0, X::rank)), int{Axis} + 1>(x.shape(), read,
                                                                                 g);
}

template <std::size_t Slot, expression G, expression Y, expression X>
auto adjoint(const Scan<Add, Slot>& /*pass*/, By<0> /*by*/, const G& g, const Y& /*y*/,
             const X& /*x*/) {
  return sums_to_end<Slot>(g);
}

/// Up to the first zero of a line, an element is divided out. That zero is left out instead, and
/// the elements after it change nothing.
template <std::size_t Slot, expression G, expression Y, expression X>
auto adjoint(const Scan<Multiply, Slot>& /*pass*/, By<0> /*by*/, const G& g, const Y& /*y*/,
             const X& x) {
  const auto zeros = reusable(weft::cumsum(x == 0, axis_in<Slot>));
  const auto is_first_zero = x == 0 && zeros == 1;
  const auto factors = reusable(where(is_first_zero, 1, as_type<double>(x)));
  const auto terms = reusable(weighted(g, weft::cumprod(factors, axis_in<Slot>)));
  const auto sums = reusable(sums_to_end<Slot>(where(zeros == 0, terms, 0)));
  return where(zeros == 0, where(sums == 0, 0, sums / factors),
               where(is_first_zero, sums_to_end<Slot>(terms), 0));
}

/// Of equal elements, the latest is the running extreme.
template <class Extreme, std::size_t Slot, expression G, expression Y, expression X>
  requires std::same_as<Extreme, Maximum> || std::same_as<Extreme, Minimum>
auto adjoint(const Scan<Extreme, Slot>& /*pass*/, By<0> /*by*/, const G& g, const Y& y,
             const X& x) {
  constexpr std::size_t along = Slot - first_slot(X::rank);
  const auto records = where(is_picked(x, y), positions_along<along>(x.shape()), 0);
  return scattered_along<along>(x.shape(), weft::cummax(records, axis_in<Slot>), g);
}

/// Element `i` gets the sum of `g[j] * exp(x[i] - y[j])` from `j = i` on. So that nothing
/// overflows, the terms of each sign are added as logarithms.
template <std::size_t Slot, expression G, expression Y, expression X>
auto adjoint(const Scan<LogAddExp, Slot>& /*pass*/, By<0> /*by*/, const G& g, const Y& /*y*/,
             const X& x) {
  const auto wide = reusable(as_type<double>(x));
  const auto totals = reusable(weft::logcumsumexp(wide, axis_in<Slot>));
  const auto of_positive = [&](const auto& part) {
    const auto logs =
        where(part <= 0 || totals == -plus_infinity, -plus_infinity, log(part) - totals);
    const auto sums = reusable(weft::flip(
        weft::logcumsumexp(weft::flip(logs, axis_in<Slot>), axis_in<Slot>), axis_in<Slot>));
    return where(sums == -plus_infinity, 0, exp(wide + sums));
  };
  return of_positive(as_type<double>(g) * 1) - of_positive(as_type<double>(g) * -1);
}

template <std::size_t Slot, expression G, expression Y, expression X>
auto adjoint(const SortedValues<Slot>& pass, By<0> /*by*/, const G& g, const Y& /*y*/, const X& x) {
  return scattered_along<Slot - first_slot(X::rank)>(
      x.shape(), sorted_positions<int{Slot} - max_rank>(x, pass.is_descending), g);
}

/// The two elements around the quantile share it, and each of them with those that equal it.
template <class T, unsigned Slots, expression G, expression Y, expression X>
auto adjoint(const Quantiles<T, Slots>& pass, By<0> /*by*/, const G& g, const Y& y, const X& x) {
  const auto [rank, upper_share] = quantile_place(pass.q, count_along(x.shape().extents(), Slots));
  const auto below = fold_slots<Extreme<T, true>, Slots>(where(x < y, x, -plus_infinity));
  const auto above = fold_slots<Extreme<T, false>, Slots>(where(x > y, x, plus_infinity));
  // The result may have been rounded to one of the two, so counts tell which they are.
  const auto lower = reusable(where(total_of<Slots>(x < y) > rank, below, y));
  const auto upper = reusable(where(total_of<Slots>(x <= y) <= rank + 1, above, y));
  const auto shares = shared_among<Slots>(g * (1 - upper_share), x == lower) +
                      shared_among<Slots>(g * upper_share, x == upper);
  return where(isnan(y), weighted(g, y), shares);
}

template <int Count, expression G, expression Y, expression X, expression... Cutoffs>
auto adjoint(const Truncate<Count>& /*pass*/, By<0> /*by*/, const G& g, const Y& y, const X& /*x*/,
             const Cutoffs&... /*cutoffs*/) {
  return where(y == -plus_infinity, 0, g);
}

/// `e` with a new axis that becomes axis `N`, if it `Lacks` one.
template <bool Lacks, int N, expression E>
auto as_matrix(const E& e) {
  if constexpr (Lacks) {
    return weft::expand_dims(e, axis<N>);
  } else {
    return e;
  }
}

template <int I, expression G, expression Y, expression A, expression B>
auto adjoint(const MatrixProduct& /*pass*/, By<I> /*by*/, const G& g, const Y& /*y*/, const A& a,
             const B& b) {
  const auto product = [](const auto& left, const auto& right) {
    const auto shape = products::product_shape(left.shape(), right.shape());
    return wrap_node(
        computed_by<value_of_t<G>>(ChainedProduct<I>{}, shape, node_of(left), node_of(right)));
  };
  const auto matrix = as_matrix < A::rank == 1, -2 > (as_matrix < B::rank == 1, -1 > (g));
  if constexpr (I == 0) {
    return product(matrix, weft::matrix_transpose(as_matrix < B::rank == 1, -1 > (b)));
  } else if constexpr (B::rank == 1) {
    return product(weft::matrix_transpose(a), matrix)(ellipsis, 0);
  } else {
    return product(weft::matrix_transpose(as_matrix < A::rank == 1, -2 > (a)), matrix);
  }
}

/// `Pass`, which gives elements of `T` in the shape `S`. Its result is computed once and kept.
template <array_pass Pass, element T, any_shape S>
struct ArrayPass : Rule {
  SharedValue<Pass> pass;
  S shape;

  template <tree_node... X>
  auto operator()(const X&... x) const {
    if constexpr (std::same_as<Pass, Reshaping>) {
      return node_of(reshaped_lazily(wrap_node(x)..., shape));
    } else if constexpr (view_pass<Pass> || !floating<T>) {
      return Computed<Pass, T, S, X...>(pass, shape, x...);
    } else {
      return Shared<Computed<Pass, T, S, X...>, true>(
          Computed<Pass, T, S, X...>(pass, shape, x...));
    }
  }

  /// The cutoffs of a truncation only choose.
  template <int I, tree_node... X>
  static constexpr Way way = truncating_pass<Pass> && I != 0 ? Way::flat : Way::open;

  template <int I, tree_node G, tree_node Y, tree_node... X>
  [[nodiscard]] auto pull(By<I> by, const Cotangent<G>& g, const Y& y, const X&... x) const {
    const auto values = wrap_node(reused(node_of(whole(g, y))));
    return cotangent_of(adjoint(pass.get(), by, values, wrap_node(y), wrap_node(x)...),
                        nth<I>(x...));
  }
};

}  // namespace weft::detail::reverse
