// The overloads of instructions.hpp for 64-bit ARM. There is no `smaller` or `larger`: its minimum
// and maximum treat NaN and zeros in other ways than a pack, so a comparison and a select stand in.
#pragma once

#include <cstdint>
#include <type_traits>

#include <weft/kernels/simd/target.hpp>

#ifdef WEFT_NEON
#include <arm_neon.h>

namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa {

using f32x4 = vector_t<float, 4>;
using f64x2 = vector_t<double, 2>;
using i8x16 = vector_t<std::int8_t, 16>;
using i32x4 = vector_t<std::int32_t, 4>;
using u64x2 = vector_t<std::uint64_t, 2>;

WEFT_HOST_INLINE f32x4 sqrt(f32x4 x) { return vsqrtq_f32(x); }
WEFT_HOST_INLINE f64x2 sqrt(f64x2 x) { return vsqrtq_f64(x); }
WEFT_HOST_INLINE f32x4 fma(f32x4 a, f32x4 b, f32x4 c) { return vfmaq_f32(c, a, b); }
WEFT_HOST_INLINE f64x2 fma(f64x2 a, f64x2 b, f64x2 c) { return vfmaq_f64(c, a, b); }
WEFT_HOST_INLINE u64x2 multiply_halves(u64x2 a, u64x2 b) {
  return vmull_u32(vmovn_u64(a), vmovn_u64(b));
}
WEFT_HOST_INLINE unsigned lane_bits(i32x4 x) {
  return vaddvq_u32(uint32x4_t(x & i32x4{1, 2, 4, 8}));
}
WEFT_HOST_INLINE bool any(i8x16 m) {
  return vgetq_lane_u64(uint64x2_t(vpmaxq_u32(uint32x4_t(m), uint32x4_t(m))), 0) != 0;
}
WEFT_HOST_INLINE bool any(vector_t<std::int8_t, 8> m) {
  return vget_lane_u64(uint64x1_t(m), 0) != 0;
}
/// An ordinary store, which g++ would otherwise make through two scalar registers.
WEFT_HOST_INLINE void stream(void* to, i8x16 x) { vst1q_s8(static_cast<std::int8_t*>(to), x); }

template <Rounding How>
WEFT_HOST_INLINE f32x4 round(f32x4 x) {
  if constexpr (How == Rounding::down) return vrndmq_f32(x);
  if constexpr (How == Rounding::up) return vrndpq_f32(x);
  return How == Rounding::nearest ? vrndnq_f32(x) : vrndq_f32(x);
}
template <Rounding How>
WEFT_HOST_INLINE f64x2 round(f64x2 x) {
  if constexpr (How == Rounding::down) return vrndmq_f64(x);
  if constexpr (How == Rounding::up) return vrndpq_f64(x);
  return How == Rounding::nearest ? vrndnq_f64(x) : vrndq_f64(x);
}

WEFT_HOST_INLINE i32x4 nearest_integers(f32x4 x) { return vcvtnq_s32_f32(x); }

WEFT_HOST_INLINE auto widen(To<std::int16_t>, vector_t<std::int8_t, 8> x) { return vmovl_s8(x); }
WEFT_HOST_INLINE auto widen(To<std::uint16_t>, vector_t<std::uint8_t, 8> x) { return vmovl_u8(x); }
WEFT_HOST_INLINE auto widen(To<std::int32_t>, vector_t<std::int16_t, 4> x) { return vmovl_s16(x); }
WEFT_HOST_INLINE auto widen(To<std::uint32_t>, vector_t<std::uint16_t, 4> x) {
  return vmovl_u16(x);
}
WEFT_HOST_INLINE auto widen(To<std::int64_t>, vector_t<std::int32_t, 2> x) { return vmovl_s32(x); }
WEFT_HOST_INLINE auto widen(To<std::uint64_t>, vector_t<std::uint32_t, 2> x) {
  return vmovl_u32(x);
}
WEFT_HOST_INLINE auto widen(To<double>, vector_t<std::int32_t, 2> x) {
  return vcvtq_f64_s64(vmovl_s32(x));
}
WEFT_HOST_INLINE auto widen(To<double>, vector_t<float, 2> x) { return vcvt_f64_f32(x); }

WEFT_HOST_INLINE auto narrow(To<float>, f64x2 low, f64x2 high) {
  return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}
WEFT_HOST_INLINE auto narrow(To<std::int32_t>, f64x2 low, f64x2 high) {
  return vuzp1q_s32(int32x4_t(vcvtq_s64_f64(low)), int32x4_t(vcvtq_s64_f64(high)));
}

template <class Byte>
WEFT_HOST_INLINE auto saturate_bytes(To<Byte>, i32x4 a, i32x4 b, i32x4 c, i32x4 d) {
  const int16x8_t low = vqmovn_high_s32(vqmovn_s32(a), b);
  const int16x8_t high = vqmovn_high_s32(vqmovn_s32(c), d);
  if constexpr (std::is_signed_v<Byte>) {
    return vqmovn_high_s16(vqmovn_s16(low), high);
  } else {
    return vqmovun_high_s16(vqmovun_s16(low), high);
  }
}

template <int First>
WEFT_HOST_INLINE auto widen_bytes(vector_t<std::uint8_t, 16> x) {
  const uint16x8_t pairs = First < 8 ? vmovl_u8(vget_low_u8(x)) : vmovl_high_u8(x);
  return First % 8 == 0 ? vmovl_u16(vget_low_u16(pairs)) : vmovl_high_u16(pairs);
}
template <int First>
WEFT_HOST_INLINE auto widen_bytes(i8x16 x) {
  const int16x8_t pairs = First < 8 ? vmovl_s8(vget_low_s8(x)) : vmovl_high_s8(x);
  return First % 8 == 0 ? vmovl_s16(vget_low_s16(pairs)) : vmovl_high_s16(pairs);
}

// A fold reads four bytes for each register, and g++ has no vectors so short.
template <int>
WEFT_HOST_INLINE auto widen_bytes(vector_t<std::uint8_t, 4> x) {
  return vmovl_u16(vget_low_u16(vmovl_u8(uint8x8_t(vdup_n_u32(piece_of<std::uint32_t, 0>(x))))));
}
template <int>
WEFT_HOST_INLINE auto widen_bytes(vector_t<std::int8_t, 4> x) {
  return vmovl_s16(vget_low_s16(vmovl_s8(int8x8_t(vdup_n_u32(piece_of<std::uint32_t, 0>(x))))));
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa
#endif
