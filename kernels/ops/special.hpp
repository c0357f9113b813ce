// The special functions and activations. docs/numerics.md has the error of each.
#pragma once

#include <numbers>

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

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(2 * std::numbers::inv_sqrtpi) * math::exp_of_nonpositive(-(x * x));
  }
};

/// `1 - erf(x)`, accurate where that is small.
struct Erfc : FloatingOp<Cost::high> {
  static constexpr const char* name = "erfc";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::erfc(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return -Erf::derivative(x);
  }
};

/// The logarithm of the magnitude of the gamma function; infinity at its poles.
struct Lgamma : FloatingOp<Cost::high> {
  static constexpr const char* name = "lgamma";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::lgamma(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::digamma(x);
  }
};

/// The derivative of `lgamma`; `-1 / x` at a zero, and NaN at the negative integers.
struct Digamma : FloatingOp<Cost::high> {
  static constexpr const char* name = "digamma";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::digamma(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::trigamma(x);
  }
};

/// 1 / (1 + e^-x).
struct Sigmoid : FloatingOp<Cost::high> {
  static constexpr const char* name = "sigmoid";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::sigmoid(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::logistic(x).slope;
  }
};

/// log(1 + e^x).
struct Softplus : FloatingOp<Cost::high> {
  static constexpr const char* name = "softplus";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::softplus(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::sigmoid(x);
  }
};

/// The Gaussian error linear unit, in its tanh form.
struct Gelu : FloatingOp<Cost::high> {
  static constexpr const char* name = "gelu";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::gelu(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::gelu_slope(x);
  }
};

/// The Gaussian error linear unit in its exact form, `x * (1 + erf(x / sqrt(2))) / 2`.
struct GeluErf : FloatingOp<Cost::high> {
  static constexpr const char* name = "gelu_erf";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::gelu_erf(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    const V z = math::confine(x, V(-40), V(40)) * V(std::numbers::sqrt2 / 2);
    return V(0.5) * (math::erfc(-z) + z * Erf::derivative(z));
  }
};

/// `x * sigmoid(x)`.
struct Silu : FloatingOp<Cost::high> {
  static constexpr const char* name = "silu";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::silu(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    const auto [value, slope] = math::logistic(x);
    return value + math::confine(x, V(-800), V(800)) * slope;
  }
};

/// log(e^x + e^y).
struct LogAddExp : FloatingOp<Cost::high> {
  static constexpr const char* name = "logaddexp";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V y) const {
    return math::logaddexp(x, y);
  }

  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V x, V y) {
    const V own = I == 0 ? x : y;
    const V share = math::sigmoid(select(x == y, V(0), own - (I == 0 ? y : x)));
    return select(own == V(-math::infinity<lane_t<V>>), V(0), share);
  }
};

/// x log(y), but 0 where x is 0 and y is not NaN.
struct XLogY : FloatingOp<Cost::high> {
  static constexpr const char* name = "xlogy";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V y) const {
    return math::xlogy(x, y);
  }

  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V x, V y) {
    if constexpr (I == 0) return select((x == V(0)) & (y <= V(0)), V(0), math::log(y));
    return select(x == V(0), V(0), x / y);
  }
};

}  // namespace weft::detail
