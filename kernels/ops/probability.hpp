// What distributions need beyond the public operations: their checks, and the operations that must
// tell a true zero from an underflow.
#pragma once

#include <concepts>
#include <limits>

#include <weft/kernels/math/log.hpp>
#include <weft/kernels/math/logistic.hpp>
#include <weft/kernels/ops/check.hpp>
#include <weft/kernels/ops/log_sum.hpp>
#include <weft/kernels/ops/parameter_rules.hpp>

namespace weft::detail {

/// The most negative finite value of `T`.
template <std::floating_point T>
inline constexpr T lowest_finite = std::numeric_limits<T>::lowest();

/// `Maximum` but for the sign of a zero, in three instructions instead of five.
struct LargerOrNan {
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    if constexpr (has_nan_extremes<V>) return nan_extreme<true>(a, b);
    return bits_as<lane_t<V>>(bits_of(larger(b, a)) | is_nan(b).bits);
  }
};

/// The largest weight or logit, or NaN if there is one.
template <std::floating_point T>
struct LargestWeight : PlainReducer<LargestWeight<T>, LargerOrNan, T, T, T> {
  static constexpr const char* name = "max";
  static constexpr bool selects = true;
  static constexpr T neutral = bound_of<T, true>;
  static constexpr T empty_result = neutral;
};

/// A value, passed on if a condition holds.
struct Require : CheckingOp {
  static constexpr const char* name = "require";

  template <std::convertible_to<int> Count, mask_lanes Enabled, lanes V, mask_lanes M>
  WEFT_INLINE V operator()(Count count, Enabled enabled, V value, M condition) const {
    reject(count, enabled, !condition);
    return value;
  }
};

/// Refuses the logit of a `Bernoulli` that is NaN.
struct LogitRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V logit) const {
    return is_nan(logit);
  }
};

/// Refuses the `mean` of a `Normal` unless it is finite.
struct LocationRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V mean) const {
    return !is_in_range(mean);
  }
};

/// `(a - b) * scale` for a small power of two, also where the difference itself would overflow.
struct ScaledDifference : FloatingOp<Cost::low> {
  static constexpr const char* name = "scaled_difference";

  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b, V scale) const {
    return mul_add(a, scale, b * -scale);
  }
};

/// `sigmoid(logit) * unit_weight`.
struct WeightOfOdds : FloatingOp<Cost::high> {
  static constexpr const char* name = "sigmoid";

  template <float_lanes V>
  WEFT_INLINE V operator()(V logit) const {
    constexpr auto unit = unit_weight<lane_t<V>>;
    const V lesser = WeightOfLogit{}(-magnitude(logit));
    return select(logit > V(0), V(unit), lesser) / mul_add(lesser, V(1 / unit), V(1));
  }

  template <float_lanes V>
  static WEFT_INLINE V derivative(V logit) {
    return math::logistic(logit).slope * V(unit_weight<lane_t<V>>);
  }
};

/// `log(a / b)`. A difference of logarithms would cancel, so it is the way only where the ratio is
/// out of range.
struct LogRatio : FloatingOp<Cost::high> {
  static constexpr const char* name = "log_ratio";

  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b, V log_b) const {
    const V ratio = a / b;
    const auto is_normal =
        (ratio >= V(math::smallest_normal<lane_t<V>>)) & (ratio <= V(-lowest_finite<lane_t<V>>));
    return math::log(select(is_normal, ratio, a)) - select(is_normal, V(0), log_b);
  }

  static constexpr int slopes[]{0, 0, 0};
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<0> /*by*/, V a, Unused /*b*/, Unused /*log_b*/) {
    return V(1) / a;
  }
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<1> /*by*/, Unused /*a*/, V b, Unused /*log_b*/) {
    return V(-1) / b;
  }
};

/// `((x - mean) / stddev)^2 / 2`, which overflows only if the result does.
struct HalfSquaredScore : FloatingOp<Cost::low> {
  static constexpr const char* name = "half_squared_score";

  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V mean, V stddev) const {
    const V scale = select(magnitude(x - mean) <= V(-lowest_finite<lane_t<V>>), V(1), V(0.5));
    const V score = (x * scale - mean * scale) / (stddev * scale);
    return V(0.5) * score * score;
  }

  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V x, V mean, V stddev) {
    const V inverse = V(1) / stddev;
    const V score = (x * V(0.5) - mean * V(0.5)) * inverse * V(2);
    return (I == 0 ? score : -score) * (I == 2 ? score * inverse : inverse);
  }
};

/// `p * x` as a term of an expectation. Where `p` is truly zero, `x` is -inf or NaN and the term is
/// 0. Where `x` is +inf and `p` has underflowed, the term is NaN.
struct ExpectedTerm : FloatingOp<Cost::low> {
  static constexpr const char* name = "expected_term";

  template <float_lanes V>
  WEFT_INLINE V operator()(V p, V x) const {
    return p * larger(x, V(lowest_finite<lane_t<V>>));
  }

  using fuses_with_sum = ExpectedTerm;
  template <float_lanes V>
  static WEFT_INLINE V added_to(V sum, V p, V x) {
    return mul_add(p, larger(x, V(lowest_finite<lane_t<V>>)), sum);
  }
};

/// The `ExpectedTerm` of a probability that is given as a multiple of `unit_weight`. The unit is
/// divided out wherever that can neither overflow nor underflow.
struct WeightedTerm : FloatingOp<Cost::low> {
  static constexpr const char* name = "expected_term";

  template <float_lanes V>
  WEFT_INLINE V operator()(V weight, V x) const {
    const V inverse(1 / unit_weight<lane_t<V>>);
    const auto is_large = magnitude(x) > V(1);
    return ExpectedTerm{}(weight, x * select(is_large, inverse, V(1))) *
           select(is_large, V(1), inverse);
  }

  static constexpr bool selects = true;
  template <int I, float_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V weight, V x) {
    const V inverse(1 / unit_weight<lane_t<V>>);
    return (I == 0 ? select(x >= V(lowest_finite<lane_t<V>>), x, V(0)) : weight) * inverse;
  }
};

/// A divergence, which only rounding can make negative. Its derivative is not cut off with it.
struct AtLeastZero : Op<Domain::values> {
  static constexpr const char* name = "relu";

  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return Relu{}(x);
  }

  static constexpr int slopes[]{1};
};

/// A sum of `ExpectedTerm`s as the expectation, where a NaN stands for +inf.
struct Expectation : FloatingOp<Cost::low> {
  static constexpr const char* name = "expectation";

  template <float_lanes V>
  WEFT_INLINE V operator()(V total) const {
    return smaller(total, V(bound_of<lane_t<V>, false>));
  }

  static constexpr int slopes[]{1};
};

}  // namespace weft::detail
