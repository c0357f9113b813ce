// What a scatter does to an element. Beside `Replace`, it may be `Add`, `Maximum` or `Minimum`.
#pragma once

#include <concepts>
#include <type_traits>

#include <weft/kernels/ops/arithmetic.hpp>
#include <weft/kernels/ops/cast.hpp>

namespace weft::detail {

/// Of two values, the later.
struct Replace {
  template <lanes V>
  WEFT_INLINE V operator()(V /*earlier*/, V later) const {
    return later;
  }
};

/// The type that a scatter's kernels take elements of `T` for. `Replace` only moves bits.
template <class Combine, element T>
using scattered_t = std::conditional_t<std::same_as<Combine, Replace> || std::same_as<T, bool>,
                                       unsigned_t<sizeof(T)>, canonical_t<T>>;

/// The type in which many values meet. That of a floating sum is a double, so that small terms
/// still count.
template <class Combine, element T>
using bin_t = std::conditional_t<floating<T> && std::same_as<Combine, Add>, double, T>;

inline namespace WEFT_PACK_NAMESPACE {

/// `N` consecutive elements of `From`, as the lanes that `To` is computed in.
template <element To, element From, int N>
WEFT_INLINE auto load_as(const void* from) {
  return Cast<computed_t<To>>{}(from_memory<From>(Pack<memory_lane_t<From>, N>::load(from)));
}

/// Combines `N` consecutive elements of `From` into as many of `To`.
template <class Combine, element To, element From, int N>
WEFT_INLINE void combine_into(void* to, const void* from) {
  if constexpr (std::same_as<Combine, Replace>) {
    to_memory<To>(load_as<From, From, N>(from)).store(to);
  } else {
    to_memory<To>(Combine{}(load_as<To, To, N>(to), load_as<To, From, N>(from))).store(to);
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
