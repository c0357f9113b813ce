// The logarithm of the gamma function, and its derivative. Each has one series around its roots,
// and an asymptotic one from `stirling_start` on. Negative arguments take a rare path.
#pragma once

#include <numbers>

#include <weft/kernels/math/log.hpp>
#include <weft/kernels/math/trig.hpp>

namespace weft::detail::math {

/// Where the asymptotic series begin to hold.
inline constexpr double stirling_start = 2.5;

/// `lgamma(x) - ((x - 1/2) log(x) - x + log(2 pi) / 2)`, for `x >= stirling_start`. With it, the
/// large terms of a log-density can be cancelled before they are rounded.
template <float_lanes V>
WEFT_INLINE V stirling_excess(V x) {
  const V inverse = V(1) / x;
  return inverse * stirling_series(inverse * inverse);
}

/// `log(x) - digamma(x)`, for `x >= stirling_start`.
template <float_lanes V>
WEFT_INLINE V digamma_shortfall(V x) {
  const V inverse = V(1) / x;
  return inverse * mul_add(inverse, digamma_tail_series(inverse * inverse), V(0.5));
}

/// `log(x) - less` for a positive finite `x` and a small whole `less`. The high part is exact where
/// it is small, so that it may cancel.
template <float_lanes V>
WEFT_INLINE Extended<V> split_log(V x, V less) {
  using T = lane_t<V>;
  const auto [k, f] = factor(x);
  const auto [high, low] = exact_sum(mul_add(k, V(ln2_0<T>), -less), f);
  return {high, log_excess(f, mul_add(k, V(ln2_1<T>), low))};
}

/// `lgamma(2 + t) - subtrahend`, for |t| <= 1/2.
template <float_lanes V>
WEFT_INLINE V lgamma_near_two(V t, Extended<V> subtrahend) {
  return mul_add(t, V(digamma_of_two), -subtrahend.high) +
         mul_add(t * t, lgamma_series(t), -subtrahend.low);
}

/// lgamma(x) for `x > 0` or NaN.
template <float_lanes V>
WEFT_INLINE V positive_lgamma(V x) {
  const auto is_large = x >= V(stirling_start);
  const auto is_first = x < V(0.5);
  const auto is_third = (x >= V(1.5)) & !is_large;
  // Below the asymptotic series, gamma(x) is gamma(2 + t) over x (x + 1), x or 1.
  const V t = select(is_first, x, x - select(is_third, V(2), V(1)));
  const V divisor = select(is_first, mul_add(x, x, x), select(is_third, V(1), x));
  const auto logarithm = split_log(divisor, zero_unless(is_large, V(1)));
  const V power = x - V(0.5);
  const V rest = mul_add(power, logarithm.low, V(stirling_offset) + stirling_excess(x));
  // By halves, since the first product may overflow where the result does not.
  const V half = mul_add(power * V(0.5), logarithm.high, rest * V(0.5));
  const V result = select(is_large, half + half, lgamma_near_two(t, logarithm));
  return select(x < V(infinity<lane_t<V>>), result, x);
}

/// The angle pi t, for |t| <= 1/2.
template <float_lanes V>
WEFT_INLINE Angle<V> half_turns(V t) {
  using T = lane_t<V>;
  const V shifted = (t + t) + V(rounder<T>);
  const V rest = (t + t) - (shifted - V(rounder<T>));
  const auto [high, low] = extended_product(rest, V(half_pi_0<T>));
  return {word_of(shifted), {high, mul_add(rest, V(half_pi_1<T>), low)}};
}

/// lgamma of any `x`. The terms of the reflection formula cancel near the poles, so as far down as
/// that matters, a recurrence leads to gamma(2 + t) instead.
template <float_lanes V>
WEFT_OUT_OF_LINE V unusual_lgamma(V x) {
  const V whole = round(x);
  const V t = x - whole;
  const auto is_far = x < V(-32);
  const V first = select(is_far | !(x < V(0)), V(2), whole);
  V product(1);
  for (V j(1); any_lane(j >= first); j = j - V(1)) {
    product = select(j >= first, product * (t + j), product);
  }
  const V sine = Sine::of(half_turns(t));
  const auto logarithm =
      split_log(magnitude(select(is_far, x * sine * V(std::numbers::inv_pi), product)), V(0));
  const V mirrored = positive_lgamma(magnitude(x));
  const V negative =
      select(is_far, -(mirrored + (logarithm.high + logarithm.low)), lgamma_near_two(t, logarithm));
  return select(x <= V(0), select(x == whole, V(infinity<lane_t<V>>), negative), mirrored);
}

/// log|gamma(x)|; infinity at the poles.
template <float_lanes V>
WEFT_INLINE V lgamma(V x) {
  if (any_lane(x <= V(0))) [[unlikely]] {
    return unusual_lgamma(x);
  }
  return positive_lgamma(x);
}

/// digamma(x + step), for a `step` of 0 or 1 that brings `x` between 1/2 and 5/2.
template <float_lanes V>
WEFT_INLINE V digamma_near_root(V x, V step) {
  using T = lane_t<V>;
  const V from_root = (x - (V(digamma_root_0<T>) - step)) - V(digamma_root_1<T>);
  return mul_add(from_root, digamma_series(x - (V(1.5) - step)), from_root) / (x + step);
}

/// digamma(x) for `x >= -1/2` or NaN.
template <float_lanes V>
WEFT_INLINE V unreflected_digamma(V x) {
  using T = lane_t<V>;
  // Below the series, digamma(x) is digamma(x + 1) - 1 / x.
  const auto is_first = x < V(0.5);
  const V near =
      digamma_near_root(x, zero_unless(is_first, V(1))) - zero_unless(is_first, V(1) / x);
  const V far = BaseE::log(factor_normal(x)) - digamma_shortfall(x);
  return select(x < V(stirling_start), near, select(x < V(infinity<T>), far, x));
}

/// digamma of any `x`, by reflection: digamma(1 - x) - pi / tan(pi x).
template <float_lanes V>
WEFT_OUT_OF_LINE V unusual_digamma(V x) {
  const auto is_reflected = x < V(-0.5);
  const V mirrored = unreflected_digamma(select(is_reflected, V(1) - x, x));
  const V t = x - round(x);
  const Angle<V> angle = half_turns(t);
  const V cotangent = Cosine::of(angle) / Sine::of(angle);
  const V reflected = mul_add(cotangent, V(-std::numbers::pi), mirrored);
  return select(is_reflected, select(t == V(0), V(not_a_number<lane_t<V>>), reflected), mirrored);
}

/// The derivative of `lgamma`. At a zero it is -1 / x, and at the other poles NaN.
template <float_lanes V>
WEFT_INLINE V digamma(V x) {
  if (any_lane(x < V(-0.5))) [[unlikely]] {
    return unusual_digamma(x);
  }
  return unreflected_digamma(x);
}

/// trigamma(x) - 1 / x - 1 / x^2, for x > 0. Ten steps of the recurrence lead to where the
/// asymptotic series holds. Each has its share of 1 / x taken out, so nothing cancels.
template <float_lanes V>
WEFT_OUT_OF_LINE V trigamma_rest(V x) {
  V steps(0);
  for (int step = 0; step != 10; ++step) {
    const V next = x + V(1);
    steps = steps - V(1) / (x * next * next);
    x = next;
  }
  const V inverse = V(1) / x;
  const V z = inverse * inverse;
  V series(-3617.0 / 510);
  // The Bernoulli numbers, from B14 down to B2.
  for (const double bernoulli :
       {7.0 / 6, -691.0 / 2730, 5.0 / 66, -1.0 / 30, 1.0 / 42, -1.0 / 30, 1.0 / 6}) {
    series = mul_add(series, z, V(bernoulli));
  }
  return mul_add(z, mul_add(series, inverse, V(-0.5)), steps);
}

/// The derivative of `digamma`. Below 1/2 it follows from the reflection formula.
template <float_lanes V>
WEFT_INLINE V trigamma(V x) {
  const auto is_reflected = x < V(0.5);
  const V positive = select(is_reflected, V(1) - x, x);
  const V inverse = V(1) / positive;
  const V direct = mul_add(inverse, inverse, trigamma_rest(positive)) + inverse;
  if (!any_lane(is_reflected)) return direct;
  const V pi(std::numbers::pi);
  const V pole = pi / math::sin(pi * select(is_reflected, x - round(x), V(0.5)));
  return select(is_reflected, pole * pole - direct, direct);
}

}  // namespace weft::detail::math
