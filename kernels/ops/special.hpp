// The special functions and activations. docs/numerics.md has the error of each.
#pragma once

#include <weft/kernels/math/erf.hpp>
#include <weft/kernels/math/gamma.hpp>
#include <weft/kernels/math/logistic.hpp>
#include <weft/kernels/ops/op.hpp>

namespace weft::detail {

/// The error function.
struct Erf : FloatingOp<Cost::high> {
  static constexpr const char* name = "erf";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::erf(x);
  }
};

/// `1 - erf(x)`, accurate where that is small.
struct Erfc : FloatingOp<Cost::high> {
  static constexpr const char* name = "erfc";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::erfc(x);
  }
};

/// The logarithm of the magnitude of the gamma function; infinity at its poles.
struct Lgamma : FloatingOp<Cost::high> {
  static constexpr const char* name = "lgamma";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::lgamma(x);
  }
};

/// The derivative of `lgamma`; `-1 / x` at a zero, and NaN at the negative integers.
struct Digamma : FloatingOp<Cost::high> {
  static constexpr const char* name = "digamma";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::digamma(x);
  }
};

/// 1 / (1 + e^-x).
struct Sigmoid : FloatingOp<Cost::high> {
  static constexpr const char* name = "sigmoid";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::sigmoid(x);
  }
};

/// log(1 + e^x).
struct Softplus : FloatingOp<Cost::high> {
  static constexpr const char* name = "softplus";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::softplus(x);
  }
};

/// The Gaussian error linear unit, in its tanh form.
struct Gelu : FloatingOp<Cost::high> {
  static constexpr const char* name = "gelu";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::gelu(x);
  }
};

/// The Gaussian error linear unit in its exact form, `x * (1 + erf(x / sqrt(2))) / 2`.
struct GeluErf : FloatingOp<Cost::high> {
  static constexpr const char* name = "gelu_erf";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::gelu_erf(x);
  }
};

/// `x * sigmoid(x)`.
struct Silu : FloatingOp<Cost::high> {
  static constexpr const char* name = "silu";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::silu(x);
  }
};

/// log(e^x + e^y).
struct LogAddExp : FloatingOp<Cost::high> {
  static constexpr const char* name = "logaddexp";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V y) const {
    return math::logaddexp(x, y);
  }
};

/// x log(y), but 0 where x is 0 and y is not NaN.
struct XLogY : FloatingOp<Cost::high> {
  static constexpr const char* name = "xlogy";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V y) const {
    return math::xlogy(x, y);
  }
};

}  // namespace weft::detail
