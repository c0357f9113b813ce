// Hyperbolic functions.
#pragma once

#include <numbers>

#include <weft/kernels/math/exp.hpp>

namespace weft::detail::math {

/// sinh(x) = (m + m / (m + 1)) / 2, where m = e^|x| - 1. The common 2^(n - 1) is applied last,
/// since e^|x| overflows before the result does.
template <float_lanes V>
WEFT_INLINE V sinh(V x) {
  const V a = smaller(constant<V>(90, 711), magnitude(x));
  const auto n = WideExponent<V, -1>::of_exp(a);
  const V m = unscaled_expm1(a, n.value());
  const V one = inverse_power_of_two(n.value());
  return with_sign(scale(mul_add(one, m / (m + one), m), n), x);
}

/// cosh(x) = (e^|x| + e^-|x|) / 2, scaled as `sinh` is.
template <float_lanes V>
WEFT_INLINE V cosh(V x) {
  const V a = smaller(constant<V>(90, 711), magnitude(x));
  const auto n = WideExponent<V, -1>::of_exp(a);
  const V e = reduced_exp(minus_ln2_times(a, n.value()));
  const V one = inverse_power_of_two(n.value());
  return scale(e + one * one / e, n);
}

/// tanh(x) = m / (m + 2), where m = e^(2 |x|) - 1.
template <float_lanes V>
WEFT_INLINE V tanh(V x) {
  const V a = smaller(V(40), magnitude(x + x));
  const auto n = NormalExponent<V>::of_exp(a);
  // One piece of ln(2) is enough: the result flattens faster than the error grows with n.
  const V r = mul_add(n.value(), V(-std::numbers::ln2_v<lane_t<V>>), a);
  const V power = power_of_two(n);
  const V m = mul_add(mul_add(r * r, expm1_series(r), r), power, power - V(1));
  return times_sign(m / (m + V(2)), x);
}

}  // namespace weft::detail::math
