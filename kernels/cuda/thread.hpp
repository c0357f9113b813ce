// What a kernel's body knows of the GPU. It asks for nothing else, so a host can run it too.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <weft/kernels/ir/token.hpp>

/// Keeps a function to its own shared library. Each has a private CUDA runtime, which knows only
/// that library's kernels, so nothing between a kernel and its launch may bind to another's copy.
#define WEFT_HIDDEN __attribute__((visibility("hidden")))

// nvcc would warn of that attribute wherever a template's argument is private to its file.
#ifdef __NVCC__
#pragma nv_diag_suppress 1407
#endif

// nvcc keeps an array in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_NO_UNROLL _Pragma("unroll 1")
#else
#define WEFT_UNROLL
#define WEFT_NO_UNROLL
#endif

namespace weft::detail::cuda {

inline constexpr int warp_size = 32;
/// The threads in most blocks, and in the largest. Every block is made of whole warps.
inline constexpr int block_size = 256;
inline constexpr int largest_block = 1024;

/// `value`, computed here and kept in a register. Otherwise nvcc computes it where it is used, and
/// each time anew if it follows from a thread's id or the kernel's argument.
template <element T>
WEFT_INLINE T pinned(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    asm volatile("" : "+f"(value));
  } else if constexpr (std::same_as<T, double>) {
    asm volatile("" : "+d"(value));
  } else if constexpr (sizeof(T) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

/// A part of the kernel's argument that only a rare path needs. Otherwise nvcc reads it beforehand,
/// and holds registers for it on every path.
template <class T>
WEFT_INLINE const T& read_late(const T& part) {
  return (&part)[pinned(0)];
}

WEFT_INLINE int least(int a, int b) { return a < b ? a : b; }

/// Some bits of a thread's id.
struct IdField {
  int shift = 0;
  int count = 1;  ///< How many values they have.

  [[nodiscard]] WEFT_INLINE int of(int id) const { return (id >> shift) & (count - 1); }
  [[nodiscard]] int mask() const { return (count - 1) << shift; }
};

/// One thread of a launch. All the threads of a block reach the same barriers and shuffles.
template <class Thread>
concept gpu_thread = requires(const Thread& thread, std::uint32_t value, int bit) {
  { thread.id() } -> std::same_as<int>;
  { thread.threads() } -> std::same_as<int>;
  { thread.block() } -> std::same_as<index_t>;
  { thread.blocks() } -> std::same_as<index_t>;
  { thread.shared() } -> std::same_as<std::byte*>;
  thread.barrier();
  // The value of the thread in the same warp whose id differs in `bit`.
  { thread.shuffle(value, bit) } -> std::same_as<std::uint32_t>;
};

/// What the CUDA runtime launches to call `Body::run(arguments, thread)` on each thread, with one
/// `Body::Arguments`. Its registers leave room for `Body::blocks_at_once` blocks of
/// `Body::most_threads` on a multiprocessor. entry.cuh defines it.
template <class Body>
WEFT_HIDDEN const void* entry_point();

}  // namespace weft::detail::cuda
