// The step from a floating value to the next one.
#pragma once

#include <weft/kernels/ops/cast.hpp>

namespace weft::detail {

/// The encoding of the neighbour of `from` on the side of `to`, given the encodings of both. The
/// encodings of one sign are in the order of their magnitudes.
template <float_lanes V, integer_lanes Bits>
WEFT_INLINE Bits next_encoding(V from, V to, Bits from_bits, Bits to_bits) {
  const Bits one(1);
  const Bits sign = one << (8 * int{sizeof(lane_t<Bits>)} - 1);
  const auto shrinks = mask_for<Bits>((from < to) ^ (from > V(0)));
  const Bits next = select(mask_for<Bits>(from == V(0)), (to_bits & sign) | one,
                           select(shrinks, from_bits - one, from_bits + one));
  const Bits kept = select(mask_for<Bits>(is_nan(from)), from_bits, to_bits);
  return select(mask_for<Bits>((from < to) | (from > to)), next, kept);
}

struct NextAfter : FloatingOp<Cost::low> {
  static constexpr const char* name = "nextafter";
  template <float_lanes V>
  WEFT_INLINE V operator()(V from, V to) const {
    return bits_as<lane_t<V>>(next_encoding(from, to, bits_of(from), bits_of(to)));
  }

  static constexpr int slopes[]{1, 0};
};

/// The same among the values of the 16-bit type `T`.
template <class T>
struct NextHalf : FloatingOp<Cost::low> {
  static constexpr const char* name = "nextafter";
  template <float_lanes V>
  WEFT_INLINE V operator()(V from, V to) const {
    const auto from_bits = narrow_halves<T>(from);
    const auto to_bits = narrow_halves<T>(to);
    return widen_halves<T>(
        next_encoding(widen_halves<T>(from_bits), widen_halves<T>(to_bits), from_bits, to_bits));
  }

  static constexpr int slopes[]{1, 0};
};

}  // namespace weft::detail
