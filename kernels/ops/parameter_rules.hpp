// What the parameters of samplers must be. A rule is an operation that is true where it is broken.
#pragma once

#include <weft/kernels/math/format.hpp>
#include <weft/kernels/ops/check.hpp>

namespace weft::detail {

/// The base of a rule.
struct ParameterRule : Op<Domain::comparison> {
  static constexpr const char* name = "is_bad";
};

/// A probability is in [0, 1].
struct ProbabilityRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V p) const {
    return !((V(0) <= p) & (p <= V(1)));
  }
};

/// A standard deviation is at least 0.
struct StddevRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V stddev) const {
    return !(V(0) <= stddev);
  }
};

/// A concentration is positive and finite.
struct ConcentrationRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V concentration) const {
    return !((V(0) < concentration) & (concentration < V(math::infinity<lane_t<V>>)));
  }
};

/// The rate of events is in [0, most].
struct EventRateRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V rate, V most) const {
    return !((V(0) <= rate) & (rate <= most));
  }
};

/// A number of trials is a whole number in [0, most].
struct TrialsRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V n, V most) const {
    return !((V(0) <= n) & (n <= most) & (floor(n) == n));
  }
};

/// The ends of a real interval are finite, and it is not empty.
struct IntervalRule : ParameterRule {
  template <float_lanes V>
  WEFT_INLINE auto operator()(V low, V high) const {
    const V infinity(math::infinity<lane_t<V>>);
    return !((-infinity < low) & (low < high) & (high < infinity));
  }
};

/// The first integer of a range is not past the last.
struct OrderRule : ParameterRule {
  template <integer_lanes V>
  WEFT_INLINE auto operator()(V first, V last) const {
    return last < first;
  }
};

/// An integer is in [least, most].
struct WithinRule : ParameterRule {
  template <integer_lanes V>
  WEFT_INLINE auto operator()(V x, V least, V most) const {
    return (x < least) | (most < x);
  }
};

/// The first of some parameters, once they are known to keep `Rule`.
template <std::derived_from<ParameterRule> Rule>
struct CheckParameters : CheckingOp {
  static constexpr const char* name = "check_parameters";

  template <std::convertible_to<int> Count, mask_lanes Enabled, lanes V, lanes... Others>
  WEFT_INLINE V operator()(Count count, Enabled enabled, V first, Others... others) const {
    reject(count, enabled, Rule{}(first, others...));
    return first;
  }
};

}  // namespace weft::detail
