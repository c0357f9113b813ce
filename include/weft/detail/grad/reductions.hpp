// The rules of reducers.
#pragma once

#include <concepts>
#include <cstddef>
#include <limits>

#include <weft/detail/grad/step.hpp>
#include <weft/functions.hpp>
#include <weft/operators.hpp>
#include <weft/reductions.hpp>

namespace weft::detail::reverse {

template <class Reducer>
inline constexpr bool adds = std::same_as<Reducer, DoubleSum<false>>;
template <element In, element Partial>
inline constexpr bool adds<Sum<In, Partial>> = true;

template <class Reducer>
inline constexpr bool picks = false;
template <element T, bool Largest>
inline constexpr bool picks<Extreme<T, Largest>> = true;
template <std::floating_point T, bool Largest>
inline constexpr bool picks<NanExtreme<T, Largest>> = true;

/// `g`, shared equally along `Slots` among the places where `mask` holds.
template <unsigned Slots, expression G, expression Mask>
auto shared_among(const G& g, const Mask& mask) {
  return where(mask, g / as_type<value_of_t<G>>(total_of<Slots>(mask)), 0);
}

/// Where `x` is the element `y`, which may be NaN.
template <expression X, expression Y>
auto is_picked(const X& x, const Y& y) {
  return x == y || (isnan(x) && isnan(y));
}

/// For each element, the product of the others along `Slots`, in `double`. Zeros and infinities
/// cannot be divided out again, so they are counted instead.
template <unsigned Slots, expression X>
auto product_of_others(const X& x) {
  using T = value_of_t<X>;
  const auto is_zero = x == 0;
  const auto is_infinite = isinf(x);
  const auto factors = reusable(where(is_zero, 1, where(is_infinite, copysign(T{1}, x), x)));
  const auto infinities = reusable(total_of<Slots>(is_infinite));
  const auto zeros = reusable(total_of<Slots>(is_zero));
  const auto product = reusable(fold_slots<ProductOf<T>, Slots>(factors));
  const auto quotient = [&] {
    if constexpr (std::same_as<T, float>) {
      return product / factors;
    } else {
      // The product of all may be out of range where that of the others is not. Its root is not.
      const auto root = reusable(fold_slots<ProductOf<T>, Slots>(sqrt(abs(factors))));
      return where(isfinite(product) && abs(product) >= std::numeric_limits<T>::min(),
                   product / factors, root / factors * copysign(root, product));
    }
  }();
  return where(zeros == as_type<index_t>(is_zero), quotient, 0) *
         where(infinities == as_type<index_t>(is_infinite), 1.0,
               std::numeric_limits<double>::infinity());
}

/// `Reducer` over `Slots`.
template <class Reducer, unsigned Slots>
struct Reduction : Rule {
  template <tree_node X>
  auto operator()(const X& x) const {
    return Reduced<Reducer, Slots, X>(x);
  }

  static constexpr bool averages = std::same_as<Reducer, DoubleSum<true>>;
  static constexpr bool multiplies = std::same_as<Reducer, ProductOf<typename Reducer::input_t>>;

  template <int I, tree_node X>
  static constexpr Way way =
      adds<Reducer> || picks<Reducer> || averages || multiplies ? Way::open : Way::unknown;

  template <tree_node G, tree_node Y, tree_node X>
  [[nodiscard]] auto pull(By<0> /*by*/, const Cotangent<G>& g, const Y& y, const X& x) const {
    PerAxis extents = g.extents;
    for (std::size_t slot = 0; slot != max_rank; ++slot) {
      if (has_slot(Slots, slot)) extents[slot] = slot_extents(x)[slot];
    }
    return Cotangent{converted<real_of_t<X>>(for_terms(g.values, y, x)), extents};
  }

 private:
  template <tree_node G, tree_node Y, tree_node X>
  static auto for_terms(const G& g, [[maybe_unused]] const Y& y, [[maybe_unused]] const X& x) {
    if constexpr (adds<Reducer>) {
      return g;
    } else if constexpr (averages) {
      return chained(g, Scalar<double>{1 / count_of<Slots>(wrap_node(x))});
    } else if constexpr (picks<Reducer>) {
      return node_of(shared_among<Slots>(wrap_node(g), is_picked(wrap_node(x), wrap_node(y))));
    } else {
      return node_of(weighted(wrap_node(g), product_of_others<Slots>(wrap_node(x))));
    }
  }
};

}  // namespace weft::detail::reverse
