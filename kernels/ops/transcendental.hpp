// The elementary functions that are approximated. docs/numerics.md has the error of each.
#pragma once

#include <weft/kernels/math/cbrt.hpp>
#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/math/hyperbolic.hpp>
#include <weft/kernels/math/hypot.hpp>
#include <weft/kernels/math/inverse_hyperbolic.hpp>
#include <weft/kernels/math/inverse_trig.hpp>
#include <weft/kernels/math/log.hpp>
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
};

/// The cube root, which has the sign of its argument.
struct Cbrt : FloatingOp<Cost::high> {
  static constexpr const char* name = "cbrt";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::cbrt(x);
  }
};

/// e^x.
struct Exp : FloatingOp<Cost::high> {
  static constexpr const char* name = "exp";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::exp(x);
  }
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
};

/// e^x - 1, accurate near 0.
struct Expm1 : FloatingOp<Cost::high> {
  static constexpr const char* name = "expm1";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::expm1(x);
  }
};

/// The natural logarithm.
struct Log : FloatingOp<Cost::high> {
  static constexpr const char* name = "log";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log(x);
  }
};

/// The binary logarithm.
struct Log2 : FloatingOp<Cost::high> {
  static constexpr const char* name = "log2";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log<math::Base2>(x);
  }
};

/// The decimal logarithm.
struct Log10 : FloatingOp<Cost::high> {
  static constexpr const char* name = "log10";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log<math::Base10>(x);
  }
};

/// log(1 + x), accurate near 0.
struct Log1p : FloatingOp<Cost::high> {
  static constexpr const char* name = "log1p";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::log1p(x);
  }
};

/// The sine of an angle in radians.
struct Sin : FloatingOp<Cost::high> {
  static constexpr const char* name = "sin";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::sin(x);
  }
};

/// The cosine of an angle in radians.
struct Cos : FloatingOp<Cost::high> {
  static constexpr const char* name = "cos";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::cos(x);
  }
};

/// The tangent of an angle in radians.
struct Tan : FloatingOp<Cost::high> {
  static constexpr const char* name = "tan";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::tan(x);
  }
};

/// The arcsine, in [-pi/2, pi/2].
struct Asin : FloatingOp<Cost::high> {
  static constexpr const char* name = "asin";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::asin(x);
  }
};

/// The arccosine, in [0, pi].
struct Acos : FloatingOp<Cost::high> {
  static constexpr const char* name = "acos";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::acos(x);
  }
};

/// The arctangent, in [-pi/2, pi/2].
struct Atan : FloatingOp<Cost::high> {
  static constexpr const char* name = "atan";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::atan(x);
  }
};

/// The hyperbolic sine.
struct Sinh : FloatingOp<Cost::high> {
  static constexpr const char* name = "sinh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::sinh(x);
  }
};

/// The hyperbolic cosine.
struct Cosh : FloatingOp<Cost::high> {
  static constexpr const char* name = "cosh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::cosh(x);
  }
};

/// The hyperbolic tangent.
struct Tanh : FloatingOp<Cost::high> {
  static constexpr const char* name = "tanh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::tanh(x);
  }
};

/// The inverse hyperbolic sine.
struct Asinh : FloatingOp<Cost::high> {
  static constexpr const char* name = "asinh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::asinh(x);
  }
};

/// The inverse hyperbolic cosine.
struct Acosh : FloatingOp<Cost::high> {
  static constexpr const char* name = "acosh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::acosh(x);
  }
};

/// The inverse hyperbolic tangent.
struct Atanh : FloatingOp<Cost::high> {
  static constexpr const char* name = "atanh";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::atanh(x);
  }
};

/// The angle of the point (x, y), in [-pi, pi].
struct Atan2 : FloatingOp<Cost::high> {
  static constexpr const char* name = "atan2";
  template <float_lanes V>
  WEFT_INLINE V operator()(V y, V x) const {
    return math::atan2(y, x);
  }
};

/// sqrt(x^2 + y^2), without overflow or underflow on the way.
struct Hypot : FloatingOp<Cost::high> {
  static constexpr const char* name = "hypot";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V y) const {
    return math::hypot(x, y);
  }
};

}  // namespace weft::detail
