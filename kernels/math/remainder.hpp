// Remainders and floored quotients of floating values.
#pragma once

#include <cmath>

#include <weft/kernels/math/format.hpp>

namespace weft::detail::math {

/// The bound on quotients below which `minus_multiple` is exact.
template <std::floating_point T>
inline constexpr T ordinary_quotient =
    has_fma ? by_type<T>(0x1p24F, 0x1p53) : by_type<T>(0x1p12F, 0x1p26);

/// `a - q * b` exactly, where `q` is `a / b` truncated.
template <float_lanes V>
WEFT_INLINE V minus_multiple(V a, V q, V b) {
  if constexpr (has_fma) {
    return fma(-q, b, a);
  } else {
    const V high = upper_half(b);
    return (a - q * high) - q * (b - high);
  }
}

/// The C library's `fmod`. It is exact, so it agrees with the vector code on ordinary lanes.
template <float_lanes V>
WEFT_OUT_OF_LINE V unusual_fmod(V x, V y) {
  auto result = spill(x);
  const auto divisor = spill(y);
  for (int i = 0; i < V::size; ++i) result.lane[i] = std::fmod(result.lane[i], divisor.lane[i]);
  return V::load(result.lane);
}

/// The exact remainder of `x / y` truncated, with the sign of `x`.
template <float_lanes V>
WEFT_INLINE V fmod(V x, V y) {
  using T = lane_t<V>;
  const V a = magnitude(x);
  const V b = magnitude(y);
  const V quotient = a / b;
  if (!all_lanes((quotient < V(ordinary_quotient<T>)) & (b < V(infinity<T>)))) [[unlikely]] {
    return unusual_fmod(x, y);
  }
  // A quotient that was rounded up to an integer takes one `b` too many.
  const V rest = minus_multiple(a, trunc(quotient), b);
  return times_sign(rest + zero_unless(rest < V(0), b), x);
}

/// Set where flooring `x / y` differs from truncating it, given `rest = fmod(x, y)`.
template <float_lanes V>
WEFT_INLINE auto floors_lower(V rest, V y) {
  return times_sign(rest, y) < V(0);
}

/// The remainder of `x / y` floored, with the sign of `y`: NumPy's `remainder`.
template <float_lanes V>
WEFT_INLINE V floor_mod(V x, V y) {
  const V rest = math::fmod(x, y);
  return with_sign(rest + zero_unless(floors_lower(rest, y), y), y);
}

/// The quotient that goes with `floor_mod`: NumPy's `floor_divide`. It is not `floor(x / y)`, which
/// is one too many where the division rounds up to an integer.
template <float_lanes V>
WEFT_INLINE V floor_div(V x, V y) {
  const V rest = math::fmod(x, y);
  const V nearly_whole = (x - rest) / y - zero_unless(floors_lower(rest, y), V(1));
  const V below = floor(nearly_whole);
  const V whole = below + zero_unless(nearly_whole - below > V(0.5), V(1));
  const V quotient = x / y;
  return select(y == V(0), quotient, with_sign(whole, quotient));
}

}  // namespace weft::detail::math
