// Inverse hyperbolic functions, each as log(1 + y) for a y that does not cancel.
#pragma once

#include <numbers>

#include <weft/kernels/math/log.hpp>

namespace weft::detail::math {

/// `log(1 + y)`; but `log(2 x)` where `x` is so large that its square, and so `y`, may overflow.
template <float_lanes V>
WEFT_INLINE V log1p_unless_huge(V y, V x) {
  const auto is_huge = x > V(0x1p60);
  return math::log1p(select(is_huge, x, y)) + zero_unless(is_huge, V(std::numbers::ln2));
}

/// asinh(x) = log(x + sqrt(x^2 + 1)).
template <float_lanes V>
WEFT_INLINE V asinh(V x) {
  const V a = magnitude(x);
  const V y = mul_add(a, a / (V(1) + sqrt(mul_add(a, a, V(1)))), a);
  return with_sign(log1p_unless_huge(y, a), x);
}

/// acosh(x) = log(x + sqrt(x^2 - 1)).
template <float_lanes V>
WEFT_INLINE V acosh(V x) {
  const V t = select(x < V(1), V(not_a_number<lane_t<V>>), x - V(1));
  return log1p_unless_huge(t + sqrt(mul_add(t, t, t + t)), x);
}

/// atanh(x) = log((1 + x) / (1 - x)) / 2.
template <float_lanes V>
WEFT_INLINE V atanh(V x) {
  const V a = select(magnitude(x) > V(1), V(not_a_number<lane_t<V>>), magnitude(x));
  return with_sign(V(0.5) * math::log1p(mul_add(a + a, a / (V(1) - a), a + a)), x);
}

}  // namespace weft::detail::math
