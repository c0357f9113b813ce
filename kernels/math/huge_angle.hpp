// Reduction of a huge angle by pi / 2, in integers (the method of Payne and Hanek).
#pragma once

#include <cstdint>
#include <cstring>

#include <weft/kernels/math/constants.hpp>

namespace weft::detail::math {

/// The angle `quadrant * pi / 2 + high + low`, up to whole turns.
struct HugeAngle {
  std::uint32_t quadrant;
  double high;
  double low;
};

/// 64 bits of 2 / pi, of which the first has weight 2^-first.
WEFT_INLINE std::uint64_t two_over_pi_bits(int first) {
  const int position = first + 63;
  const __uint128_t pair =
      __uint128_t{two_over_pi_word(position / 64)} << 64U | two_over_pi_word(position / 64 + 1);
  return static_cast<std::uint64_t>(pair >> (64 - position % 64));
}

/// The fraction of a turn in a finite `x >= 1`, in units of 2^-128. The bits of 2 / pi that are
/// skipped would only add whole turns.
WEFT_INLINE __uint128_t fraction_of_turn(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  constexpr std::uint64_t hidden_bit = 1ULL << fraction_bits<double>;
  const __uint128_t significand = (bits & (hidden_bit - 1)) | hidden_bit;
  const int exponent =
      static_cast<int>(bits / hidden_bit) - exponent_bias<double> - fraction_bits<double>;
  return (significand * two_over_pi_bits(exponent - 1) << 64U) +
         significand * two_over_pi_bits(exponent + 63) +
         (significand * two_over_pi_bits(exponent + 127) >> 64U);
}

/// Reduces a finite `x >= 1`. No double is within 2^-62 quadrants of a multiple of pi / 2, so 64
/// good bits always remain.
WEFT_INLINE HugeAngle reduce_huge_angle(double x) {
  const __uint128_t turn = fraction_of_turn(x);
  __uint128_t rest = turn << 2U;
  const bool rounds_up = (rest >> 127U) != 0;
  if (rounds_up) rest = -rest;

  double unit = rounds_up ? -0x1p-63 : 0x1p-63;
  for (; (rest >> 127U) == 0; rest <<= 1U) unit *= 0.5;
  const auto radians = static_cast<std::uint64_t>((rest >> 64U) * quarter_pi_bits >> 64U);
  const auto high = static_cast<double>(radians);
  const auto low = static_cast<std::int64_t>(radians - static_cast<std::uint64_t>(high));
  return {static_cast<std::uint32_t>(turn >> 126U) + (rounds_up ? 1U : 0U), high * unit,
          static_cast<double>(low) * unit};
}

}  // namespace weft::detail::math
