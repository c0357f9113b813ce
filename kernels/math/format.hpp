// The layout of `float` and `double`, and the operations that work on it directly.
#pragma once

#include <concepts>
#include <limits>

#include <weft/kernels/simd/convert.hpp>

namespace weft::detail::math {

/// Whether the lanes of `V` are `float`.
template <float_lanes V>
inline constexpr bool is_single = std::same_as<lane_t<V>, float>;

/// A `Pack` of `double`.
template <class V>
concept double_lanes = float_lanes<V> && std::same_as<lane_t<V>, double>;

/// The argument that has type `T`.
template <std::floating_point T>
WEFT_HOST_DEVICE constexpr T by_type(float for_float, double for_double) {
  if constexpr (std::same_as<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

/// A constant that depends on the precision, in every lane.
template <float_lanes V>
WEFT_INLINE V constant(float for_float, double for_double) {
  return V(by_type<lane_t<V>>(for_float, for_double));
}

template <std::floating_point T>
inline constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
template <std::floating_point T>
inline constexpr int exponent_bias = std::numeric_limits<T>::max_exponent - 1;
template <std::floating_point T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <std::floating_point T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
template <std::floating_point T>
inline constexpr T largest_finite = std::numeric_limits<T>::max();
template <std::floating_point T>
inline constexpr T smallest_normal = std::numeric_limits<T>::min();

/// Adding this rounds a much smaller value to an integer, which the sum has in its lowest bits.
template <std::floating_point T>
inline constexpr T rounder = by_type<T>(0x1.8p23F, 0x1.8p52);

/// Unsigned lanes as wide as those of `V`. Before AVX-512, x86 shifts only these at 64 bits.
template <float_lanes V>
using Word = Pack<unsigned_t<sizeof(lane_t<V>)>, V::size>;

/// The bits of each lane.
template <float_lanes V>
WEFT_INLINE Word<V> word_of(V x) {
  return bits_as<lane_t<Word<V>>>(x);
}

/// The power of two whose exponent field is the lowest bits of `field`: 0 when they are all clear,
/// and infinity when they are all set.
template <float_lanes V>
WEFT_INLINE V from_exponent_field(Word<V> field) {
  return bits_as<lane_t<V>>(field << fraction_bits<lane_t<V>>);
}

/// `x` without the lower half of its significand.
template <float_lanes V>
WEFT_INLINE V upper_half(V x) {
  constexpr int dropped = fraction_bits<lane_t<V>> / 2 + 1;
  return bits_as<lane_t<V>>(word_of(x) & ~Word<V>((1U << dropped) - 1));
}

/// `x` where `mask` is set, else +0.
template <float_lanes V>
WEFT_INLINE V zero_unless(typename V::mask_type mask, V x) {
  return bits_as<lane_t<V>>(mask.bits & bits_of(x));
}

/// `x` brought into [low, high]; NaN stays.
template <float_lanes V>
WEFT_INLINE V confine(V x, V low, V high) {
  return smaller(high, larger(low, x));
}

}  // namespace weft::detail::math
