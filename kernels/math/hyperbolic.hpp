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

/// tanh(x), by the addition formula on |x| = n ln(2) / 2 + r: the tanh of the first term is
/// (2^n - 1) / (2^n + 1).
template <float_lanes V>
WEFT_INLINE V tanh(V x) {
  using std::numbers::ln2, std::numbers::log2e;
  const V a = smaller(V(20), magnitude(x));
  const auto n = NormalExponent<V>::nearest(a, V(2 * log2e));
  // One piece of ln(2) is enough: the result flattens faster than the error grows with n.
  const V r = mul_add(n.value(), V(-ln2 / 2), a);
  const V z = r * r;
  const V t = mul_add(r * z, tanh_series(z), r);
  const V less = power_of_two(n) - V(1);
  const V more = power_of_two(n) + V(1);
  return times_sign(mul_add(more, t, less) / mul_add(less, t, more), x);
}

}  // namespace weft::detail::math
