// The error function.
#pragma once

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

}  // namespace weft::detail::math
