// What each reduction does to its elements. A reducer has two accumulators: a short run of elements
// is combined in a fast one, the partial, which is then added to a `Total` that is wide enough for
// the order not to matter. `accumulate(a, b)` has the bits of `accumulate(b, a)`, so that the
// threads of a GPU which exchange their totals agree. This file has what all reducers share, and
// those that select an element.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <weft/kernels/math/format.hpp>
#include <weft/kernels/ops/arithmetic.hpp>
#include <weft/kernels/ops/cast.hpp>

namespace weft::detail {

inline namespace WEFT_PACK_NAMESPACE {

/// `N` accumulators. `extra` is the rounding error of a sum, the exponent of a product, or the
/// value at a position.
template <class Reducer, int N>
struct Total {
  Pack<memory_lane_t<typename Reducer::result_t>, N> result;
  Pack<typename Reducer::extra_t, N> extra;
};

}  // namespace WEFT_PACK_NAMESPACE

/// The lanes of `a` where `mask` is set, else those of `b`.
template <mask_lanes M, class Reducer, int N>
WEFT_INLINE Total<Reducer, N> select_totals(M mask, Total<Reducer, N> a, Total<Reducer, N> b) {
  return {select(mask_for<decltype(a.result)>(mask), a.result, b.result),
          select(mask_for<decltype(a.extra)>(mask), a.extra, b.extra)};
}

/// What a reducer may ask of the loops that run it. Most ask for nothing.
struct ReducerTraits {
  /// Whether its totals use their `extra`.
  static constexpr bool has_extra = false;
  /// Whether it needs to know where each element lies.
  static constexpr bool has_positions = false;
  /// Whether a partial can leave the range of its type, which `is_lost(partial)` then shows. Such a
  /// run is folded again, with each element made a total by `single_total(values)`.
  static constexpr bool can_lose_range = false;
  /// A partial of up to this many terms leaves its range only if its result does.
  static constexpr int safe_terms = 0;
  /// Whether a total is not yet the result, but goes through `finish(total, elements)`.
  static constexpr bool has_finish = false;
  /// Whether it has a `neutral` element. If not, it has `empty_partial<V>()`, and
  /// `start_where(is_new, values)` for a pack whose other lanes repeat elements.
  static constexpr bool has_neutral = true;
  /// Whether its result is one of its elements, so that their order changes at most a zero or a
  /// NaN.
  static constexpr bool selects = false;
  /// Whether its partial is a floating sum of `term(values)`, which a formula's loop can add up.
  static constexpr bool adds_floats = false;
};

/// Where the elements of a partial lie among those being reduced: `first + index * stride`.
struct Positions {
  index_t first;
  index_t stride;
};

/// A reduction by the operation `Combine`, of `In` through lanes of `Partial` to `Result`.
template <class Derived, class Combine, element In, element Partial, element Result>
struct PlainReducer : ReducerTraits {
  using input_t = In;
  using partial_t = Partial;
  using result_t = Result;
  using extra_t = memory_lane_t<Result>;
  static constexpr extra_t empty_extra = 0;

  /// The partial of one element in each lane.
  template <lanes V, integer_lanes Index>
  static WEFT_INLINE V start(V values, Index /*indices*/) {
    return values;
  }

  /// The partial of both; the elements of `later` follow those of `earlier`.
  template <lanes V>
  static WEFT_INLINE V append(V earlier, V later) {
    return Combine{}(earlier, later);
  }

  /// The partial of both, in any order.
  template <lanes V>
  static WEFT_INLINE V merge(V a, V b) {
    return Combine{}(a, b);
  }

  template <lanes V>
  static WEFT_INLINE Total<Derived, V::size> to_total(V partial, Positions /*positions*/) {
    return {convert<extra_t>(partial), Pack<extra_t, V::size>(0)};
  }

  template <int N>
  static WEFT_INLINE Total<Derived, N> accumulate(Total<Derived, N> a, Total<Derived, N> b) {
    return {Combine{}(a.result, b.result), a.extra};
  }

