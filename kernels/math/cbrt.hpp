// The cube root.
#pragma once

#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/math/log.hpp>

namespace weft::detail::math {

/// The root of 8^n m is 2^n times that of m, for which a series gives a guess and one step
/// of Halley's method the rest. Its residual is nearly exact, so the root of a cube is exact.
template <float_lanes V>
WEFT_INLINE V cbrt(V x) {
  const V a = magnitude(x);
  const auto [k, f] = factor(a);
  const auto n = NormalExponent<V>::nearest(k, V(1.0 / 3));
  const V left = mul_add(n.value(), V(-3), k);
  const V m = (V(1) + f) * power_of_two(NormalExponent<V>::nearest(left));
  const V guess =
      cbrt_series(f) * select(left > V(0), V(cbrt_two), select(left < V(0), V(1 / cbrt_two), V(1)));
  const auto square = extended_product(guess, guess);
  const auto cube = extended_product(square.high, guess);
  const V residual = (cube.high - m) + mul_add(square.low, guess, cube.low);
  const V root = guess - guess * residual / mul_add(V(3), cube.high, -residual);
  const auto is_ordinary = (a > V(0)) & (a < V(infinity<lane_t<V>>));
  return select(is_ordinary, times_sign(root * power_of_two(n), x), x);
}

}  // namespace weft::detail::math
