// Loads and stores, by the size of what they move.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <weft/kernels/cuda/thread.hpp>
#include <weft/kernels/line.hpp>

namespace weft::detail::cuda {

/// `Count` values that are read or written by one instruction, whatever type the memory has.
template <class Unit, int Count = 1>
struct [[gnu::may_alias]] alignas(sizeof(Unit) * Count) Chunk {
  Unit unit[Count];
};

/// `address + index * stride`, by the one instruction that a GPU has for it. Written out, nvcc
/// takes it apart, and keeps the 64-bit products in registers.
WEFT_INLINE index_t advanced(index_t address, int index, int stride) {
#ifdef __CUDA_ARCH__
  index_t result = 0;
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(result) : "r"(index), "r"(stride), "l"(address));
  return result;
#else
  return address + index_t{index} * stride;
#endif
}

/// Reads a `Chunk` that is not in shared memory, by one instruction.
template <class C>
WEFT_INLINE C load_global(index_t address) {
#ifdef __CUDA_ARCH__
  std::uint32_t w[4];
  if constexpr (sizeof(C) == 16) {
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])
                 : "l"(address));
  } else if constexpr (sizeof(C) == 8) {
    asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : "l"(address));
  } else {
    asm volatile("ld.global.u%2 %0, [%1];" : "=r"(w[0]) : "l"(address), "n"(8 * sizeof(C)));
  }
  C chunk;
  std::memcpy(&chunk, w, sizeof chunk);
  return chunk;
#else
  return *pointer_at<const C>(address);
#endif
}

/// Writes one likewise. Left to itself, nvcc splits a wide store of floats. These loads and stores
/// stay in order among themselves and with barriers, so a kernel must reach an array in no other
/// way if it also writes it.
template <class C>
WEFT_INLINE void store_global(index_t address, const C& chunk) {
#ifdef __CUDA_ARCH__
  std::uint32_t w[4]{};
  std::memcpy(w, &chunk, sizeof chunk);
  if constexpr (sizeof(C) == 16) {
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(w[0]), "r"(w[1]),
                 "r"(w[2]), "r"(w[3]));
  } else if constexpr (sizeof(C) == 8) {
    asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(address), "r"(w[0]), "r"(w[1]));
  } else {
    asm volatile("st.global.u%2 [%0], %1;" ::"l"(address), "r"(w[0]), "n"(8 * sizeof(C)));
  }
#else
  *pointer_at<C>(address) = chunk;
#endif
}

/// The element of `bytes` bytes at `address`, in the low bytes of a word.
WEFT_INLINE Word load_word(index_t address, int bytes) {
  if (bytes == 1) return pointer_at<Chunk<std::uint8_t>>(address)->unit[0];
  if (bytes == 2) return pointer_at<Chunk<std::uint16_t>>(address)->unit[0];
  if (bytes == 4) return pointer_at<Chunk<std::uint32_t>>(address)->unit[0];
  return pointer_at<Chunk<Word>>(address)->unit[0];
}

/// The inverse of `load_word`.
WEFT_INLINE void store_word(index_t address, int bytes, Word word) {
  const auto store = [&]<class Unit>(Unit unit) {
    pointer_at<Chunk<Unit>>(address)->unit[0] = unit;
  };
  if (bytes == 1) store(static_cast<std::uint8_t>(word));
  if (bytes == 2) store(static_cast<std::uint16_t>(word));
  if (bytes == 4) store(static_cast<std::uint32_t>(word));
  if (bytes == 8) store(word);
}

}  // namespace weft::detail::cuda
