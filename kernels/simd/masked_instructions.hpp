// The instructions that load or store some lanes of a register, and leave the memory of the others
// alone. Each takes signed integer lanes. A mask has lanes that are all ones or all zeros.
#pragma once

#include <cstdint>

#include <weft/kernels/simd/instructions.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa {

// Declared so that asking for the instruction is well-formed on every target.
void store_where(void*, Absent*, Absent*);
// These two take a bit for each lane. The lanes that are not loaded come from the last argument.
void load_by_bits(const void*, unsigned, Absent*);
void store_by_bits(void*, unsigned, Absent*);

#ifdef WEFT_AVX512
template <class Vector>
  requires(sizeof(Vector) >= 16)
WEFT_HOST_INLINE void store_where(void* to, Vector mask, Vector x) {
  if constexpr (sizeof x == 64) {
    _mm512_mask_storeu_epi8(to, _mm512_movepi8_mask(__m512i(mask)), __m512i(x));
  } else if constexpr (sizeof x == 32) {
    _mm256_mask_storeu_epi8(to, _mm256_movepi8_mask(__m256i(mask)), __m256i(x));
  } else {
    _mm_mask_storeu_epi8(to, _mm_movepi8_mask(__m128i(mask)), __m128i(x));
  }
}

template <class Vector>
  requires(sizeof(Vector) == 64 && sizeof(Vector{}[0]) >= 4) ||
          (sizeof(Vector) == 16 * sizeof(Vector{}[0]))
WEFT_HOST_INLINE Vector load_by_bits(const void* from, unsigned bits, Vector others) {
  const auto mask = static_cast<__mmask16>(bits);
  if constexpr (sizeof others[0] == 8) {
    return Vector(_mm512_mask_loadu_epi64(__m512i(others), static_cast<__mmask8>(bits), from));
  } else if constexpr (sizeof others[0] == 4) {
    return Vector(_mm512_mask_loadu_epi32(__m512i(others), mask, from));
  } else if constexpr (sizeof others[0] == 2) {
    return Vector(_mm256_mask_loadu_epi16(__m256i(others), mask, from));
  } else {
    return Vector(_mm_mask_loadu_epi8(__m128i(others), mask, from));
  }
}

template <class Vector>
  requires requires(Vector x) { load_by_bits(nullptr, 0, x); }
WEFT_HOST_INLINE void store_by_bits(void* to, unsigned bits, Vector x) {
  const auto mask = static_cast<__mmask16>(bits);
  if constexpr (sizeof x[0] == 8) {
    _mm512_mask_storeu_epi64(to, static_cast<__mmask8>(bits), __m512i(x));
  } else if constexpr (sizeof x[0] == 4) {
    _mm512_mask_storeu_epi32(to, mask, __m512i(x));
  } else if constexpr (sizeof x[0] == 2) {
    _mm256_mask_storeu_epi16(to, mask, __m256i(x));
  } else {
    _mm_mask_storeu_epi8(to, mask, __m128i(x));
  }
}
#elif defined(__AVX__)
template <class Vector>
  requires(sizeof(Vector) >= 16 && sizeof(Vector{}[0]) >= 4)
WEFT_HOST_INLINE void store_where(void* to, Vector mask, Vector x) {
  if constexpr (sizeof x == 32 && sizeof x[0] == 8) {
    _mm256_maskstore_pd(static_cast<double*>(to), __m256i(mask), __m256d(x));
  } else if constexpr (sizeof x == 32) {
    _mm256_maskstore_ps(static_cast<float*>(to), __m256i(mask), __m256(x));
  } else {
    _mm_maskstore_ps(static_cast<float*>(to), __m128i(mask), __m128(x));
  }
}

/// The mask of lanes like those of `Vector` whose bits are set.
template <class Vector>
WEFT_HOST_INLINE Vector mask_of(unsigned bits) {
  const auto each = vector_t<std::uint32_t, 8>{} + bits;
  if constexpr (sizeof(Vector{}[0]) == 8) {
    return Vector((each & vector_t<std::uint32_t, 8>{1, 1, 2, 2, 4, 4, 8, 8}) != 0);
  } else {
    return Vector((each & vector_t<std::uint32_t, 8>{1, 2, 4, 8, 16, 32, 64, 128}) != 0);
  }
}

template <class Vector>
  requires(sizeof(Vector) == 32 && sizeof(Vector{}[0]) >= 4)
WEFT_HOST_INLINE Vector load_by_bits(const void* from, unsigned bits, Vector others) {
  const auto mask = mask_of<Vector>(bits);
  const __m256 loaded = _mm256_maskload_ps(static_cast<const float*>(from), __m256i(mask));
  return Vector(_mm256_blendv_ps(__m256(others), loaded, __m256(mask)));
}

template <class Vector>
  requires(sizeof(Vector) == 32 && sizeof(Vector{}[0]) >= 4)
WEFT_HOST_INLINE void store_by_bits(void* to, unsigned bits, Vector x) {
  store_where(to, mask_of<Vector>(bits), x);
}
#endif

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa
