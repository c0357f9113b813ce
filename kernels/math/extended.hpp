// Arithmetic that keeps its rounding error, for steps that need more than working precision.
#pragma once

#include <weft/kernels/math/format.hpp>

namespace weft::detail::math {

/// The number `high + low`, with the sum left undone.
template <float_lanes V>
struct Extended {
  V high;
  V low;
};

/// `a + b` exactly, where `a` is zero or at least as large as `b` in magnitude.
template <float_lanes V>
WEFT_INLINE Extended<V> ordered_sum(V a, V b) {
  const V sum = a + b;
  return {sum, (a - sum) + b};
}

/// `a + b` exactly.
template <float_lanes V>
WEFT_INLINE Extended<V> exact_sum(V a, V b) {
  const V sum = a + b;
  const V b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

/// `a * b` to twice the working precision, unless it overflows or underflows.
template <float_lanes V>
WEFT_INLINE Extended<V> extended_product(V a, V b) {
  const V product = a * b;
  if constexpr (has_fma) {
    return {product, fma(a, b, -product)};
  } else {
    const V a_high = upper_half(a);
    const V b_high = upper_half(b);
    const V b_low = b - b_high;
    const V a_low = a - a_high;
    return {product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low};
  }
}

}  // namespace weft::detail::math
