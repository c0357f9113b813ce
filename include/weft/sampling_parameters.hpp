// What only samplers ask of their parameters: their shapes, and the ends of their ranges.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>

#include <weft/checked_parameters.hpp>
#include <weft/kernels/ops/arithmetic.hpp>

namespace weft::detail {

/// A bound of `randint`. 2^64, which no element type holds, is `0x1p64` or a 128-bit integer.
template <class B>
concept integer_bound =
    scalar<B> || std::same_as<B, WideInteger> || std::same_as<B, WideUnsigned> ||
    (expression<B> && std::integral<typename B::value_type>);

/// Refuses a parameter that does not broadcast to the shape of the draws. It is `constexpr` so that
/// clang compiles it at once, and the error names the caller's line.
template <class P, any_shape S>
constexpr void check_parameter_shape(const P& parameter, const S& shape, const char* operation) {
  if constexpr (expression<P>) {
    static_assert(broadcasts_to<typename P::shape_type, S>,
                  "weft: cannot broadcast the parameter to the shape of the draws");
    check_broadcast_to(parameter.shape().extents(), shape.extents(), operation);
  }
}

/// Refuses a scalar end of an interval at once, also where the other end is data.
template <std::floating_point T, value Low, value High>
void check_scalar_end(const Low& low, const High& high) {
  if constexpr (scalar<Low> && !scalar<High>) {
    if (!std::isfinite(static_cast<T>(low))) throw_infinite_end("low", static_cast<T>(low));
  } else if constexpr (scalar<High> && !scalar<Low>) {
    if (!std::isfinite(static_cast<T>(high))) throw_infinite_end("high", static_cast<T>(high));
  }
}

/// The values that a bound of `randint<T>` may have: those of `T`, plus `Excess`.
template <integer T, int Excess>
struct BoundRange {
  static constexpr IntegerBound bound{Excess == 0 ? "low" : "high", element_type_of<T>};
  static constexpr WideInteger least = WideInteger{std::numeric_limits<T>::min()} + Excess;
  static constexpr WideInteger most = WideInteger{std::numeric_limits<T>::max()} + Excess;

  template <class... Limits>
  [[noreturn]] void operator()(const Place& place, WideInteger value, Limits...) const {
    throw_bound_outside(place, bound, value, least, most);
  }
};

/// A scalar bound as an integer.
template <integer_bound B>
WideInteger wide_bound(IntegerBound bound, B value) {
  if constexpr (floating<B>) {
    return whole_bound(bound, computed_t<B>{value});
  } else if constexpr (std::same_as<B, WideUnsigned>) {
    // A larger one would wrap, perhaps into the range.
    return value >> 65U == 0 ? static_cast<WideInteger>(value)
                             : whole_bound(bound, static_cast<double>(value));
  } else {
    return value;
  }
}

/// `bound - Excess`, checked to be a value of `T`, as a node of 64-bit integers.
template <integer T, int Excess, integer_bound B>
auto inclusive_bound(const B& bound) {
  using Range = BoundRange<T, Excess>;
  using Lane = resized_t<T, 8>;
  if constexpr (expression<B>) {
    using Own = resized_t<typename B::value_type, 8>;
    const auto checked =
        checked_by<WithinRule>(Range{}, parameter_as<Own>(bound), clamped_to<Own>(Range::least),
                               clamped_to<Own>(Range::most));
    return node_of(combine_operands<Lane>(Subtract{}, operand_as<Lane>(wrap_node(checked), ""),
                                          Scalar<Lane>{Excess}));
  } else {
    const WideInteger value = wide_bound(Range::bound, bound);
    if (value < Range::least || value > Range::most) Range{}(Place{}, value);
    return Scalar<Lane>{static_cast<Lane>(value - Excess)};
  }
}

}  // namespace weft::detail
