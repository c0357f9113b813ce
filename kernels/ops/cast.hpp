// The conversion between any two element types, defined for every value.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include <weft/kernels/ops/op.hpp>
#include <weft/kernels/simd/half_lanes.hpp>

namespace weft::detail {

/// Truncates toward zero and saturates; NaN gives 0.
template <integer To, float_lanes V>
WEFT_INLINE Pack<To, V::size> saturate(V x) {
  using From = std::numeric_limits<lane_t<V>>;
  using Limits = std::numeric_limits<To>;
  constexpr To largest = Limits::max();
  constexpr To lowest = Limits::lowest();
  // The largest value of both types: the integer's, less the low bits that the float cannot hold.
  constexpr bool is_exact = Limits::digits <= From::digits;
  constexpr To highest =
      is_exact ? largest : To(largest - (largest >> (is_exact ? 0 : From::digits)));

  if constexpr (Limits::is_signed) x = select(is_nan(x), V(0), x);
  const auto result = convert<To>(smaller(larger(x, V(lowest)), V(highest)));
  if constexpr (is_exact) {
    return result;
  } else {
    using Result = Pack<To, V::size>;
    return select(mask_for<Result>(x > V(highest)), Result(largest), result);
  }
}

/// To a 16-bit type it rounds, but gives `float` lanes.
template <element To>
struct Cast : Op<Domain::values> {
  static constexpr const char* name = element_type_of<To>.name();

  template <any_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    if constexpr (std::same_as<To, lane_t<V>>) {
      return x;
    } else if constexpr (std::same_as<To, bool>) {
      return x != V(0);
    } else if constexpr (half<To>) {
      return round_to_half<To>(x);
    } else if constexpr (integer<To> && float_lanes<V>) {
      return saturate<To>(x);
    } else {
      return convert<To>(x);
    }
  }

  static constexpr int slopes[]{1};
};

/// From the encodings of `From` to their values.
template <half From, LaneOrder Order = LaneOrder::kept>
struct Widen : Op<Domain::values> {
  static constexpr const char* name = element_type_of<float>.name();

  template <integer_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    return widen_halves<From, Order>(x);
  }
};

/// From any lanes to the encodings of `To`, for a store.
template <half To, LaneOrder Order = LaneOrder::kept>
struct Narrow : Op<Domain::values> {
  static constexpr const char* name = element_type_of<To>.name();

  template <any_lanes V>
  WEFT_INLINE auto operator()(V x) const {
    return narrow_halves<To, Order>(x);
  }
};

/// The type of the lanes that hold `T` in memory.
template <element T>
using memory_lane_t =
    std::conditional_t<std::same_as<T, bool>, std::uint8_t,
                       std::conditional_t<half<T>, std::uint16_t, canonical_t<T>>>;

inline namespace WEFT_PACK_NAMESPACE {

/// `N` elements of `T` as lanes: a mask for bool, the encodings of a 16-bit float, else a pack.
template <element T, int N>
WEFT_INLINE auto load_lanes(const void* from) {
  using Lane = memory_lane_t<T>;
  return Cast<std::conditional_t<std::same_as<T, bool>, bool, Lane>>{}(Pack<Lane, N>::load(from));
}

/// `value` in each of `N` lanes.
template <int N, element T>
WEFT_INLINE auto splat_lanes(T value) {
  using Value = computed_t<T>;
  return Cast<canonical_t<Value>>{}(Pack<memory_lane_t<Value>, N>(Value{value}));
}

}  // namespace WEFT_PACK_NAMESPACE

/// The lanes as they are stored: a mask becomes bytes of 0 and 1.
template <any_lanes V>
WEFT_INLINE auto stored_lanes(V x) {
  return convert<memory_lane_t<lane_t<V>>>(x);
}

/// Lanes as they lie in an array of `T`, as those that `T` is computed in.
template <element T, lanes V>
WEFT_INLINE auto from_memory(V x) {
  if constexpr (half<T>) {
    return widen_halves<T>(x);
  } else {
    return Cast<canonical_t<T>>{}(x);
  }
}

/// Any lanes, converted for an array of `T`.
template <element T, any_lanes V>
WEFT_INLINE auto to_memory(V x) {
  if constexpr (half<T>) {
    return narrow_halves<T>(x);
  } else {
    return stored_lanes(Cast<canonical_t<T>>{}(x));
  }
}

}  // namespace weft::detail
