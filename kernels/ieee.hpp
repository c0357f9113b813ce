// What weft does about compiler flags that relax IEEE arithmetic. The kernels round to integers by
// adding and subtracting a constant, and carry rounding errors along, so they give garbage where a
// compiler may rearrange them. Each such flag is therefore refused, or kept from the kernels.
#pragma once

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__ && !defined(WEFT_ALLOW_FAST_MATH)
#error \
    "weft needs IEEE arithmetic: drop -ffast-math/-ffinite-math-only, or define WEFT_ALLOW_FAST_MATH"
// clang goes on after that error, and would bury it under a warning for each infinity.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
#endif
#endif

// A method of 16 is harmless: it says only that `_Float16` is computed in its own precision.
#if __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16
#error "weft needs IEEE arithmetic, without excess precision: drop -mfpmath=387/-ffp-eval-method"
#endif

static_assert(
    sizeof(0.5) == sizeof(double),
    "weft needs IEEE arithmetic, with double constants: drop -fsingle-precision-constant");

/// Defined where the compiler says that it may rearrange arithmetic. `GuardedRegister` prevents it.
#if (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#define WEFT_RELAXED_MATH 1
#endif

/// Begins a block whose operators keep to IEEE. clang has no macro for most of those flags.
#if defined(__clang__) && !defined(__CUDACC__)
#define WEFT_AS_WRITTEN _Pragma("float_control(precise, on)")
#else
#define WEFT_AS_WRITTEN
#endif

// clang has no macro for `-fno-honor-nans` or `-fno-honor-infinities` either, and `WEFT_AS_WRITTEN`
// does not undo them. They are detected by their effect: the optimiser then claims to know that an
// unknown value is not NaN, or not infinite.
#if defined(__clang__) && defined(__OPTIMIZE__) && !defined(__CUDACC__) && \
    !defined(WEFT_ALLOW_FAST_MATH) && !defined(WEFT_RELAXED_MATH)
namespace weft::detail {

[[gnu::error(
    "weft needs IEEE arithmetic: drop -fno-honor-nans/-fno-honor-infinities, or define "
    "WEFT_ALLOW_FAST_MATH")]] void
refuse_finite_math();

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
[[gnu::used]] inline void probe_finite_math(float unseen) {
  if (__builtin_constant_p(__builtin_isnan(unseen)) != 0 ||
      __builtin_constant_p(__builtin_isinf(unseen)) != 0) {
    refuse_finite_math();
  }
}
#pragma clang diagnostic pop

}  // namespace weft::detail
#endif
