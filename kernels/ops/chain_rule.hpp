// The operations that a gradient is made of: an operation's derivative, and the product that takes
// a gradient through it.
#pragma once

#include <bit>
#include <cstddef>
#include <utility>

#include <weft/kernels/ops/op.hpp>

namespace weft::detail {

/// `gradient * slope`, but 0 where the gradient is 0, even if the slope is infinite or NaN. With
/// `Selects`, the same holds where the slope is 0.
template <bool Selects>
struct Chained : FloatingOp<Cost::low> {
  static constexpr const char* name = "chain";

  template <float_lanes V>
  WEFT_INLINE V operator()(V gradient, V slope) const {
    if constexpr (Selects) {
      return select((gradient == V(0)) | (slope == V(0)), V(0), gradient * slope);
    } else {
      return select(gradient == V(0), V(0), gradient * slope);
    }
  }
};

/// Whether the `derivative` by operand `I` of an operation with `Arity` operands takes `Arguments`.
template <class Operation, int I, int Arity, class... Arguments>
concept derivative_takes =
    (Arity == 1 && requires(Arguments... x) { Operation::derivative(x...); }) ||
    (Arity > 1 && requires(Arguments... x) { Operation::derivative(By<I>{}, x...); });

/// That derivative, of which there are `Count` parameters. It is given only those whose bits are
/// set in `Needed`. One that needs nothing but the operation's result is cheap.
template <class Operation, int I, int Arity, int Count, unsigned Needed>
struct Derivative : FloatingOp<Needed == 1U << Arity ? Cost::low : Operation::cost> {
  static constexpr const char* name = "derivative";
  static constexpr bool is_slow = Operation::is_slow;

  template <lanes... V>
  WEFT_INLINE auto operator()(V... x) const {
    return call(std::make_index_sequence<Count>{}, x...);
  }

 private:
  template <std::size_t... Place, lanes... V>
  static WEFT_INLINE auto call(std::index_sequence<Place...> /*places*/, V... x) {
    if constexpr (Arity == 1) {
      return Operation::derivative(argument<Place>(x...)...);
    } else {
      return Operation::derivative(By<I>{}, argument<Place>(x...)...);
    }
  }

  template <std::size_t Place>
  static constexpr int needed_before = std::popcount(Needed & ((1U << Place) - 1));

  template <std::size_t Place, int Passed = 0, lanes First, lanes... Rest>
  static WEFT_INLINE auto argument([[maybe_unused]] First first, [[maybe_unused]] Rest... rest) {
    if constexpr ((Needed >> Place & 1U) == 0) {
      return Unused{};
    } else if constexpr (Passed == needed_before<Place>) {
      return first;
    } else {
      return argument<Place, Passed + 1>(rest...);
    }
  }
};

}  // namespace weft::detail
