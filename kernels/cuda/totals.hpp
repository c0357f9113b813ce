// The accumulators of a reducer, as one thread has them.
#pragma once

#include <weft/kernels/cuda/team.hpp>
#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail::cuda {

/// The position of a term among those of a partial.
template <class Reducer>
using position_t = Pack<signed_t<sizeof(typename Reducer::partial_t)>, 1>;

/// The partial of no terms.
template <class Reducer>
WEFT_INLINE auto empty_partial() {
  using V = Pack<typename Reducer::partial_t, 1>;
  if constexpr (!Reducer::has_neutral) {
    return Reducer::template empty_partial<V>();
  } else {
    return Reducer::start(V(Reducer::neutral), position_t<Reducer>(0));
  }
}

/// The total of no terms.
template <class Reducer>
WEFT_INLINE Total<Reducer, 1> empty_total() {
  using One = Total<Reducer, 1>;
  return {decltype(One::result)(Reducer::empty_result), decltype(One::extra)(Reducer::empty_extra)};
}

/// The total of `count` terms whose partial has left its type's range.
template <class Reducer>
WEFT_OUT_OF_LINE Total<Reducer, 1> careful_total(const Pack<typename Reducer::partial_t, 1>* terms,
                                                 int count) {
  Total<Reducer, 1> total = empty_total<Reducer>();
  WEFT_NO_UNROLL
  for (int i = 0; i != count; ++i) {
    total = Reducer::accumulate(total, Reducer::single_total(terms[i]));
  }
  return total;
}

/// The total of all the threads of a team; see `combined`.
template <class Reducer, gpu_thread Thread>
WEFT_INLINE Total<Reducer, 1> team_total(const Thread& thread, IdField team,
                                         Total<Reducer, 1> total, bool is_for_all) {
  using One = Total<Reducer, 1>;
  if constexpr (Reducer::has_extra) {
    return combined(thread, team, total, is_for_all,
                    [](One a, One b) WEFT_INLINED { return Reducer::accumulate(a, b); });
  } else {
    const auto merge = [&](auto a, auto b) WEFT_INLINED {
      return Reducer::accumulate(One{a, total.extra}, One{b, total.extra}).result;
    };
    return {combined(thread, team, total.result, is_for_all, merge), total.extra};
  }
}

/// The result for a total that has all of its `elements`.
template <class Reducer>
WEFT_INLINE auto result_of(Total<Reducer, 1> total, [[maybe_unused]] index_t elements) {
  if constexpr (Reducer::has_finish) {
    return Reducer::finish(total, elements);
  } else {
    return total.result;
  }
}

}  // namespace weft::detail::cuda
