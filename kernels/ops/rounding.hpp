// Rounding to whole numbers, which leaves integers as they are.
#pragma once

#include <weft/kernels/ops/op.hpp>

namespace weft::detail {

struct RoundingOp : Op<Domain::values> {
  template <integer_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return x;
  }

  static constexpr int slopes[]{0};
};

struct Floor : RoundingOp {
  static constexpr const char* name = "floor";
  using RoundingOp::operator();
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return floor(x);
  }
};

struct Ceil : RoundingOp {
  static constexpr const char* name = "ceil";
  using RoundingOp::operator();
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return ceil(x);
  }
};

struct Trunc : RoundingOp {
  static constexpr const char* name = "trunc";
  using RoundingOp::operator();
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return trunc(x);
  }
};

struct Round : RoundingOp {
  static constexpr const char* name = "round";
  using RoundingOp::operator();
  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return round(x);
  }
};

}  // namespace weft::detail
