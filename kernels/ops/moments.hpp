// What a variance needs so that neither the size of a row's values nor their distance from zero
// costs it digits. A row is multiplied by a power of two, which is exact, and then shifted.
#pragma once

#include <concepts>
#include <limits>

#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail {

/// A number about as large as a row's largest magnitude. If the whole row lies near it, its last
/// bit is set (see `is_marked`). Subtracting it is then exact, and keeps the small differences that
/// subtracting a rounded mean would lose.
struct ReferencePoint : TwoWordReducer<double, double> {
  static constexpr const char* name = "reference_point";
  static constexpr double empty_result = -math::infinity<double>;
  static constexpr double empty_extra = math::infinity<double>;
  static constexpr bool has_finish = true;
  static constexpr bool has_neutral = false;

  /// A partial and a total are the largest and the smallest element. A NaN may be passed over.
  template <float_lanes V>
  static WEFT_INLINE Pair<V> empty_partial() {
    return {V(empty_result), V(empty_extra)};
  }

  template <float_lanes V, integer_lanes Index>
  static WEFT_INLINE Pair<V> start(V values, Index /*indices*/) {
    return {values, values};
  }

  /// Seeing an element twice changes nothing.
  template <mask_lanes M, float_lanes V>
  static WEFT_INLINE Pair<V> start_where(M /*is_new*/, V values) {
    return {values, values};
  }

  template <float_lanes V>
  static WEFT_INLINE Pair<V> merge(Pair<V> a, Pair<V> b) {
    return {larger(b.first, a.first), smaller(b.second, a.second)};
  }

  template <float_lanes V>
  static WEFT_INLINE Pair<V> append(Pair<V> earlier, Pair<V> later) {
    return merge(earlier, later);
  }

  template <float_lanes V>
  static WEFT_INLINE Total<ReferencePoint, V::size> to_total(Pair<V> ends,
                                                             Positions /*positions*/) {
    return {ends.first, ends.second};
  }

  template <int N>
  static WEFT_INLINE Total<ReferencePoint, N> accumulate(Total<ReferencePoint, N> a,
                                                         Total<ReferencePoint, N> b) {
    return to_total(merge<Pack<double, N>>({a.result, a.extra}, {b.result, b.extra}), {});
  }

  template <int N>
  static WEFT_INLINE Pack<double, N> finish(Total<ReferencePoint, N> ends, index_t /*elements*/) {
    using V = Pack<double, N>;
    const auto is_above_zero = ends.extra > V(0);
    const V farthest = select(ends.result > -ends.extra, ends.result, ends.extra);
    const V nearest = select(is_above_zero, ends.extra, ends.result);
    const auto is_narrow = (is_above_zero | (ends.result < V(0))) &
                           (magnitude(nearest) > magnitude(farthest) * V(0.5));
    // Clearing the mark must not turn the least subnormal into zero.
    const V size = farthest * select(magnitude(farthest) < V(1), V(2), V(1));
    return marked_where(is_narrow, select(is_narrow, farthest, size));
  }
};

/// The power of two by which to multiply a row of `T` whose values are about as large as the
/// argument. Differences of the products do not overflow, and their squares do not underflow.
template <std::floating_point T>
struct RangeFactor : FloatingOp<Cost::low> {
  static constexpr const char* name = "range_factor";

  template <float_lanes V>
  WEFT_INLINE V operator()(V size) const {
    size = magnitude(size);
    const auto is_tiny = (size < V(math::by_type<T>(0x1p-30F, 0x1p-400))) & (size != V(0));
    return select(size > V(math::by_type<T>(0x1p100F, 0x1p400)),
                  V(math::by_type<T>(0x1p-64F, 0x1p-600)),
                  select(is_tiny, V(math::by_type<T>(0x1p90F, 0x1p600)), V(1)));
  }
};

/// What to subtract from a row with this `ReferencePoint`, after its `RangeFactor`.
struct Pivot : FloatingOp<Cost::low> {
  static constexpr const char* name = "pivot";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V reference) const {
    return math::zero_unless(is_marked(reference), reference * RangeFactor<double>{}(reference));
  }
};

/// `x * factor - shift`, where `factor` is a power of two.
struct Deviation : FloatingOp<Cost::low> {
  static constexpr const char* name = "deviation";

  template <float_lanes V>
  WEFT_INLINE V operator()(V x, V factor, V shift) const {
    return mul_add(x, factor, -shift);
  }
};

/// What rounding to `To` leaves out of a value, in double.
template <std::floating_point To>
struct RoundingError : Op<Domain::values> {
  static constexpr const char* name = "rounding_error";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return x - convert<double>(convert<To>(x));
  }

  template <integer_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    const V lower = x & V(0xffffffffU);
    return (convert<double>(x - lower) - convert<double>(convert<To>(x))) + convert<double>(lower);
  }
};

/// The variance of floats, from the mean square of their deviations from their mean as a float.
struct CorrectedVariance : FloatingOp<Cost::low> {
  static constexpr const char* name = "variance";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V mean_square, V mean) const {
    const V error = RoundingError<float>{}(mean);
    return Relu{}(mean_square - error * error);
  }
};

/// `1 / sqrt(variance + eps * factor^2)`, which fits `T` unless the variance and `eps` are both 0.
template <std::floating_point T>
struct InverseSpread : FloatingOp<Cost::low> {
  static constexpr const char* name = "inverse_spread";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V variance, V factor, V eps, V root_of_eps) const {
    // Only a constant row has less variance than this, and its deviations are 0 at any scale.
    const V least(std::same_as<T, float> ? 0x1p-240 : math::smallest_normal<double>);
    const V added = select(eps > V(0), larger(eps * factor * factor, least), eps * factor * factor);
    // If the scaled `eps` has overflowed, the variance is negligible beside it.
    return V(1) /
           select(added == V(math::infinity<double>), root_of_eps * factor, sqrt(variance + added));
  }
};

}  // namespace weft::detail
