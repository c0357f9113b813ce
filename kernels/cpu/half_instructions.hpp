// The vector instructions between one register of 16-bit lanes and two of 32-bit lanes. A target
// without an overload gets the general form in half_lanes.hpp.
#pragma once

#include <cstdint>

#include <weft/kernels/cpu/instructions.hpp>

namespace weft::detail {

/// How the lanes of 16-bit floats are arranged once they are widened: as in memory, or in whatever
/// order is the quickest, which narrowing in that order undoes.
enum class LaneOrder : std::uint8_t { kept, quickest };

namespace isa {

// `Second` chooses the later half of the lanes.
template <bool Second>
void widen_float16(Absent*);
void narrow_float16(Absent*, Absent*);
template <LaneOrder, bool Second>
void to_upper_halves(Absent*);
template <LaneOrder>
void upper_halves(Absent*, Absent*);

#if defined(__AVX2__)
using u16x16 = vector_t<std::uint16_t, 16>;
using i32x8 = vector_t<std::int32_t, 8>;

/// Copying bytes lets the compiler load the block by itself, where a shuffle would stay one.
template <bool Second>
WEFT_HOST_INLINE __m128i block_of(u16x16 x) {
  __m128i block;
  __builtin_memcpy(&block, reinterpret_cast<const char*>(&x) + (Second ? sizeof block : 0),
                   sizeof block);
  return block;
}

template <LaneOrder Order, bool Second>
WEFT_HOST_INLINE i32x8 to_upper_halves(u16x16 x) {
  if constexpr (Order == LaneOrder::quickest) {
    const __m256i zero = _mm256_setzero_si256();
    return i32x8(Second ? _mm256_unpackhi_epi16(zero, __m256i(x))
                        : _mm256_unpacklo_epi16(zero, __m256i(x)));
  } else {
    // A load can repeat a block by itself, which leaves one shuffle that crosses no blocks.
    const __m256i sources = _mm256_setr_epi16(-1, 0x100, -1, 0x302, -1, 0x504, -1, 0x706,  //
                                              -1, 0x908, -1, 0xb0a, -1, 0xd0c, -1, 0xf0e);
    return i32x8(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(block_of<Second>(x)), sources));
  }
}

template <LaneOrder Order>
WEFT_HOST_INLINE u16x16 upper_halves(i32x8 a, i32x8 b) {
  const __m256i packed = _mm256_packs_epi32(__m256i(a >> 16), __m256i(b >> 16));
  return u16x16(Order == LaneOrder::quickest ? packed
                                             : _mm256_permute4x64_epi64(packed, 0b11'01'10'00));
}

#ifdef __F16C__
template <bool Second>
WEFT_HOST_INLINE f32x8 widen_float16(u16x16 x) {
  return _mm256_cvtph_ps(block_of<Second>(x));
}

WEFT_HOST_INLINE u16x16 narrow_float16(f32x8 a, f32x8 b) {
  return u16x16(_mm256_set_m128i(_mm256_cvtps_ph(b, _MM_FROUND_TO_NEAREST_INT),
                                 _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)));
}
#endif

#elif defined(__SSE2__)
using u16x8 = vector_t<std::uint16_t, 8>;
using i32x4 = vector_t<std::int32_t, 4>;

template <LaneOrder, bool Second>
WEFT_HOST_INLINE i32x4 to_upper_halves(u16x8 x) {
  const __m128i zero = _mm_setzero_si128();
  return i32x4(Second ? _mm_unpackhi_epi16(zero, __m128i(x))
                      : _mm_unpacklo_epi16(zero, __m128i(x)));
}

template <LaneOrder>
WEFT_HOST_INLINE u16x8 upper_halves(i32x4 a, i32x4 b) {
  return u16x8(_mm_packs_epi32(__m128i(a >> 16), __m128i(b >> 16)));
}

#ifdef __F16C__
template <bool Second>
WEFT_HOST_INLINE f32x4 widen_float16(u16x8 x) {
  return _mm_cvtph_ps(Second ? _mm_unpackhi_epi64(__m128i(x), __m128i(x)) : __m128i(x));
}

WEFT_HOST_INLINE u16x8 narrow_float16(f32x4 a, f32x4 b) {
  return u16x8(_mm_unpacklo_epi64(_mm_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT),
                                  _mm_cvtps_ph(b, _MM_FROUND_TO_NEAREST_INT)));
}
#endif
#endif

}  // namespace isa
}  // namespace weft::detail
