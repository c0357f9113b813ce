// The overloads of instructions.hpp from SSE2 to AVX2.
#pragma once

#include <cstdint>
#include <type_traits>

#include <weft/kernels/simd/target.hpp>

#if defined(__AVX__) || defined(__SSE4_1__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa {

#ifdef __SSE2__
using f32x4 = vector_t<float, 4>;
using f64x2 = vector_t<double, 2>;
using i8x16 = vector_t<std::int8_t, 16>;
using u64x2 = vector_t<std::uint64_t, 2>;

WEFT_HOST_INLINE f32x4 sqrt(f32x4 x) { return _mm_sqrt_ps(x); }
WEFT_HOST_INLINE f64x2 sqrt(f64x2 x) { return _mm_sqrt_pd(x); }
WEFT_HOST_INLINE f32x4 smaller(f32x4 a, f32x4 b) { return _mm_min_ps(a, b); }
WEFT_HOST_INLINE f64x2 smaller(f64x2 a, f64x2 b) { return _mm_min_pd(a, b); }
WEFT_HOST_INLINE f32x4 larger(f32x4 a, f32x4 b) { return _mm_max_ps(a, b); }
WEFT_HOST_INLINE f64x2 larger(f64x2 a, f64x2 b) { return _mm_max_pd(a, b); }
WEFT_HOST_INLINE u64x2 multiply_halves(u64x2 a, u64x2 b) {
  return u64x2(_mm_mul_epu32(__m128i(a), __m128i(b)));
}
WEFT_HOST_INLINE auto widen(To<double>, vector_t<std::int32_t, 2> x) {
  return _mm_cvtepi32_pd(_mm_loadu_si64(&x));
}
WEFT_HOST_INLINE auto widen(To<double>, vector_t<float, 2> x) {
  return _mm_cvtps_pd(_mm_castsi128_ps(_mm_loadu_si64(&x)));
}
WEFT_HOST_INLINE bool any(i8x16 m) { return _mm_movemask_epi8(__m128i(m)) != 0; }
WEFT_HOST_INLINE void stream(void* to, i8x16 x) {
  _mm_stream_si128(static_cast<__m128i*>(to), __m128i(x));
}
#endif

#ifdef __SSE4_1__
template <Rounding How>
WEFT_HOST_INLINE f32x4 round(f32x4 x) {
  return _mm_round_ps(x, static_cast<int>(How) | _MM_FROUND_NO_EXC);
}
template <Rounding How>
WEFT_HOST_INLINE f64x2 round(f64x2 x) {
  return _mm_round_pd(x, static_cast<int>(How) | _MM_FROUND_NO_EXC);
}
#endif

#ifdef __FMA__
WEFT_HOST_INLINE f32x4 fma(f32x4 a, f32x4 b, f32x4 c) { return _mm_fmadd_ps(a, b, c); }
WEFT_HOST_INLINE f64x2 fma(f64x2 a, f64x2 b, f64x2 c) { return _mm_fmadd_pd(a, b, c); }
#endif

#ifdef __AVX2__
using f32x8 = vector_t<float, 8>;
using f64x4 = vector_t<double, 4>;
using i8x32 = vector_t<std::int8_t, 32>;
using u64x4 = vector_t<std::uint64_t, 4>;

WEFT_HOST_INLINE f32x8 sqrt(f32x8 x) { return _mm256_sqrt_ps(x); }
WEFT_HOST_INLINE f64x4 sqrt(f64x4 x) { return _mm256_sqrt_pd(x); }
WEFT_HOST_INLINE f32x8 smaller(f32x8 a, f32x8 b) { return _mm256_min_ps(a, b); }
WEFT_HOST_INLINE f64x4 smaller(f64x4 a, f64x4 b) { return _mm256_min_pd(a, b); }
WEFT_HOST_INLINE f32x8 larger(f32x8 a, f32x8 b) { return _mm256_max_ps(a, b); }
WEFT_HOST_INLINE f64x4 larger(f64x4 a, f64x4 b) { return _mm256_max_pd(a, b); }
WEFT_HOST_INLINE u64x4 multiply_halves(u64x4 a, u64x4 b) {
  return u64x4(_mm256_mul_epu32(__m256i(a), __m256i(b)));
}
WEFT_HOST_INLINE bool any(i8x32 m) { return _mm256_movemask_epi8(__m256i(m)) != 0; }
WEFT_HOST_INLINE void stream(void* to, i8x32 x) {
  _mm256_stream_si256(static_cast<__m256i*>(to), __m256i(x));
}

template <Rounding How>
WEFT_HOST_INLINE f32x8 round(f32x8 x) {
  return _mm256_round_ps(x, static_cast<int>(How) | _MM_FROUND_NO_EXC);
}
template <Rounding How>
WEFT_HOST_INLINE f64x4 round(f64x4 x) {
  return _mm256_round_pd(x, static_cast<int>(How) | _MM_FROUND_NO_EXC);
}

