// Compiler attributes and the few basic types that every layer shares.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <weft/kernels/ieee.hpp>

#ifdef __CUDACC__
#define WEFT_HOST_DEVICE __host__ __device__
#else
#define WEFT_HOST_DEVICE
#endif

// In `t = a + b`, nvcc takes the right side for a [[nodiscard]] value that is dropped. The host
// compiler sees the same code after it, and still warns of those that are.
#ifdef __NVCC__
#pragma nv_diag_suppress 2810
#endif

// Forced inlining without optimisation only makes debug builds slow to compile and deep in stack.
// It is not for what users call: g++ refuses it inside a function with `target("arch=...")`.
#if defined(__OPTIMIZE__) || defined(__CUDA_ARCH__)
#define WEFT_HOST_INLINE inline __attribute__((always_inline))
#else
#define WEFT_HOST_INLINE inline
#endif

/// The same for a lambda, after its parameters.
#if defined(__OPTIMIZE__) || defined(__CUDA_ARCH__)
#define WEFT_INLINED __attribute__((always_inline))
#else
#define WEFT_INLINED
#endif

/// For a function or a lambda deep inside one that is `flatten`. g++ optimises what is always
/// inlined once more at each level, which takes quadratic time; clang flattens only one level.
#ifdef __clang__
#define WEFT_FLATTENED WEFT_HOST_INLINE
#define WEFT_FLATTENED_LAMBDA WEFT_INLINED
#else
#define WEFT_FLATTENED inline
#define WEFT_FLATTENED_LAMBDA
#endif

/// Comes before a loop with a small constant count, which is to become straight-line code.
#if defined(__OPTIMIZE__) && !defined(__CUDACC__)
#define WEFT_UNROLLED _Pragma("GCC unroll 64")
#else
#define WEFT_UNROLLED
#endif

/// Marks code that is part of a kernel's loop, on the CPU and on the GPU.
#define WEFT_INLINE WEFT_HOST_DEVICE WEFT_HOST_INLINE

/// Marks such code that is rare or long, and would only bloat the loop that calls it.
#define WEFT_OUT_OF_LINE WEFT_HOST_DEVICE inline __attribute__((noinline))

namespace weft {

/// The type of every extent, index and stride.
using index_t = std::int64_t;

namespace detail {

/// The most axes that a shape can have.
inline constexpr int max_rank = 8;

/// One number for each axis of a loop or an array. A lower rank takes the last entries.
using PerAxis = std::array<index_t, max_rank>;

/// The size and alignment of a cache line in bytes, and so the alignment of every buffer.
inline constexpr index_t cache_line = 64;

/// `a / b` rounded up, for `a >= 0` and `b > 0`.
constexpr index_t ceil_div(index_t a, index_t b) { return a / b + (a % b != 0 ? 1 : 0); }

/// The smallest multiple of `b` that is at least `a`.
constexpr index_t round_up(index_t a, index_t b) { return ceil_div(a, b) * b; }

}  // namespace detail
}  // namespace weft
