// A user's function as a reducer. Its identity is known only at run time, and a reducer has no
// data. So each accumulator says whether it holds anything yet, and the identity joins at the end.
#pragma once

#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail {

/// `Function`, which has no data, on two packs of `T` as they lie in memory.
template <class Function, element T, lanes V>
WEFT_INLINE V combined_by(V a, V b) {
  return stored_lanes(Function{}(from_memory<T>(a), from_memory<T>(b)));
}

/// The reduction of `T` by `Function`. Its result for no elements is of no use.
template <class Function, element T>
struct UserReducer : ReducerTraits {
  using input_t = T;
  using partial_t = memory_lane_t<T>;
  using result_t = T;
  using extra_t = partial_t;
  static constexpr const char* name = "reduce";
  static constexpr bool has_extra = true;
  static constexpr bool has_neutral = false;
  static constexpr partial_t empty_result = 1;
  static constexpr extra_t empty_extra = 0;

  /// A partial and a total are a value, and 1 if that covers any element or else 0.
  template <lanes V>
  static WEFT_INLINE Pair<V> empty_partial() {
    return {V(empty_result), V(empty_extra)};
  }

  template <lanes V, integer_lanes Index>
  static WEFT_INLINE Pair<V> start(V values, Index /*indices*/) {
    return {values, V(1)};
  }

  template <mask_lanes M, lanes V>
  static WEFT_INLINE Pair<V> start_where(M is_new, V values) {
    return {select(is_new, values, V(empty_result)), convert<lane_t<V>>(is_new)};
  }

  template <lanes V>
  static WEFT_INLINE Pair<V> merge(Pair<V> a, Pair<V> b) {
    const auto lacks_a = a.second == V(0);
    const auto lacks_b = b.second == V(0);
    const V both = combined_by<Function, T>(a.first, b.first);
    return {select(lacks_b, a.first, select(lacks_a, b.first, both)),
            select(lacks_b, a.second, b.second)};
  }

  template <lanes V>
  static WEFT_INLINE Pair<V> append(Pair<V> earlier, Pair<V> later) {
    return merge(earlier, later);
  }

  template <lanes V>
  static WEFT_INLINE Total<UserReducer, V::size> to_total(Pair<V> partial,
                                                          Positions /*positions*/) {
    return {partial.first, partial.second};
  }

  template <int N>
  static WEFT_INLINE Total<UserReducer, N> accumulate(Total<UserReducer, N> a,
                                                      Total<UserReducer, N> b) {
    return to_total(merge<Pack<partial_t, N>>({a.result, a.extra}, {b.result, b.extra}), {});
  }
};

/// `Function` of the identity and a result of `UserReducer`; or the identity, where that is of no
/// elements.
template <class Function, element T>
struct WithIdentity : Op<Domain::values> {
  static constexpr bool is_users_reduction = true;
  static constexpr const char* name = "with_identity";

  template <any_lanes V, any_lanes I, mask_lanes M>
  WEFT_INLINE auto operator()(V total, I identity, M is_empty) const {
    const auto first = stored_lanes(identity);
    return from_memory<T>(select(mask_for<decltype(stored_lanes(total))>(is_empty), first,
                                 combined_by<Function, T>(first, stored_lanes(total))));
  }
};

}  // namespace weft::detail
