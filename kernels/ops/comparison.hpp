// Comparisons, tests of floats, and the choice between two values.
#pragma once

#include <cstdint>
#include <limits>

#include <weft/kernels/ops/bitwise.hpp>

namespace weft::detail {

struct Equal : Op<Domain::comparison> {
  static constexpr const char* name = "==";
  template <lanes V>
  WEFT_INLINE auto operator()(V a, V b) const {
    return a == b;
  }
};

struct NotEqual : Op<Domain::comparison> {
  static constexpr const char* name = "!=";
  template <lanes V>
  WEFT_INLINE auto operator()(V a, V b) const {
    return a != b;
  }
};

struct Less : Op<Domain::comparison> {
  static constexpr const char* name = "<";
  template <lanes V>
  WEFT_INLINE auto operator()(V a, V b) const {
    return a < b;
  }
};

struct LessEqual : Op<Domain::comparison> {
  static constexpr const char* name = "<=";
  template <lanes V>
  WEFT_INLINE auto operator()(V a, V b) const {
    return a <= b;
  }
};

struct Greater : Op<Domain::comparison> {
  static constexpr const char* name = ">";
  template <lanes V>
  WEFT_INLINE auto operator()(V a, V b) const {
    return a > b;
  }
};

struct GreaterEqual : Op<Domain::comparison> {
  static constexpr const char* name = ">=";
  template <lanes V>
  WEFT_INLINE auto operator()(V a, V b) const {
    return a >= b;
  }
};

/// Compares integers of which one may lie outside the other's type.
template <class Compare>
struct ByValue : Op<Domain::comparison> {
  static constexpr const char* name = Compare::name;

  /// `order` is 0 where the lanes can be compared; else it is already the sign of `a - b`.
  template <integer_lanes V, integer_lanes Order>
  WEFT_INLINE auto operator()(V a, V b, Order order) const {
    const auto comparable = order == Order(0);
    return (comparable & Compare{}(a, b)) | ((!comparable) & Compare{}(order, Order(0)));
  }

  /// One is `int64_t` and the other `uint64_t`.
  template <integer_lanes A, integer_lanes B>
  WEFT_INLINE auto operator()(A a, B b) const {
    return (*this)(bits_as<std::uint64_t>(a), bits_as<std::uint64_t>(b),
                   (a < A(0)).bits - (b < B(0)).bits);
  }
};

struct FloatTest : FloatingOp<Cost::low> {
  static constexpr bool gives_bool = true;
  template <float_lanes V>
  static constexpr lane_t<V> infinity = std::numeric_limits<lane_t<V>>::infinity();
};

struct IsNan : FloatTest {
  static constexpr const char* name = "isnan";
  template <float_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    return is_nan(x);
  }
};

struct IsInf : FloatTest {
  static constexpr const char* name = "isinf";
  template <float_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    return magnitude(x) == V(infinity<V>);
  }
};

struct IsFinite : FloatTest {
  static constexpr const char* name = "isfinite";
  template <float_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    return magnitude(x) < V(infinity<V>);
  }
};

struct SignBit : FloatTest {
  static constexpr const char* name = "signbit";
  template <float_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    return bits_of(x) < decltype(bits_of(x))(0);
  }
};

struct NanAsZero : FloatingOp<Cost::low> {
  static constexpr const char* name = "nan_as_zero";
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return select(is_nan(x), V(0), x);
  }

  static constexpr bool selects = true;
  template <float_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return select(is_nan(x), V(0), V(1));
  }
};

struct Where : Op<Domain::values> {
  static constexpr const char* name = "where";
  template <mask_lanes M, lanes V>
  WEFT_INLINE V operator()(M mask, V a, V b) const {
    return select(mask_for<V>(mask), a, b);
  }
  template <mask_lanes M, mask_lanes A, mask_lanes B>
  WEFT_INLINE auto operator()(M mask, A a, B b) const {
    return Or{}(And{}(mask, a), And{}(!mask, b));
  }
};

}  // namespace weft::detail
