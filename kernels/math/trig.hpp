// Sine, cosine and tangent.
#pragma once

#include <weft/kernels/math/angle.hpp>
#include <weft/kernels/math/series.hpp>

namespace weft::detail::math {

/// sin(r), for |r| <= pi / 4.
template <float_lanes V>
WEFT_INLINE V reduced_sin(Extended<V> r) {
  const V z = r.high * r.high;
  return r.high + mul_add(r.high * z, sin_series(z), r.low);
}

/// cos(r), for |r| <= pi / 4.
template <float_lanes V>
WEFT_INLINE V reduced_cos(Extended<V> r) {
  const V z = r.high * r.high;
  return mul_add(mul_add(cos_series(z), z, V(-0.5)), z, V(1));
}

/// Set in the lanes whose quadrant is odd.
template <float_lanes V>
WEFT_INLINE typename V::mask_type in_odd_quadrant(Angle<V> angle) {
  return {-bits_of(angle.quadrant & Word<V>(1))};
}

/// `x`, negated where bit `Bit` of `word` is set.
template <int Bit, float_lanes V>
WEFT_INLINE V negate_by_bit(V x, Word<V> word) {
  constexpr int sign_bit = 8 * sizeof(lane_t<V>) - 1;
  return times_sign(x, bits_as<lane_t<V>>(word << (sign_bit - Bit)));
}

/// The sine of a reduced angle.
struct Sine {
  static constexpr bool is_odd = true;

  template <float_lanes V>
  static WEFT_INLINE V of(Angle<V> angle) {
    const V value =
        select(in_odd_quadrant(angle), reduced_cos(angle.rest), reduced_sin(angle.rest));
    return negate_by_bit<1>(value, angle.quadrant);
  }
};

/// The cosine of a reduced angle.
struct Cosine {
  static constexpr bool is_odd = false;

  template <float_lanes V>
  static WEFT_INLINE V of(Angle<V> angle) {
    return Sine::of(Angle<V>{angle.quadrant + Word<V>(1), angle.rest});
  }
};

/// The tangent of a reduced angle.
struct Tangent {
  static constexpr bool is_odd = true;

  template <float_lanes V>
  static WEFT_INLINE V of(Angle<V> angle) {
    const V sine = reduced_sin(angle.rest);
    const V cosine = reduced_cos(angle.rest);
    const auto odd = in_odd_quadrant(angle);
    return select(odd, -cosine, sine) / select(odd, sine, cosine);
  }
};

/// `Function` of any `x >= 0`.
template <class Function, float_lanes V>
WEFT_OUT_OF_LINE V circular_of_huge(V x) {
  return Function::of(reduce_any_angle(x));
}

/// The `Sine`, `Cosine` or `Tangent` of `x`.
template <class Function, float_lanes V>
WEFT_INLINE V circular(V x) {
  const V a = magnitude(x);
  V result;
  if (any_lane(a > V(moderate_angle<lane_t<V>>))) [[unlikely]] {
    result = circular_of_huge<Function>(a);
  } else {
    result = Function::of(reduce_angle(a));
  }
  return Function::is_odd ? times_sign(result, x) : result;
}

/// The sine of `x` radians.
template <float_lanes V>
WEFT_INLINE V sin(V x) {
  return circular<Sine>(x);
}

/// The cosine of `x` radians.
template <float_lanes V>
WEFT_INLINE V cos(V x) {
  return circular<Cosine>(x);
}

/// The tangent of `x` radians.
template <float_lanes V>
WEFT_INLINE V tan(V x) {
  return circular<Tangent>(x);
}

}  // namespace weft::detail::math
