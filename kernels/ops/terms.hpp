// How a fold takes in its terms. `term` gives what the reducer is handed for the values of the
// fold's children, and `add` appends that to a partial.
#pragma once

#include <concepts>

#include <weft/kernels/ops/sums.hpp>

namespace weft::detail {

/// Each term is one value.
template <class Reducer>
struct PlainTerms {
  template <any_lanes V>
  static WEFT_INLINE auto term(V x) {
    return convert<typename Reducer::partial_t>(x);
  }

  template <class Partial, integer_lanes Index, any_lanes V>
  static WEFT_INLINE Partial add(Partial partial, [[maybe_unused]] Index index, V x) {
    if constexpr (std::same_as<Reducer, SumOfSquares>) {
      return mul_add(x, x, partial);
    } else {
      return Reducer::append(partial, Reducer::start(term(x), index));
    }
  }
};

/// Each term is the product that `Operation` makes, and is added by one fused multiply-add.
template <class Operation>
struct ProductTerms {
  template <float_lanes... V>
  static WEFT_INLINE auto term(V... x) {
    return Operation{}(x...);
  }

  template <float_lanes V, integer_lanes Index, float_lanes... X>
  static WEFT_INLINE V add(V partial, Index /*index*/, X... x) {
    return Operation::added_to(partial, x...);
  }
};

}  // namespace weft::detail
