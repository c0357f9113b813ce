// Moves the chosen lanes of a pack together.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <weft/kernels/simd/pack.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

#if defined(__AVX2__) && !defined(WEFT_AVX512)
/// For each set of eight lanes, their numbers in order, four bits each.
inline constexpr auto chosen_lanes = [] {
  std::array<std::uint32_t, 256> table{};
  for (unsigned set = 0; set != table.size(); ++set) {
    for (unsigned lane = 8; lane-- != 0;) {
      if ((set >> lane & 1U) != 0) table[set] = table[set] << 4U | lane;
    }
  }
  return table;
}();
#endif

/// How a lane compares with a bound if it is chosen. NaN never is.
enum class Chosen : std::uint8_t { below, from, above };

/// Writes the chosen lanes of `x` one after another, and gives their end. It may write anything to
/// a whole pack at `to`.
template <Chosen How, float_lanes V>
  requires(sizeof(V) == register_bytes)
WEFT_HOST_INLINE lane_t<V>* store_compressed(lane_t<V>* to, V x, V bound) {
#ifdef WEFT_AVX512
  // Compressing straight to memory takes some processors a hundred cycles.
  constexpr int order = How == Chosen::below  ? _CMP_LT_OQ
                        : How == Chosen::from ? _CMP_GE_OQ
                                              : _CMP_GT_OQ;
  if constexpr (V::size == 16) {
    const __mmask16 set = _mm512_cmp_ps_mask(x.part[0], bound.part[0], order);
    _mm512_storeu_ps(to, _mm512_mask_compress_ps(x.part[0], set, x.part[0]));
    return to + __builtin_popcount(set);
  } else {
    const __mmask8 set = _mm512_cmp_pd_mask(x.part[0], bound.part[0], order);
    _mm512_storeu_pd(to, _mm512_mask_compress_pd(x.part[0], set, x.part[0]));
    return to + __builtin_popcount(set);
  }
#else
  const auto chosen = How == Chosen::below  ? x < bound
                      : How == Chosen::from ? bound <= x
                                            : bound < x;
#ifdef __AVX2__
  // A double is two lanes that are chosen together.
  const auto set = static_cast<unsigned>(_mm256_movemask_ps(__m256(chosen.bits.part[0])));
  const auto order = (vector_t<std::uint32_t, 8>{} + chosen_lanes[set]) >>
                     vector_t<std::uint32_t, 8>{0, 4, 8, 12, 16, 20, 24, 28};
  _mm256_storeu_ps(reinterpret_cast<float*>(to),
                   _mm256_permutevar8x32_ps(__m256(x.part[0]), __m256i(order)));
  return to + static_cast<std::size_t>(__builtin_popcount(set)) / (sizeof *to / 4);
#else
  const auto values = spill(x);
  const auto steps = spill(chosen.bits);
  for (int lane = 0; lane != V::size; ++lane) {
    *to = values.lane[lane];
    to -= steps.lane[lane];
  }
  return to;
#endif
#endif
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
