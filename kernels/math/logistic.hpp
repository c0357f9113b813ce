// The logistic function and its relatives.
#pragma once

#include <numbers>

#include <weft/kernels/math/exp.hpp>

namespace weft::detail::math {

/// 1 / (1 + e^-x). Both sides of the fraction are scaled by 2^-64, so that e^-x stays finite for as
/// long as the result is a subnormal.
template <float_lanes V>
WEFT_INLINE V sigmoid(V x) {
  // At the upper end the scaled power of two is exactly infinity.
  const V a = confine(-x, V(-40), constant<V>(133, 754));
  const auto n = NormalExponent<V, -64>::of_exp(a);
  const V one(0x1p-64);
  return one / mul_add(reduced_exp(minus_ln2_times(a, n.value())), power_of_two(n), one);
}

/// x / (1 + e^-x). It is scaled as `sigmoid` is, but only where `x` cannot underflow by that.
template <float_lanes V>
WEFT_INLINE V silu(V x) {
  x = larger(constant<V>(-133, -754), x);
  const V a = larger(V(-40), -x);
  const auto n = NormalExponent<V, -64>::of_exp(a);
  const V one = select(a > V(40), V(0x1p-64), V(1));
  const V power = power_of_two(n) * (one * V(0x1p64));
  return x * one / mul_add(reduced_exp(minus_ln2_times(a, n.value())), power, one);
}

/// Below this, `gelu` and its derivative are -0: the power of two in `gelu_odds` is exactly
/// infinity.
template <float_lanes V>
WEFT_INLINE V gelu_floor() {
  return constant<V>(-10.06F, -21.16);
}

/// A product of a fraction near 1 and a power of two.
template <float_lanes V>
struct GeluOdds {
  V fraction;
  V power;
};

/// The e^(-2 u) of `gelu`, but at least 2^-64, for `x` from `gelu_floor` on.
template <float_lanes V>
WEFT_INLINE GeluOdds<V> gelu_odds(V x) {
  using std::numbers::inv_sqrtpi, std::numbers::log2e, std::numbers::sqrt2;
  constexpr double linear = -2 * log2e * sqrt2 * inv_sqrtpi;
  const V power = larger(V(-64), x * mul_add(x * x, V(0.044715 * linear), V(linear)));
  const auto n = NormalExponent<V>::nearest(power);
  const V r = power - n.value();
  return {mul_add(short_exp2_series(r), r, V(1)), power_of_two(n)};
}

/// x (1 + tanh(u)) / 2, where u = sqrt(2 / pi) (x + 0.044715 x^3). As x / (1 + e^(-2 u)) it takes
/// fewer operations, and does not cancel for negative x.
template <float_lanes V>
WEFT_INLINE V gelu(V x) {
  x = larger(gelu_floor<V>(), x);
  const auto [fraction, power] = gelu_odds(x);
  return x / mul_add(fraction, power, V(1));
}

/// The derivative of `gelu`: s + 2 x u' s (1 - s), where s = 1 / (1 + e^(-2 u)).
template <float_lanes V>
WEFT_INLINE V gelu_slope(V x) {
  constexpr double linear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  // From 8 on it is 1.
  x = confine(x, gelu_floor<V>(), V(8));
  const auto [fraction, power] = gelu_odds(x);
  const V s = V(1) / mul_add(fraction, power, V(1));
  // 1 - s, which does not cancel. At the floor the product is NaN, and `smaller` gives the 1.
  const V rest = smaller(fraction * power * s, V(1));
  return s * mul_add(x * mul_add(x * x, V(3 * 0.044715 * linear), V(linear)), rest, V(1));
}

/// The sigmoid at a point, and its derivative.
template <float_lanes V>
struct Logistic {
  V value;
  V slope;
};

/// Neither cancels in a tail, as `value * (1 - value)` would.
template <float_lanes V>
WEFT_INLINE Logistic<V> logistic(V x) {
  const V e = exp_of_nonpositive(-magnitude(x));
  const V upper = V(1) / (V(1) + e);
  const V lower = e * upper;
  return {select(x > V(0), upper, lower), upper * lower};
}

/// log(1 + e^-|x|), by the identity of `log_excess`: the argument needs no reduction.
template <float_lanes V>
WEFT_INLINE V softplus_excess(V x) {
  const V e = math::exp(-magnitude(x));
  const V s = e / (V(2) + e);
  const V z = s * s;
  return mul_add(s, mul_add(z, wide_log_series(z), -e), e);
}

/// log(1 + e^x).
template <float_lanes V>
WEFT_INLINE V softplus(V x) {
  return larger(x, V(0)) + softplus_excess(x);
}

/// log(e^x + e^y).
template <float_lanes V>
WEFT_INLINE V logaddexp(V x, V y) {
  // Equal infinities have no difference to take.
  return larger(x, y) + softplus_excess(zero_unless(x != y, x - y));
}

}  // namespace weft::detail::math
