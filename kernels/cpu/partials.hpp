// What a loop that folds in registers does with the partials and totals of any reducer.
#pragma once

#include <cstdint>
#include <utility>

#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// The lower or the upper half of the lanes.
template <int Upper>
struct HalfOf {
  template <lanes V>
  WEFT_HOST_INLINE auto operator()(V x) const {
    using Half = Pack<lane_t<V>, V::size / 2>;
    if constexpr (V::parts > 1) {
      return parts<Half>(x, std::make_integer_sequence<int, Half::parts>{});
    } else {
      return Half::of(picked(x.part[0], std::make_integer_sequence<int, Half::size>{}));
    }
  }

 private:
  template <lanes Half, lanes V, int... I>
  static WEFT_HOST_INLINE Half parts(V x, std::integer_sequence<int, I...> /*parts*/) {
    return Half::of(x.part[Upper * Half::parts + I]...);
  }

  template <class Vector, int... I>
  static WEFT_HOST_INLINE auto picked(Vector x, std::integer_sequence<int, I...> /*lanes*/) {
    return pick_lanes<(Upper * int{sizeof...(I)} + I)...>(x, x);
  }
};

/// The lanes of one register, each exchanged with the one `Distance` away.
template <int Distance>
struct Exchanged {
  template <lanes V>
  WEFT_HOST_INLINE V operator()(V x) const {
    return V::of(picked(x.part[0], std::make_integer_sequence<int, V::size>{}));
  }

 private:
  template <class Vector, int... I>
  static WEFT_HOST_INLINE Vector picked(Vector x, std::integer_sequence<int, I...> /*lanes*/) {
    return pick_lanes<(I ^ Distance)...>(x, x);
  }
};

struct FirstLane {
  template <lanes V>
  WEFT_HOST_INLINE auto operator()(V x) const {
    return Pack<lane_t<V>, 1>(x.part[0][0]);
  }
};

/// `rearrange` applied to each pack of a partial.
template <class Rearrange, lanes V>
WEFT_HOST_INLINE auto each_pack(Rearrange rearrange, V x) {
  return rearrange(x);
}

template <class Rearrange, lanes V>
WEFT_HOST_INLINE auto each_pack(Rearrange rearrange, Pair<V> x) {
  return Pair<decltype(rearrange(x.first))>{rearrange(x.first), rearrange(x.second)};
}

template <class Rearrange, lanes V, integer_lanes Index>
WEFT_HOST_INLINE auto each_pack(Rearrange rearrange, Ranked<V, Index> x) {
  return Ranked<decltype(rearrange(x.value)), decltype(rearrange(x.index))>{rearrange(x.value),
                                                                            rearrange(x.index)};
}

/// Whether any lane of `Count` packs is infinite or NaN. The largest exponent tells, and every
/// target can compare the 16 bits that hold one.
template <int Count, float_lanes V>
WEFT_HOST_INLINE bool has_nonfinite(const V* packs) {
  using T = lane_t<V>;
  using One = Pack<T, V::part_lanes>;
  using Halves = Pack<std::int16_t, sizeof(One) / 2>;
  auto ones = bits_of(One(math::infinity<T>));
  Halves largest(0);
  WEFT_UNROLLED
  for (int i = 0; i != Count * V::parts; ++i) {
    auto exponent = bits_of(One::of(packs[i / V::parts].part[i % V::parts])) & ones;
    Halves halves = Halves::of(typename Halves::Part(exponent.part[0]));
    largest = i == 0 ? halves : larger(largest, halves);
  }
  using Bits = decltype(ones);
  return any_lane(Bits::of(typename Bits::Part(largest.part[0])) == ones);
}

/// `N` lanes of the partials and the totals of `Reducer`.
template <class Reducer, int N>
struct Partials {
  using Term = Pack<typename Reducer::partial_t, N>;
  using Index = Pack<signed_t<sizeof(typename Reducer::partial_t)>, N>;
  using Partial = decltype(Reducer::start(Term{}, Index{}));
  using Totals = Total<Reducer, N>;

  static WEFT_HOST_INLINE Partial empty() {
    if constexpr (!Reducer::has_neutral) {
      return Reducer::template empty_partial<Term>();
    } else {
      return Reducer::start(Term(Reducer::neutral), Index(0));
    }
  }

  static WEFT_HOST_INLINE Totals empty_totals() {
    return {decltype(Totals::result)(Reducer::empty_result),
            decltype(Totals::extra)(Reducer::empty_extra)};
  }

  /// `partial` with its halves merged until it has `Fewer` lanes.
  template <int Fewer>
  static WEFT_HOST_INLINE auto narrowed(Partial partial) {
    if constexpr (N == Fewer) {
      return partial;
    } else {
      return Partials<Reducer, N / 2>::template narrowed<Fewer>(
          Reducer::merge(each_pack(HalfOf<0>{}, partial), each_pack(HalfOf<1>{}, partial)));
    }
  }

  /// All the lanes of `partial` merged into one.
  template <int Distance = N / 2>
  static WEFT_HOST_INLINE auto merged(Partial partial) {
    if constexpr (sizeof(Term) > 16) {
      return Partials<Reducer, N / 2>::merged(narrowed<N / 2>(partial));
    } else if constexpr (Distance == 0) {
      return each_pack(FirstLane{}, partial);
    } else {
      return merged<Distance / 2>(
          Reducer::merge(partial, each_pack(Exchanged<Distance>{}, partial)));
    }
  }

  /// Whether any of `Count` partials has left its range.
  template <int Count>
  static WEFT_HOST_INLINE bool is_any_lost(const Partial* partials) {
    if constexpr (Reducer::adds_floats && Count * sizeof(Term) > register_bytes && N > 2) {
      return has_nonfinite<Count>(partials);
    } else {
      auto lost = Reducer::is_lost(partials[0]);
      WEFT_UNROLLED
      for (int i = 1; i < Count; ++i) lost = lost | Reducer::is_lost(partials[i]);
      return any_lane(lost);
    }
  }

  /// Adds one term to each total without a partial, so that no step leaves the range.
  /// These functions are pure, so that a loop which may call them keeps its operands in registers.
  __attribute__((noinline, cold, pure)) static Totals add_carefully(Totals totals,
                                                                    Term term) noexcept {
    return Reducer::accumulate(totals, Reducer::single_total(term));
  }

  /// Adds all the lanes of `term` to one total in that way.
  __attribute__((noinline, cold, pure)) static Total<Reducer, 1> add_lanes_carefully(
      Total<Reducer, 1> total, Term term) noexcept {
    for (const auto lane : spill(term).lane) {
      total = Reducer::accumulate(total, Reducer::single_total(Pack<lane_t<Term>, 1>(lane)));
    }
    return total;
  }

  /// The results of totals that have all their `elements`, as lanes of `Reducer::result_t`.
  static WEFT_HOST_INLINE auto results(Totals totals, [[maybe_unused]] index_t elements) {
    if constexpr (Reducer::has_finish) {
      return Reducer::finish(totals, elements);
    } else {
      return Cast<typename Reducer::result_t>{}(totals.result);
    }
  }

  /// The results for `count` terms in each lane, which are added carefully.
  __attribute__((noinline, cold, pure)) static Pack<double, N> careful_results(const Term* terms,
                                                                               int count) noexcept {
    Totals totals = empty_totals();
    for (int i = 0; i != count; ++i) totals = add_carefully(totals, terms[i]);
    return results(totals, count);
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