WEFT_HOST_INLINE auto widen(To<std::int16_t>, i8x16 x) { return _mm256_cvtepi8_epi16(__m128i(x)); }
WEFT_HOST_INLINE auto widen(To<std::uint16_t>, vector_t<std::uint8_t, 16> x) {
  return _mm256_cvtepu8_epi16(__m128i(x));
}
WEFT_HOST_INLINE auto widen(To<std::int32_t>, vector_t<std::int16_t, 8> x) {
  return _mm256_cvtepi16_epi32(__m128i(x));
}
WEFT_HOST_INLINE auto widen(To<std::uint32_t>, vector_t<std::uint16_t, 8> x) {
  return _mm256_cvtepu16_epi32(__m128i(x));
}
WEFT_HOST_INLINE auto widen(To<std::int64_t>, vector_t<std::int32_t, 4> x) {
  return _mm256_cvtepi32_epi64(__m128i(x));
}
WEFT_HOST_INLINE auto widen(To<std::uint64_t>, vector_t<std::uint32_t, 4> x) {
  return _mm256_cvtepu32_epi64(__m128i(x));
}
WEFT_HOST_INLINE auto widen(To<double>, vector_t<std::int32_t, 4> x) {
  return _mm256_cvtepi32_pd(__m128i(x));
}
WEFT_HOST_INLINE auto widen(To<double>, f32x4 x) { return _mm256_cvtps_pd(x); }

#ifdef __FMA__
WEFT_HOST_INLINE f32x8 fma(f32x8 a, f32x8 b, f32x8 c) { return _mm256_fmadd_ps(a, b, c); }
WEFT_HOST_INLINE f64x4 fma(f64x4 a, f64x4 b, f64x4 c) { return _mm256_fmadd_pd(a, b, c); }
#endif
#endif

#ifdef __SSE2__
using i32x4 = vector_t<std::int32_t, 4>;

WEFT_HOST_INLINE unsigned lane_bits(i32x4 x) { return unsigned(_mm_movemask_ps(__m128(x))); }
WEFT_HOST_INLINE auto nearest_integers(f32x4 x) { return i32x4(_mm_cvtps_epi32(x)); }

template <class Byte>
WEFT_HOST_INLINE auto saturate_bytes(To<Byte>, i32x4 a, i32x4 b, i32x4 c, i32x4 d) {
  const __m128i low = _mm_packs_epi32(__m128i(a), __m128i(b));
  const __m128i high = _mm_packs_epi32(__m128i(c), __m128i(d));
  return std::is_signed_v<Byte> ? _mm_packs_epi16(low, high) : _mm_packus_epi16(low, high);
}
#endif

#ifdef __AVX2__
using i32x8 = vector_t<std::int32_t, 8>;

WEFT_HOST_INLINE unsigned lane_bits(i32x8 x) { return unsigned(_mm256_movemask_ps(__m256(x))); }
WEFT_HOST_INLINE auto nearest_integers(f32x8 x) { return i32x8(_mm256_cvtps_epi32(x)); }

// Packing stays within 16-byte blocks, so one permutation at the end restores the order.
template <class Byte>
WEFT_HOST_INLINE auto saturate_bytes(To<Byte>, i32x8 a, i32x8 b, i32x8 c, i32x8 d) {
  const __m256i low = _mm256_packs_epi32(__m256i(a), __m256i(b));
  const __m256i high = _mm256_packs_epi32(__m256i(c), __m256i(d));
  return _mm256_permutevar8x32_epi32(
      std::is_signed_v<Byte> ? _mm256_packs_epi16(low, high) : _mm256_packus_epi16(low, high),
      _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
#endif

// `widen_bytes` fills the widest register, so each target has its own.
#if defined(__AVX2__) && !defined(WEFT_AVX512)
/// Puts each of eight bytes at position `Place` of a lane, with zeros around it. Where `x` has just
/// been loaded, the copy of its half becomes a broadcast from memory, which takes no arithmetic
/// unit.
template <int First, unsigned Place>
WEFT_HOST_INLINE __m256i spread_bytes(__m256i x) {
  constexpr auto from = [](unsigned lane) {
    return static_cast<int>(~(0xffU << 8 * Place) | (First % 16 + lane) << 8 * Place);
  };
  __m128i half;
  __builtin_memcpy(&half, reinterpret_cast<const char*>(&x) + (First - First % 16), sizeof half);
  return _mm256_shuffle_epi8(
      _mm256_broadcastsi128_si256(half),
      _mm256_setr_epi32(from(0), from(1), from(2), from(3), from(4), from(5), from(6), from(7)));
}
template <int First>
WEFT_HOST_INLINE auto widen_bytes(vector_t<std::uint8_t, 32> x) {
  return spread_bytes<First, 0>(__m256i(x));
}
template <int First>
WEFT_HOST_INLINE auto widen_bytes(i8x32 x) {
  return _mm256_srai_epi32(spread_bytes<First, 3>(__m256i(x)), 24);
}
#elif defined(__SSE2__) && !defined(__AVX2__)
template <int First>
WEFT_HOST_INLINE auto widen_bytes(vector_t<std::uint8_t, 16> x) {
  const __m128i zero = _mm_setzero_si128();
  const __m128i pairs =
      First < 8 ? _mm_unpacklo_epi8(__m128i(x), zero) : _mm_unpackhi_epi8(__m128i(x), zero);
  return First % 8 == 0 ? _mm_unpacklo_epi16(pairs, zero) : _mm_unpackhi_epi16(pairs, zero);
}
template <int First>
WEFT_HOST_INLINE auto widen_bytes(i8x16 x) {
  const auto bytes = __m128i(x);
  const __m128i pairs =
      First < 8 ? _mm_unpacklo_epi8(bytes, bytes) : _mm_unpackhi_epi8(bytes, bytes);
  return _mm_srai_epi32(
      First % 8 == 0 ? _mm_unpacklo_epi16(pairs, pairs) : _mm_unpackhi_epi16(pairs, pairs), 24);
}
#endif

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa
