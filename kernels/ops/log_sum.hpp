// What the logarithm of a sum of weights needs so that its largest term does not swallow the rest.
// Weights are relative to the largest of their row, which is `unit_weight`.
#pragma once

#include <concepts>

#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/ops/sums.hpp>

namespace weft::detail {

/// The exponent of `unit_weight`: half of the largest that `T` has.
template <std::floating_point T>
inline constexpr int weight_exponent = (math::exponent_bias<T> + 1) / 2;

/// The weight that stands for 1. It is large so that a weight too small for `T` still counts, as it
/// must where many are added or where it is multiplied by a huge logarithm.
template <std::floating_point T>
inline constexpr T unit_weight = math::by_type<T>(0x1p64F, 0x1p512);

/// `exp(x) * unit_weight`, for `x <= 0`, +inf or NaN.
struct WeightOfLogit : FloatingOp<Cost::high> {
  static constexpr const char* name = "exp";

  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    constexpr int shift = weight_exponent<lane_t<V>>;
    if (math::are_moderate(x)) [[likely]] {
      return math::moderate_exp<shift>(x);
    }
    // As in `exp_of_nonpositive`, one raised power of two does. It is 0 and +inf at these limits.
    x = nan_extreme<false>(math::constant<V>(25.6F, 316.8), x);
    x = nan_extreme<true>(math::constant<V>(-151.1F, -1102.1), x);
    const auto n = math::NormalExponent<V, shift + (math::is_single<V> ? 27 : 55)>::of_exp(x);
    return math::reduced_exp(math::minus_ln2_times(x, n.value())) * math::power_of_two(n) *
           math::constant<V>(0x1p-27F, 0x1p-55);
  }
};

/// `x / largest * unit_weight`, for `0 <= x <= largest`.
struct WeightOfRatio : FloatingOp<Cost::low> {
  static constexpr const char* name = "relative_weight";

  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V largest) const {
    constexpr auto unit = unit_weight<lane_t<V>>;
    const V factor = select(largest < V(1), V(unit), V(1));
    return x * factor / (largest * (factor * V(1 / unit)));
  }
};

/// The sum of a row's weights, without the first that equals `unit_weight`. A partial holds its
/// largest weight apart from the sum of the others. A total is a sum and its rounding error, whose
/// last bit (see `is_marked`) is set once such a weight has been left out.
template <std::floating_point T>
struct SumOfOthers : TwoWordReducer<T, T> {
  static constexpr const char* name = "sum_of_others";
  static constexpr T neutral = 0;
  static constexpr double empty_result = 0;
  static constexpr double empty_extra = 0;

  template <float_lanes V, integer_lanes Index>
  static WEFT_INLINE Pair<V> start(V weights, Index /*indices*/) {
    return {weights, V(0)};
  }

  /// `later` is one element. A NaN stays the largest, or else goes into the sum.
  template <float_lanes V>
  static WEFT_INLINE Pair<V> append(Pair<V> earlier, Pair<V> later) {
    return {nan_extreme<true>(later.first, earlier.first),
            earlier.second + nan_extreme<false>(earlier.first, later.first)};
  }

  template <float_lanes V>
  static WEFT_INLINE Pair<V> merge(Pair<V> a, Pair<V> b) {
    return append<V>({a.first, a.second + b.second}, b);
  }

  template <float_lanes V>
  static WEFT_INLINE Total<SumOfOthers, V::size> to_total(Pair<V> partial,
                                                          Positions /*positions*/) {
    using Wide = Pack<double, V::size>;
    const auto is_unit = partial.first == V(unit_weight<T>);
    return {convert<double>(partial.second + math::zero_unless(!is_unit, partial.first)),
            marked_where(mask_for<Wide>(is_unit), Wide(0))};
  }

  template <int N>
  static WEFT_INLINE Total<SumOfOthers, N> accumulate(Total<SumOfOthers, N> a,
                                                      Total<SumOfOthers, N> b) {
    using V = Pack<double, N>;
    const auto a_has_unit = is_marked(a.extra);
    const auto b_has_unit = is_marked(b.extra);
    const V unit = math::zero_unless(a_has_unit & b_has_unit, V(unit_weight<T>));
    math::Extended<V> sum{(a.result + b.result) + unit, V(0)};
    if constexpr (std::same_as<T, double>) {
      auto exact = extended_sum<V>({a.result, unmarked(a.extra)}, {b.result, unmarked(b.extra)});
      exact.high = exact.high + unit;
      const auto is_finite = is_in_range(sum.high);
      sum = {select(is_finite, exact.high, sum.high), math::zero_unless(is_finite, exact.low)};
    }
    return {sum.high, marked_where(a_has_unit | b_has_unit, sum.low)};
  }
};

}  // namespace weft::detail
