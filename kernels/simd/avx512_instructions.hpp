// The overloads of instructions.hpp for 64-byte registers.
#pragma once

#include <cstdint>
#include <type_traits>

#include <weft/kernels/simd/target.hpp>

#ifdef WEFT_AVX512
#include <immintrin.h>

namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa {

using f32x16 = vector_t<float, 16>;
using f64x8 = vector_t<double, 8>;
using i8x64 = vector_t<std::int8_t, 64>;
using i32x16 = vector_t<std::int32_t, 16>;
using u64x8 = vector_t<std::uint64_t, 8>;

// g++ 12 warns of an uninitialised value in its own unmasked intrinsics. A mask of every lane gives
// the same instruction.
inline constexpr __mmask8 all_8 = 0xff;
inline constexpr __mmask16 all_16 = 0xffff;

WEFT_HOST_INLINE f32x16 sqrt(f32x16 x) { return _mm512_maskz_sqrt_ps(all_16, x); }
WEFT_HOST_INLINE f64x8 sqrt(f64x8 x) { return _mm512_maskz_sqrt_pd(all_8, x); }
WEFT_HOST_INLINE f32x16 fma(f32x16 a, f32x16 b, f32x16 c) { return _mm512_fmadd_ps(a, b, c); }
WEFT_HOST_INLINE f64x8 fma(f64x8 a, f64x8 b, f64x8 c) { return _mm512_fmadd_pd(a, b, c); }
WEFT_HOST_INLINE f32x16 smaller(f32x16 a, f32x16 b) { return _mm512_maskz_min_ps(all_16, a, b); }
WEFT_HOST_INLINE f64x8 smaller(f64x8 a, f64x8 b) { return _mm512_maskz_min_pd(all_8, a, b); }
WEFT_HOST_INLINE f32x16 larger(f32x16 a, f32x16 b) { return _mm512_maskz_max_ps(all_16, a, b); }
WEFT_HOST_INLINE f64x8 larger(f64x8 a, f64x8 b) { return _mm512_maskz_max_pd(all_8, a, b); }
WEFT_HOST_INLINE u64x8 multiply_halves(u64x8 a, u64x8 b) {
  return u64x8(_mm512_maskz_mul_epu32(all_8, __m512i(a), __m512i(b)));
}
WEFT_HOST_INLINE bool any(i8x64 m) { return _mm512_test_epi32_mask(__m512i(m), __m512i(m)) != 0; }
WEFT_HOST_INLINE unsigned lane_bits(i32x16 x) { return _mm512_movepi32_mask(__m512i(x)); }
WEFT_HOST_INLINE void stream(void* to, i8x64 x) {
  _mm512_stream_si512(static_cast<__m512i*>(to), __m512i(x));
}

template <Rounding How>
WEFT_HOST_INLINE f32x16 round(f32x16 x) {
  return _mm512_maskz_roundscale_ps(all_16, x, static_cast<int>(How) | _MM_FROUND_NO_EXC);
}
template <Rounding How>
WEFT_HOST_INLINE f64x8 round(f64x8 x) {
  return _mm512_maskz_roundscale_pd(all_8, x, static_cast<int>(How) | _MM_FROUND_NO_EXC);
}

WEFT_HOST_INLINE auto nearest_integers(f32x16 x) {
  return i32x16(_mm512_maskz_cvtps_epi32(all_16, x));
}

WEFT_HOST_INLINE auto widen(To<std::int16_t>, vector_t<std::int8_t, 32> x) {
  return _mm512_cvtepi8_epi16(__m256i(x));
}
WEFT_HOST_INLINE auto widen(To<std::uint16_t>, vector_t<std::uint8_t, 32> x) {
  return _mm512_cvtepu8_epi16(__m256i(x));
}
WEFT_HOST_INLINE auto widen(To<std::int32_t>, vector_t<std::int16_t, 16> x) {
  return _mm512_maskz_cvtepi16_epi32(all_16, __m256i(x));
}
WEFT_HOST_INLINE auto widen(To<std::uint32_t>, vector_t<std::uint16_t, 16> x) {
  return _mm512_maskz_cvtepu16_epi32(all_16, __m256i(x));
}
WEFT_HOST_INLINE auto widen(To<std::int64_t>, vector_t<std::int32_t, 8> x) {
  return _mm512_maskz_cvtepi32_epi64(all_8, __m256i(x));
}
WEFT_HOST_INLINE auto widen(To<std::uint64_t>, vector_t<std::uint32_t, 8> x) {
  return _mm512_maskz_cvtepu32_epi64(all_8, __m256i(x));
}
WEFT_HOST_INLINE auto widen(To<double>, vector_t<std::int32_t, 8> x) {
  return _mm512_maskz_cvtepi32_pd(all_8, __m256i(x));
}
WEFT_HOST_INLINE auto widen(To<double>, vector_t<float, 8> x) {
  return _mm512_maskz_cvtps_pd(all_8, x);
}

WEFT_HOST_INLINE __m512i join(__m256i low, __m256i high) {
  return _mm512_maskz_inserti64x4(all_8, _mm512_castsi256_si512(low), high, 1);
}
WEFT_HOST_INLINE auto narrow(To<float>, f64x8 low, f64x8 high) {
  return join(__m256i(_mm512_maskz_cvtpd_ps(all_8, low)),
              __m256i(_mm512_maskz_cvtpd_ps(all_8, high)));
}
WEFT_HOST_INLINE auto narrow(To<std::int32_t>, f64x8 low, f64x8 high) {
  return join(_mm512_maskz_cvttpd_epi32(all_8, low), _mm512_maskz_cvttpd_epi32(all_8, high));
}

// Written as a conversion of vectors, g++ 12 may merge this with a shuffle and move single lanes.
WEFT_HOST_INLINE auto low_bytes(i32x16 x) {
  return vector_t<std::int8_t, 16>(_mm512_maskz_cvtepi32_epi8(all_16, __m512i(x)));
}

// Packing stays within 16-byte blocks, so one permutation at the end restores the order.
template <class Byte>
WEFT_HOST_INLINE auto saturate_bytes(To<Byte>, i32x16 a, i32x16 b, i32x16 c, i32x16 d) {
  const __m512i low = _mm512_packs_epi32(__m512i(a), __m512i(b));
  const __m512i high = _mm512_packs_epi32(__m512i(c), __m512i(d));
  const auto packed = i32x16(std::is_signed_v<Byte> ? _mm512_packs_epi16(low, high)
                                                    : _mm512_packus_epi16(low, high));
  return pick_lanes<0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15>(packed, packed);
}

// Beside wider lanes, the bytes of a pack may fill only a half or a quarter of a register.
template <int First, class Bytes>
  requires(sizeof(Bytes) >= 16)
WEFT_HOST_INLINE auto widen_bytes(Bytes x) {
  const auto block = __m128i(piece_of<vector_t<std::int8_t, 16>, First>(x));
  if constexpr (std::is_signed_v<std::remove_reference_t<decltype(x[0])>>) {
    return _mm512_maskz_cvtepi8_epi32(all_16, block);
  } else {
    return _mm512_maskz_cvtepu8_epi32(all_16, block);
  }
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa
#endif
