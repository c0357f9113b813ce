// The length of a vector in the plane.
#pragma once

#include <weft/kernels/math/format.hpp>

namespace weft::detail::math {

/// sqrt(x^2 + y^2), with both scaled by a power of two where a square would leave the normal range.
/// An infinite side gives infinity even beside a NaN.
template <float_lanes V>
WEFT_INLINE V hypot(V x, V y) {
  const V longer = larger(magnitude(x), magnitude(y));
  const auto huge = longer > constant<V>(0x1p40F, 0x1p300);
  const auto tiny = longer < constant<V>(0x1p-40F, 0x1p-300);
  const V grow = constant<V>(0x1p100F, 0x1p800);
  const V shrink = constant<V>(0x1p-100F, 0x1p-800);
  const V factor = select(huge, shrink, select(tiny, grow, V(1)));
  const V a = x * factor;
  const V b = y * factor;
  const V length = sqrt(a * a + b * b) * select(huge, grow, select(tiny, shrink, V(1)));
  const V infinite(infinity<lane_t<V>>);
  return select((magnitude(x) == infinite) | (magnitude(y) == infinite), infinite, length);
}

}  // namespace weft::detail::math
