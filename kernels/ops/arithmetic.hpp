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
};

struct Subtract : Op<Domain::numbers> {
  static constexpr const char* name = "-";
  template <lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return a - b;
  }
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
};

/// A product inside one of weft's own functions, whose result `contracted` must not change.
struct OwnProduct : Multiply {};

struct Positive : Op<Domain::numbers> {
  static constexpr const char* name = "+";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return x;
  }
};

struct Negate : Op<Domain::numbers> {
  static constexpr const char* name = "-";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return -x;
  }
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
};

struct Reciprocal : FloatingOp<Cost::low> {
  static constexpr const char* name = "reciprocal";
  static constexpr bool is_slow = true;
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return V(1) / x;
  }
};

struct Sqrt : FloatingOp<Cost::low> {
  static constexpr const char* name = "sqrt";
  static constexpr bool is_slow = true;
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return sqrt(x);
  }
};

struct Abs : Op<Domain::values> {
  static constexpr const char* name = "abs";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return magnitude(x);
  }
};

/// Zeros and NaN are their own sign.
struct Sign : Op<Domain::values> {
  static constexpr const char* name = "sign";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return select(x > V(0), V(1), select(x < V(0), -V(1), x));
  }
};

struct CopySign : FloatingOp<Cost::low> {
  static constexpr const char* name = "copysign";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V sign) const {
    return with_sign(x, sign);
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
};

struct Relu : Op<Domain::values> {
  static constexpr const char* name = "relu";
  template <lanes V>
  WEFT_INLINE V operator()(V x) const {
    return select(x <= V(0), V(0), x);
  }
};

}  // namespace weft::detail
