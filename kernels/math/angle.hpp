// Reduction of angles by pi / 2.
#pragma once

#include <numbers>

#include <weft/kernels/math/constants.hpp>
#include <weft/kernels/math/extended.hpp>
#include <weft/kernels/math/huge_angle.hpp>

namespace weft::detail::math {

/// The angle `quadrant * pi / 2 + rest`, where |rest| <= pi / 4. Only the lowest two bits of
/// `quadrant` count, and the low part of `rest` matters only where the high part is small.
template <float_lanes V>
struct Angle {
  Word<V> quadrant;
  Extended<V> rest;
};

/// The largest angle that `reduce_angle` takes.
template <std::floating_point T>
inline constexpr T moderate_angle = by_type<T>(0x1p17F, has_fma ? 0x1p40 : 0x1p20);

/// `x - n pi / 2`, for the integer `n` that makes it small.
template <float_lanes V>
WEFT_INLINE Extended<V> minus_half_pi_times(V x, V n) {
  using T = lane_t<V>;
  if constexpr (has_fma) {
    // The first step is exact, and so is the second wherever it cancels.
    return {fma(n, V(-half_pi_1<T>), fma(n, V(-half_pi_0<T>), x)), n * V(-half_pi_2<T>)};
  } else if constexpr (is_single<V>) {
    using D = Pack<double, V::size>;
    const D wide_n = convert<double>(n);
    const D first = convert<double>(x) - wide_n * D(short_half_pi_0);
    return {convert<float>(first - wide_n * D(short_half_pi_1 + short_half_pi_2)), V(0)};
  } else {
    const auto second = exact_sum(x - n * V(short_half_pi_0), n * V(-short_half_pi_1));
    const auto third = exact_sum(second.high, n * V(-short_half_pi_2));
    return ordered_sum(third.high, (second.low + third.low) - n * V(short_half_pi_3));
  }
}

/// Reduces `x` in [0, moderate_angle]. Infinity leaves a rest of NaN.
template <float_lanes V>
WEFT_INLINE Angle<V> reduce_angle(V x) {
  const V origin(rounder<lane_t<V>>);
  const V shifted = mul_add(x, V(2 * std::numbers::inv_pi), origin);
  return {word_of(shifted), minus_half_pi_times(x, shifted - origin)};
}

/// Reduces any `x >= 0`: the huge lanes one by one, and the others as `reduce_angle` does.
template <float_lanes V>
WEFT_INLINE Angle<V> reduce_any_angle(V x) {
  using T = lane_t<V>;
  const Angle<V> moderate = reduce_angle(x);
  auto quadrant = spill(moderate.quadrant);
  auto high = spill(moderate.rest.high);
  auto low = spill(moderate.rest.low);
  const auto angles = spill(x);
  for (int i = 0; i < V::size; ++i) {
    if (angles.lane[i] > moderate_angle<T> && angles.lane[i] < infinity<T>) {
      const HugeAngle angle = reduce_huge_angle(static_cast<double>(angles.lane[i]));
      quadrant.lane[i] = angle.quadrant;
      high.lane[i] = static_cast<T>(angle.high);
      low.lane[i] = static_cast<T>(angle.low);
    }
  }
  return {Word<V>::load(quadrant.lane), {V::load(high.lane), V::load(low.lane)}};
}

}  // namespace weft::detail::math
