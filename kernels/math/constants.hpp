// Constants to more than working precision, each as pieces that add up to it.
// Written by tools/coefficients/generate.py: edit that, not this.
#pragma once

#include <concepts>
#include <cstdint>

#include <weft/kernels/math/format.hpp>

namespace weft::detail::math {

/// ln(2); the first piece times an exponent is exact.
template <std::floating_point T>
inline constexpr T ln2_0 = by_type<T>(0x1.62e4p-1F, 0x1.62e42fefa4p-1);
template <std::floating_point T>
inline constexpr T ln2_1 = by_type<T>(0x1.7f7d1cp-20F, -0x1.8432a1b0e2634p-43);

/// log10(2); the first piece times an exponent is exact.
template <std::floating_point T>
inline constexpr T log10_2_0 = by_type<T>(0x1.344p-2F, 0x1.34413509f8p-2);
template <std::floating_point T>
inline constexpr T log10_2_1 = by_type<T>(0x1.3509f8p-18F, -0x1.80433b83b532ap-44);

/// log2(e); the first piece times an `upper_half` is exact.
template <std::floating_point T>
inline constexpr T log2_e_0 = by_type<T>(0x1.716p+0F, 0x1.7154768p+0);
template <std::floating_point T>
inline constexpr T log2_e_1 = by_type<T>(-0x1.7135a8p-13F, -0x1.6a3e80f444178p-27);

/// log10(e); the first piece times an `upper_half` is exact.
template <std::floating_point T>
inline constexpr T log10_e_0 = by_type<T>(0x1.bccp-2F, 0x1.bcb7b18p-2);
template <std::floating_point T>
inline constexpr T log10_e_1 = by_type<T>(-0x1.09d5b2p-15F, -0x1.6c8d78e6acaa4p-29);

/// 2 / 3.
inline constexpr double two_thirds_0 = 0x1.5555555555555p-1;
inline constexpr double two_thirds_1 = 0x1.5555555555555p-55;

/// cbrt(2).
inline constexpr double cbrt_two = 0x1.428a2f98d728bp+0;

/// digamma(2).
inline constexpr double digamma_of_two = 0x1.b0ee6072093cep-2;

/// (log(2 pi) - 1) / 2.
inline constexpr double stirling_offset = 0x1.acfe390c97d69p-2;

/// The positive root of digamma.
template <std::floating_point T>
inline constexpr T digamma_root_0 = by_type<T>(0x1.762d86p+0F, 0x1.762d86356be3fp+0);
template <std::floating_point T>
inline constexpr T digamma_root_1 = by_type<T>(0x1.ab5f2p-27F, 0x1.b86a722197829p-54);

/// pi / 2, in pieces of full precision.
template <std::floating_point T>
inline constexpr T half_pi_0 = by_type<T>(0x1.921fb6p+0F, 0x1.921fb54442d18p+0);
template <std::floating_point T>
inline constexpr T half_pi_1 = by_type<T>(-0x1.777a5cp-25F, 0x1.1a62633145c07p-54);
template <std::floating_point T>
inline constexpr T half_pi_2 = by_type<T>(-0x1.ee59dap-50F, -0x1.f1976b7ed8fbcp-110);

/// pi / 2; the first three pieces times an integer below 2^20 are exact.
inline constexpr double short_half_pi_0 = 0x1.921fb544p+0;
inline constexpr double short_half_pi_1 = 0x1.0b4611a6p-34;
inline constexpr double short_half_pi_2 = 0x1.3198a2ep-69;
inline constexpr double short_half_pi_3 = 0x1.b839a252049c1p-104;

/// pi / 4 in units of 2^-64.
inline constexpr std::uint64_t quarter_pi_bits = 0xc90fdaa22168c235;

/// Word `i` of 2 / pi in binary; word 0 is the integer part.
WEFT_INLINE std::uint64_t two_over_pi_word(int i) {
  static constexpr std::uint64_t words[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  return words[i];
}

}  // namespace weft::detail::math
