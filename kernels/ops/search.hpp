// Finding where values belong in a sorted line.
#pragma once

#include <weft/kernels/ops/gather.hpp>

namespace weft::detail {

/// How many of the `size` elements of `T` in a sorted line come before a value; with
/// `counts_equal`, also those that equal it. NaN comes last. All lanes bisect together and without
/// a branch, so that their loads overlap.
template <element T>
struct Bisect : Op<Domain::values, Cost::high> {
  static constexpr const char* name = "searchsorted";
  static constexpr bool counts_lanes = true;

  template <integer_lanes I, lanes V>
  WEFT_INLINE I operator()(int /*count*/, I stride, I size, I counts_equal, I line, V value) const {
    using Lane = lane_t<V>;
    const StridedLine<T> sorted{spill(line).lane[0], spill(stride).lane[0], spill(size).lane[0]};
    LaneArray<index_t, V::size> found{};
    if (spill(counts_equal).lane[0] != 0) {
      bisect(sorted, spill(value), found, [](Lane a, Lane b) WEFT_INLINED { return a <= b; });
    } else {
      bisect(sorted, spill(value), found, [](Lane a, Lane b) WEFT_INLINED { return a < b; });
    }
    if constexpr (float_lanes<V>) {
      if (any_lane(is_nan(value))) [[unlikely]] {
        const index_t of_nan = spill(counts_equal).lane[0] != 0 ? sorted.size : numbers_in(sorted);
        return select(mask_for<I>(is_nan(value)), I(of_nan), I::load(found.lane));
      }
    }
    return I::load(found.lane);
  }

 private:
  template <element Lane, int N, class Precedes>
  static WEFT_INLINE void bisect(StridedLine<T> sorted, const LaneArray<Lane, N>& values,
                                 LaneArray<index_t, N>& found, const Precedes& precedes) {
    for (index_t span = sorted.size; span != 0; span /= 2) {
      // The answer is one of `found` ... `found + span`.
      const index_t step = span - span / 2;
      for (int i = 0; i != N; ++i) {
        const auto middle = static_cast<Lane>(sorted[found.lane[i] + step - 1]);
        found.lane[i] += step & -static_cast<index_t>(precedes(middle, values.lane[i]));
      }
    }
  }

  /// The elements before the first NaN.
  template <class = ThisTarget>
  static WEFT_INLINE index_t numbers_in(StridedLine<T> sorted) {
    LaneArray<index_t, 1> found{};
    bisect(sorted, LaneArray<double, 1>{}, found,
           [](double a, double /*b*/) WEFT_INLINED { return !__builtin_isnan(a); });
    return found.lane[0];
  }
};

}  // namespace weft::detail
