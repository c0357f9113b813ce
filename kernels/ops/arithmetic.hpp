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
};

/// A product inside one of weft's own functions, whose result `contracted` must not change.
struct OwnProduct : Multiply {};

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

/// The two orders of `smaller` differ only for a NaN or for zeros of both signs, and there the
/// union of their bits is a NaN or -0.
struct Minimum : Op<Domain::values> {
  static constexpr const char* name = "minimum";
  static constexpr int chosen(int a, int b) { return a < b ? a : b; }
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return bits_as<lane_t<V>>(bits_of(smaller(a, b)) | bits_of(smaller(b, a)));
  }
  template <integer_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return smaller(a, b);
  }
};

/// As `Minimum`: the bits common to both orders are +0, and a mask of all ones is a NaN.
struct Maximum : Op<Domain::values> {
  static constexpr const char* name = "maximum";
  static constexpr int chosen(int a, int b) { return a < b ? b : a; }
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    const V one_way = larger(a, b);
    const V other_way = larger(b, a);
    return bits_as<lane_t<V>>((bits_of(one_way) & bits_of(other_way)) |
                              (one_way != other_way).bits);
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
