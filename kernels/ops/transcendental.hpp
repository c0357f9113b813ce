// The elementary functions that are approximated. docs/numerics.md has the error of each.
#pragma once

#include <numbers>

#include <weft/kernels/math/cbrt.hpp>
#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/math/hyperbolic.hpp>
#include <weft/kernels/math/hypot.hpp>
#include <weft/kernels/math/inverse_hyperbolic.hpp>
#include <weft/kernels/math/inverse_trig.hpp>
#include <weft/kernels/math/log.hpp>
#include <weft/kernels/math/logistic.hpp>
#include <weft/kernels/math/trig.hpp>
#include <weft/kernels/ops/op.hpp>

namespace weft::detail {

/// 1 / sqrt(x).
struct Rsqrt : FloatingOp<Cost::low> {
  static constexpr const char* name = "rsqrt";
  static constexpr bool is_slow = true;
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return V(1) / sqrt(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(Unused /*x*/, V y) {
    return V(-0.5) * y * y * y;
  }
};

/// The cube root, which has the sign of its argument.
struct Cbrt : FloatingOp<Cost::high> {
  static constexpr const char* name = "cbrt";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::cbrt(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(Unused /*x*/, V y) {
    return V(1) / (V(3) * y * y);
  }
};

/// e^x.
struct Exp : FloatingOp<Cost::high> {
  static constexpr const char* name = "exp";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::exp(x);
  }

  static constexpr int derivative_operands[]{1};
};

/// `Exp` of a value that is not positive, such as an element less the largest of its row.
struct ExpOfNonpositive : FloatingOp<Cost::high> {
  static constexpr const char* name = "exp";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::exp_of_nonpositive(x);
  }
};

/// 2^x.
struct Exp2 : FloatingOp<Cost::high> {
  static constexpr const char* name = "exp2";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::exp2(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(Unused /*x*/, V y) {
    return y * V(std::numbers::ln2);
  }
};

/// e^x - 1, accurate near 0.
struct Expm1 : FloatingOp<Cost::high> {
  static constexpr const char* name = "expm1";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::expm1(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::exp(x);
  }
};

/// The natural logarithm.
struct Log : FloatingOp<Cost::high> {
  static constexpr const char* name = "log";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(1) / x;
  }
};

/// The binary logarithm.
struct Log2 : FloatingOp<Cost::high> {
  static constexpr const char* name = "log2";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log<math::Base2>(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(std::numbers::log2e) / x;
  }
};

/// The decimal logarithm.
struct Log10 : FloatingOp<Cost::high> {
  static constexpr const char* name = "log10";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log<math::Base10>(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(std::numbers::log10e) / x;
  }
};

/// log(1 + x), accurate near 0.
struct Log1p : FloatingOp<Cost::high> {
  static constexpr const char* name = "log1p";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log1p(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(1) / (V(1) + x);
  }
};

/// The sine of an angle in radians.
struct Sin : FloatingOp<Cost::high> {
  static constexpr const char* name = "sin";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::sin(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::cos(x);
  }
};

/// The cosine of an angle in radians.
struct Cos : FloatingOp<Cost::high> {
  static constexpr const char* name = "cos";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::cos(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return -math::sin(x);
  }
};

/// The tangent of an angle in radians.
struct Tan : FloatingOp<Cost::high> {
  static constexpr const char* name = "tan";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::tan(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(Unused /*x*/, V y) {
    return V(1) + y * y;
  }
};

/// The arcsine, in [-pi/2, pi/2].
struct Asin : FloatingOp<Cost::high> {
  static constexpr const char* name = "asin";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::asin(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(1) / sqrt((V(1) - x) * (V(1) + x));
  }
};

/// The arccosine, in [0, pi].
struct Acos : FloatingOp<Cost::high> {
  static constexpr const char* name = "acos";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::acos(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return -Asin::derivative(x);
  }
};

/// The arctangent, in [-pi/2, pi/2].
struct Atan : FloatingOp<Cost::high> {
  static constexpr const char* name = "atan";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::atan(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(1) / (V(1) + x * x);
  }
};

/// The hyperbolic sine.
struct Sinh : FloatingOp<Cost::high> {
  static constexpr const char* name = "sinh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::sinh(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::cosh(x);
  }
};

/// The hyperbolic cosine.
struct Cosh : FloatingOp<Cost::high> {
  static constexpr const char* name = "cosh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::cosh(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::sinh(x);
  }
};

/// The hyperbolic tangent.
struct Tanh : FloatingOp<Cost::high> {
  static constexpr const char* name = "tanh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::tanh(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(4) * math::logistic(x + x).slope;
  }
};

/// The inverse hyperbolic sine.
struct Asinh : FloatingOp<Cost::high> {
  static constexpr const char* name = "asinh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::asinh(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(1) / math::hypot(x, V(1));
  }
};

/// The inverse hyperbolic cosine.
struct Acosh : FloatingOp<Cost::high> {
  static constexpr const char* name = "acosh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::acosh(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(1) / (sqrt(x - V(1)) * sqrt(x + V(1)));
  }
};

/// The inverse hyperbolic tangent.
struct Atanh : FloatingOp<Cost::high> {
  static constexpr const char* name = "atanh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::atanh(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return V(1) / ((V(1) - x) * (V(1) + x));
  }
};

/// The angle of the point (x, y), in [-pi, pi].
struct Atan2 : FloatingOp<Cost::high> {
  static constexpr const char* name = "atan2";
  template <float_lanes V>
  WEFT_INLINE V operator()(V y, V x) const {
    return math::atan2(y, x);
  }

  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V y, V x) {
    const V radius = math::hypot(x, y);
    return select(radius == V(0), V(0), (I == 0 ? x : -y) / radius / radius);
  }
};

/// sqrt(x^2 + y^2), without overflow or underflow on the way.
struct Hypot : FloatingOp<Cost::high> {
  static constexpr const char* name = "hypot";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V y) const {
    return math::hypot(x, y);
  }

  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V x, V y, V result) {
    return select(result == V(0), V(0), (I == 0 ? x : y) / result);
  }
};

}  // namespace weft::detail
