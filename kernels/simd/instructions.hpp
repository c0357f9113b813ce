// The vector instructions that the compilers' vector extensions have no operator for, or that
// g++ does not find by itself. Each is one overload per register type; a target without an overload
// gets the general form in `PortableRegister`.
#pragma once

#include <weft/kernels/simd/avx512_instructions.hpp>
#include <weft/kernels/simd/neon_instructions.hpp>
#include <weft/kernels/simd/target.hpp>
#include <weft/kernels/simd/x86_instructions.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa {

// Declared so that asking for an instruction is well-formed on every target.
struct Absent;
void sqrt(Absent*);
void fma(Absent*, Absent*, Absent*);
void smaller(Absent*, Absent*);
void larger(Absent*, Absent*);
void any(Absent*);
// A bit for each 32-bit lane of a mask.
void lane_bits(Absent*);
void stream(Absent*, Absent*);
void widen(Absent*, Absent*);
void narrow(Absent*, Absent*, Absent*);
void multiply_halves(Absent*, Absent*);
void nearest_integers(Absent*);
void low_bytes(Absent*);
// Between 32-bit lanes and bytes in one go. `saturate_bytes` joins four registers, and
// `widen_bytes` gives the lanes from `First` on.
void saturate_bytes(Absent*, Absent*, Absent*, Absent*, Absent*);
template <int First>
void widen_bytes(Absent*);
template <Rounding>
void round(Absent*);

/// Orders the streaming stores before whatever the thread writes next.
inline void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE::isa
