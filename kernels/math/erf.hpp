// The error function and its relatives.
#pragma once

#include <numbers>

#include <weft/kernels/math/exp.hpp>

namespace weft::detail::math {

/// erf(x): an odd series below 1, and from there 1 - e^P, where P is the logarithm of erfc.
template <float_lanes V>
WEFT_INLINE V erf(V x) {
  // From here on the result rounds to 1.
  const V a = smaller(constant<V>(4, 6), magnitude(x));
  const V inner = mul_add(a, erf_series(a * a), a);
  const V outer = V(1) - confined_exp(log_erfc_series(a - V(1)));
  return times_sign(select(a < V(1), inner, outer), x);
}

/// `factor * erfc(a)`, for `a` in the range of `erfc_series`. Its square comes apart and unrounded,
/// since the exponential turns an absolute error of that into a relative one.
template <float_lanes V>
WEFT_INLINE V times_erfc(V factor, V a, Extended<V> square) {
  const V u = a / (a + V(3));
  const V excess = u * erfc_series(u - V(0.5));
  const auto divisor = exact_sum(V(1), a + a);
  const V inverse = V(1) / divisor.high;
  const auto n = WideExponent<V>::of_exp(-square.high);
  // What the divisor has lost joins the exponent.
  const auto [high, low] =
      reduced_expm1<V>({-square.high, -mul_add(divisor.low, inverse, square.low)}, n.value());
  const V rest = high + mul_add(excess, high + low, excess + low);
  const V leading = factor * inverse;
  return scale(mul_add(leading, rest, leading), n);
}

/// 1 - erf(x), accurate where that is small.
template <float_lanes V>
WEFT_INLINE V erfc(V x) {
  // From here on the result rounds to 0.
  const V a = smaller(constant<V>(11, 28), magnitude(x));
  const V tail = times_erfc(V(1), a, extended_product(a, a));
  return select(x < V(0), V(2) - tail, tail);
}

/// x times the probability that a standard normal value is below x.
template <float_lanes V>
WEFT_INLINE V gelu_erf(V x) {
  // From here on the tail rounds to 0.
  const V a = smaller(constant<V>(15, 39), magnitude(x));
  const V half = a * V(0.5);
  const V tail = times_erfc(half, a * V(std::numbers::sqrt2 / 2), extended_product(a, half));
  return with_sign(select(x > V(0), x - tail, tail), x);
}

}  // namespace weft::detail::math
