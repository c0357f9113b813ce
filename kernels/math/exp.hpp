// Exponentials. Each is 2^n times a polynomial of what is left of the argument. Extreme arguments
// stay in vector code: a masked softmax feeds them -inf as often as anything else.
#pragma once

#include <numbers>

#include <weft/kernels/math/constants.hpp>
#include <weft/kernels/math/extended.hpp>
#include <weft/kernels/math/series.hpp>

namespace weft::detail::math {

/// An integer n, held as `rounder + Offset + n`, so that its bits are one shift from 2^n.
template <float_lanes V, int Offset>
struct Exponent {
  static constexpr lane_t<V> origin = rounder<lane_t<V>> + Offset;
  V shifted;

  /// The integer nearest to `x`.
  static WEFT_INLINE Exponent nearest(V x) { return {x + V(origin)}; }

  /// The integer nearest to `x * factor`.
  static WEFT_INLINE Exponent nearest(V x, V factor) { return {mul_add(x, factor, V(origin))}; }

  /// The n for which 2^n is nearest to e^x.
  static WEFT_INLINE Exponent of_exp(V x) { return nearest(x, V(std::numbers::log2e)); }

  [[nodiscard]] WEFT_INLINE V value() const { return shifted - V(origin); }
};

/// An exponent for `power_of_two`, which then gives 2^(n + Shift).
template <float_lanes V, int Shift = 0>
using NormalExponent = Exponent<V, exponent_bias<lane_t<V>> + Shift>;

/// An exponent for `scale`, which then multiplies by 2^(n + Shift). It has twice the normal range.
template <float_lanes V, int Shift = 0>
using WideExponent = Exponent<V, 2 * exponent_bias<lane_t<V>> + Shift>;

/// The power that a `NormalExponent` stands for; one past the largest exponent gives infinity.
template <float_lanes V, int Offset>
WEFT_INLINE V power_of_two(Exponent<V, Offset> n) {
  return from_exponent_field<V>(word_of(n.shifted));
}

/// `x` times the power that a `WideExponent` stands for. In two factors, so that the result
/// overflows and underflows as it should.
template <float_lanes V, int Offset>
WEFT_INLINE V scale(V x, Exponent<V, Offset> n) {
  const Word<V> both = word_of(n.shifted);
  const Word<V> half = both >> 1;
  return x * from_exponent_field<V>(half) * from_exponent_field<V>(both - half);
}

/// `x - n ln(2)`, for the integer `n` that makes it small.
template <float_lanes V>
WEFT_INLINE V minus_ln2_times(V x, V n) {
  using T = lane_t<V>;
  return mul_add(n, V(-ln2_1<T>), mul_add(n, V(-ln2_0<T>), x));
}

/// e^r, for |r| <= ln(2) / 2.
template <float_lanes V>
WEFT_INLINE V reduced_exp(V r) {
  return mul_add(mul_add(exp_series(r), r, V(1)), r, V(1));
}

/// e^(x - n ln(2)) - 1, for the integer `n` that makes it small. The high part is exact.
template <float_lanes V>
WEFT_INLINE Extended<V> reduced_expm1(Extended<V> x, V n) {
  using T = lane_t<V>;
  const V high = mul_add(n, V(-ln2_0<T>), x.high);
  const V low = mul_add(n, V(-ln2_1<T>), x.low);
  const V r = high + low;
  return {high, mul_add(r * r, expm1_series(r), low)};
}

/// `x` in the range of a `WideExponent` of e^x. Where e^x rounds to zero, it moves to where a
/// factor of `scale` is zero: a product that underflows takes most processors far longer.
template <float_lanes V>
WEFT_INLINE V confine_for_exp(V x) {
  return select(x < constant<V>(-104, -746), constant<V>(-176, -1418),
                nan_extreme<false>(constant<V>(90, 711), x));
}

/// e^x, for `x` in the range that `confine_for_exp` leaves.
template <float_lanes V>
WEFT_INLINE V confined_exp(V x) {
  const auto n = WideExponent<V>::of_exp(x);
  return scale(reduced_exp(minus_ln2_times(x, n.value())), n);
}

/// Whether e^x is a normal number in every lane, so that `moderate_exp` may save a quarter of the
/// work. A GPU thread would lose more by the branch.
template <float_lanes V>
WEFT_INLINE bool are_moderate(V x) {
  const V limit = constant<V>(87, 708);
  if constexpr (V::size == 1) {
    return false;
  } else if constexpr (is_single<V>) {
    // Integers are compared by units that the polynomial leaves idle.
    return !any_lane(bits_of(magnitude(x)) > bits_of(limit));
  } else {
    return all_lanes(magnitude(x) <= limit);
  }
}

/// e^x 2^Shift where that is a normal number, with the bits of `confined_exp`.
template <int Shift = 0, float_lanes V>
WEFT_INLINE V moderate_exp(V x) {
  const auto n = Exponent<V, Shift>::of_exp(x);
  const V fraction = reduced_exp(minus_ln2_times(x, n.value()));
  return bits_as<lane_t<V>>(word_of(fraction) + word_of(power_of_two(n)));
}

/// e^x.
template <float_lanes V>
WEFT_INLINE V exp(V x) {
  if (are_moderate(x)) [[likely]] {
    return moderate_exp(x);
  }
  return confined_exp(confine_for_exp(x));
}

/// e^x for `x <= 0` or NaN, with the bits of `exp`. One power of two reaches every such result
/// once it is raised by the digits of a subnormal; it is zero where the result rounds to that.
template <float_lanes V>
WEFT_INLINE V exp_of_nonpositive(V x) {
  if (are_moderate(x)) [[likely]] {
    return moderate_exp(x);
  }
  x = nan_extreme<true>(constant<V>(-105.3F, -745.8), x);
  // The shift is odd so that ties round as they do for a `WideExponent`.
  const auto n = NormalExponent<V, (is_single<V> ? 25 : 53)>::of_exp(x);
  return reduced_exp(minus_ln2_times(x, n.value())) * power_of_two(n) *
         constant<V>(0x1p-25F, 0x1p-53);
}

/// 2^x.
template <float_lanes V>
WEFT_INLINE V exp2(V x) {
  x = confine(x, constant<V>(-254, -2046), constant<V>(129, 1025));
  const auto n = WideExponent<V>::nearest(x);
  const V r = x - n.value();
  return scale(mul_add(exp2_series(r), r, V(1)), n);
}

/// 2^-n for an integer `n`, but at least 2^-60: beside 1 that is as good as zero.
template <float_lanes V>
WEFT_INLINE V inverse_power_of_two(V n) {
  return power_of_two(NormalExponent<V>::nearest(-smaller(V(60), n)));
}

/// (e^x - 1) / 2^n, for the integer `n` of `Exponent::of_exp(x)`.
template <float_lanes V>
WEFT_INLINE V unscaled_expm1(V x, V n) {
  const auto [high, low] = reduced_expm1(Extended<V>{x, V(0)}, n);
  return ((V(1) - inverse_power_of_two(n)) + high) + low;
}

/// e^x - 1.
template <float_lanes V>
WEFT_INLINE V expm1(V x) {
  const V confined = confine(x, V(-40), constant<V>(90, 711));
  const auto n = WideExponent<V>::of_exp(confined);
  return with_sign(scale(unscaled_expm1(confined, n.value()), n), x);
}

}  // namespace weft::detail::math
