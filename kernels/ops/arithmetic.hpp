// Sums, products, signs and extremes.
#pragma once

#include <weft/kernels/ops/op.hpp>

namespace weft::detail {

struct Add : Op<Domain::numbers> {
  static constexpr const char* name = "+";
  template <lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return a + b;
  }

  static constexpr int slopes[]{1, 1};
};

struct Subtract : Op<Domain::numbers> {
  static constexpr const char* name = "-";
  template <lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return a - b;
  }

  static constexpr int slopes[]{1, -1};
};

struct Multiply : Op<Domain::numbers> {
  static constexpr const char* name = "*";
  template <lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return a * b;
  }

  /// An operation that names itself here has `added_to`, which a sum may call for each term.
  using fuses_with_sum = Multiply;
  template <float_lanes V>
  static WEFT_INLINE V added_to(V sum, V a, V b) {
    return mul_add(a, b, sum);
  }

  static constexpr int derivative_operands[]{1, 0};
};

/// A product inside one of weft's own functions, whose result `contracted` must not change.
struct OwnProduct : Multiply {};

struct Positive : Op<Domain::numbers> {
  static constexpr const char* name = "+";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return x;
  }

  static constexpr int slopes[]{1};
};

struct Negate : Op<Domain::numbers> {
  static constexpr const char* name = "-";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return -x;
  }

  static constexpr int slopes[]{-1};
};

struct Square : Op<Domain::values> {
  static constexpr const char* name = "square";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return x * x;
  }

  using fuses_with_sum = Square;
  template <float_lanes V>
  static WEFT_INLINE V added_to(V sum, V x) {
    return mul_add(x, x, sum);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return x + x;
  }
};

struct Fma : Op<Domain::numbers> {
  static constexpr const char* name = "fma";
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b, V c) const {
    return fma(a, b, c);
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b, V c) const {
    return a * b + c;
  }

  static constexpr int derivative_operands[]{1, 0};
  static constexpr int slopes[]{0, 0, 1};
};

struct Reciprocal : FloatingOp<Cost::low> {
  static constexpr const char* name = "reciprocal";
  static constexpr bool is_slow = true;
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return V(1) / x;
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(Unused /*x*/, V y) {
    return -(y * y);
  }
};

struct Sqrt : FloatingOp<Cost::low> {
  static constexpr const char* name = "sqrt";
  static constexpr bool is_slow = true;
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return sqrt(x);
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(Unused /*x*/, V y) {
    return V(0.5) / y;
  }
};

struct Abs : Op<Domain::values> {
  static constexpr const char* name = "abs";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return magnitude(x);
  }

  static constexpr bool selects = true;
  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return select(x == V(0), V(0), with_sign(V(1), x));
  }
};

/// Zeros and NaN are their own sign.
struct Sign : Op<Domain::values> {
  static constexpr const char* name = "sign";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return select(x > V(0), V(1), select(x < V(0), -V(1), x));
  }

  static constexpr int slopes[]{0};
};

struct CopySign : FloatingOp<Cost::low> {
  static constexpr const char* name = "copysign";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V sign) const {
    return with_sign(x, sign);
  }

  static constexpr int slopes[]{0, 0};
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<0> /*by*/, V x, V sign) {
    return Abs::derivative(x) * with_sign(V(1), sign);
  }
};

/// `smaller(b, a)` is wrong only where `b` is NaN, or -0 beside +0. The bits that mend that follow
/// from `b` alone, which is often a constant. A mask of all ones is a NaN.
struct Minimum : Op<Domain::values> {
  static constexpr const char* name = "minimum";
  static constexpr int chosen(int a, int b) { return a < b ? a : b; }
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    const auto set = (bits_of(b) & sign_bits<V>()) | is_nan(b).bits;
    return bits_as<lane_t<V>>(bits_of(smaller(b, a)) | set);
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return smaller(a, b);
  }

  static constexpr bool selects = true;
  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V a, V b) {
    return select(a == b, V(0.5), select(I == 0 ? a > b : b > a, V(0), V(1)));
  }
};

/// As `Minimum`: the result is negative only if `b` is.
struct Maximum : Op<Domain::values> {
  static constexpr const char* name = "maximum";
  static constexpr int chosen(int a, int b) { return a < b ? b : a; }
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    const auto kept = bits_of(b) | ~sign_bits<V>();
    return bits_as<lane_t<V>>((bits_of(larger(b, a)) & kept) | is_nan(b).bits);
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return larger(a, b);
  }

  static constexpr bool selects = true;
  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V a, V b) {
    return Minimum::derivative(By<I>{}, b, a);
  }
};

/// The upper bound wins where the two cross, as in NumPy.
struct Clamp : Op<Domain::values> {
  static constexpr const char* name = "clamp";
  static constexpr int chosen(int x, int low, int high) {
    return Minimum::chosen(Maximum::chosen(x, low), high);
  }
  template <lanes V>
  WEFT_INLINE V operator()(V x, V low, V high) const {
    return Minimum{}(Maximum{}(x, low), high);
  }

  static constexpr bool selects = true;
  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V x, V low, V high) {
    const V outer = Minimum::derivative(By<I / 2>{}, Maximum{}(x, low), high);
    return I == 2 ? outer : outer * Maximum::derivative(By<I % 2>{}, x, low);
  }
};

struct Relu : Op<Domain::values> {
  static constexpr const char* name = "relu";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return select(x <= V(0), V(0), x);
  }

  static constexpr bool selects = true;
  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return select(x <= V(0), V(0), V(1));
  }
};

}  // namespace weft::detail