 private:
  friend Derived;
  PlainReducer() = default;
};

/// The 64-bit type that sums and products of `T` are kept in.
template <element T>
using widest_t = std::conditional_t<
    std::floating_point<T>, double,
    std::conditional_t<std::is_signed_v<T> || std::same_as<T, bool>, std::int64_t, std::uint64_t>>;

/// A partial that takes two numbers in each lane.
template <lanes V>
struct Pair {
  V first;
  V second;
};

template <bool Other, int Packs, lanes V>
WEFT_INLINE Pair<V> half_of_each(const Pair<V>& a, const Pair<V>& b) {
  return {half_of_each<Other, Packs>(a.first, b.first),
          half_of_each<Other, Packs>(a.second, b.second)};
}

/// Set in the lanes that are neither infinite nor NaN.
template <float_lanes V>
WEFT_INLINE auto is_in_range(V x) {
  return magnitude(x) <= V(math::largest_finite<lane_t<V>>);
}

/// A total has only two words, so some reducers keep one more fact in the last bit of a number for
/// which that bit does not matter. This reads that mark.
template <math::double_lanes V>
WEFT_INLINE auto is_marked(V x) {
  return (math::word_of(x) & math::Word<V>(1)) == math::Word<V>(1);
}

/// `x` with its mark cleared.
template <math::double_lanes V>
WEFT_INLINE V unmarked(V x) {
  return bits_as<double>(math::word_of(x) & ~math::Word<V>(1));
}

/// `x`, marked in the lanes of `mask` only.
template <math::double_lanes V>
WEFT_INLINE V marked_where(typename V::mask_type mask, V x) {
  return bits_as<double>(bits_of(unmarked(x)) - mask.bits);
}

/// A reducer of `In` through lanes of `Partial`, whose total is two doubles.
template <element In, element Partial>
struct TwoWordReducer : ReducerTraits {
  using input_t = In;
  using partial_t = Partial;
  using result_t = double;
  using extra_t = double;
  static constexpr bool has_extra = true;
};

/// The value of `T` that no other is below, or above.
template <element T, bool Lowest>
inline constexpr T bound_of = [] {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) {
    return Lowest ? -Limits::infinity() : Limits::infinity();
  } else {
    return Lowest ? Limits::lowest() : Limits::max();
  }
}();

/// The largest element, or the smallest.
template <element In, bool Largest>
struct Extreme : PlainReducer<Extreme<In, Largest>, std::conditional_t<Largest, Maximum, Minimum>,
                              In, memory_lane_t<In>, In> {
  static constexpr const char* name = Largest ? "max" : "min";
  static constexpr memory_lane_t<In> neutral = bound_of<In, Largest>;
  static constexpr memory_lane_t<In> empty_result = neutral;
};

/// `Choose`, which passes over a NaN unless both operands are one.
template <class Choose>
struct PastNan {
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
    return select(is_nan(b), a, Choose{}(select(is_nan(a), b, a), b));
  }
};

/// The largest element that is not NaN, or the smallest; NaN if there is none.
template <std::floating_point T, bool Largest>
struct NanExtreme : PlainReducer<NanExtreme<T, Largest>,
                                 PastNan<std::conditional_t<Largest, Maximum, Minimum>>, T, T, T> {
  static constexpr const char* name = Largest ? "nanmax" : "nanmin";
  static constexpr T neutral = math::not_a_number<T>;
  static constexpr T empty_result = neutral;
};

/// `Maximum` in one instruction, where neither a NaN nor the sign of a zero matters.
struct Larger {
  template <float_lanes V>
  WEFT_INLINE V operator()(V a, V b) const {
#ifdef __CUDA_ARCH__
    if constexpr (V::size == 1) return V(std::fmax(a.part[0], b.part[0]));
#endif
    return larger(b, a);
  }
};

/// The largest element, to subtract before `exp`. With a NaN it may be any: the sum is NaN anyway.
template <std::floating_point T>
struct Peak : PlainReducer<Peak<T>, Larger, T, T, T> {
  static constexpr const char* name = "max";
  static constexpr bool selects = true;
  static constexpr T neutral = bound_of<T, true>;
  static constexpr T empty_result = neutral;
};

/// Values, each with the index that it had.
template <lanes V, integer_lanes Index>
struct Ranked {
  static constexpr int size = V::size;
  V value;
  Index index;
};

template <bool Other, int Packs, lanes V, integer_lanes Index>
WEFT_INLINE Ranked<V, Index> half_of_each(const Ranked<V, Index>& a, const Ranked<V, Index>& b) {
  // Only floats have the instruction that takes lanes from two registers.
  const auto index =
      half_of_each<Other, Packs>(bits_as<lane_t<V>>(a.index), bits_as<lane_t<V>>(b.index));
  return {half_of_each<Other, Packs>(a.value, b.value), bits_as<lane_t<Index>>(index)};
}

/// The position of the first NaN, or else of the first largest or smallest element.
template <element In, bool Largest>
struct ArgExtreme : ReducerTraits {
  using input_t = In;
  using partial_t = std::conditional_t<sizeof(In) < 4, std::int32_t, In>;
  using result_t = index_t;
  using extra_t = partial_t;
  static constexpr const char* name = Largest ? "argmax" : "argmin";
  static constexpr bool has_extra = true;
  static constexpr bool has_positions = true;
  static constexpr partial_t neutral = bound_of<partial_t, Largest>;
  static constexpr index_t empty_result = std::numeric_limits<index_t>::max();
  static constexpr extra_t empty_extra = neutral;

  template <lanes V, integer_lanes Index>
  static WEFT_INLINE Ranked<V, Index> start(V values, Index indices) {
    return {values, indices};
  }

  template <lanes V, integer_lanes Index>
  static WEFT_INLINE Ranked<V, Index> append(Ranked<V, Index> earlier, Ranked<V, Index> later) {
    return choose(beats(later.value, earlier.value), later, earlier);
  }

  template <lanes V, integer_lanes Index>
  static WEFT_INLINE Ranked<V, Index> merge(Ranked<V, Index> a, Ranked<V, Index> b) {
    const auto is_earlier = mask_for<V>(b.index < a.index);
    return choose(beats(b.value, a.value) | (is_earlier & !beats(a.value, b.value)), b, a);
  }

  template <lanes V, integer_lanes Index>
  static WEFT_INLINE Total<ArgExtreme, V::size> to_total(Ranked<V, Index> partial,
                                                         Positions positions) {
    using Wide = Pack<index_t, V::size>;
    return {Wide(positions.first) + convert<index_t>(partial.index) * Wide(positions.stride),
            partial.value};
  }

  template <int N>
  static WEFT_INLINE Total<ArgExtreme, N> accumulate(Total<ArgExtreme, N> a,
                                                     Total<ArgExtreme, N> b) {
    using Wide = Ranked<Pack<extra_t, N>, Pack<index_t, N>>;
    const Wide best = merge(Wide{a.extra, a.result}, Wide{b.extra, b.result});
    return {best.index, best.value};
  }

 private:
  /// Set where `a` is strictly better than `b`. A NaN is better than any number.
  template <lanes V>
  static WEFT_INLINE auto beats(V a, V b) {
    if constexpr (float_lanes<V>) {
      return (!(Largest ? a <= b : b <= a)) & !is_nan(b);
    } else {
      return Largest ? a > b : a < b;
    }
  }

  template <mask_lanes M, lanes V, integer_lanes Index>
  static WEFT_INLINE Ranked<V, Index> choose(M mask, Ranked<V, Index> a, Ranked<V, Index> b) {
    return {select(mask, a.value, b.value), select(mask_for<Index>(mask), a.index, b.index)};
  }
};

}  // namespace weft::detail
