// The elementwise functions. Those of several arguments broadcast, and take C++ scalars too.
// A floating function of integers gives `float` up to 16 bits, and else `double`.
#pragma once

#include <type_traits>

#include <weft/detail/contraction.hpp>
#include <weft/kernels/ops/neighbours.hpp>
#include <weft/kernels/ops/rounding.hpp>
#include <weft/kernels/ops/transcendental.hpp>
#include <weft/operators.hpp>
#include <weft/special_functions.hpp>

namespace weft {

/// The absolute value; that of the most negative integer is itself.
template <detail::lone_operand E>
constexpr auto abs(E&& x) {
  return detail::apply_operation<detail::Abs>(static_cast<E&&>(x));
}

/// -1, 0 or 1; NaN for NaN.
template <detail::lone_operand E>
constexpr auto sign(E&& x) {
  return detail::apply_operation<detail::Sign>(static_cast<E&&>(x));
}

/// `x * x`.
template <detail::lone_operand E>
constexpr auto square(E&& x) {
  return detail::apply_operation<detail::Square>(static_cast<E&&>(x));
}

/// `1 / x` in a floating type, also for integers.
template <detail::lone_operand E>
constexpr auto reciprocal(E&& x) {
  return detail::apply_operation<detail::Reciprocal>(static_cast<E&&>(x));
}

/// The square root, correctly rounded.
template <detail::lone_operand E>
constexpr auto sqrt(E&& x) {
  return detail::apply_operation<detail::Sqrt>(static_cast<E&&>(x));
}

/// `1 / sqrt(x)`.
template <detail::lone_operand E>
constexpr auto rsqrt(E&& x) {
  return detail::apply_operation<detail::Rsqrt>(static_cast<E&&>(x));
}

/// The cube root, which has the sign of its argument.
template <detail::lone_operand E>
constexpr auto cbrt(E&& x) {
  return detail::apply_operation<detail::Cbrt>(static_cast<E&&>(x));
}

/// e to the power `x`.
template <detail::lone_operand E>
constexpr auto exp(E&& x) {
  return detail::apply_operation<detail::Exp>(static_cast<E&&>(x));
}

/// 2 to the power `x`.
template <detail::lone_operand E>
constexpr auto exp2(E&& x) {
  return detail::apply_operation<detail::Exp2>(static_cast<E&&>(x));
}

/// `exp(x) - 1`, accurate near 0.
template <detail::lone_operand E>
constexpr auto expm1(E&& x) {
  return detail::apply_operation<detail::Expm1>(static_cast<E&&>(x));
}

/// The natural logarithm.
template <detail::lone_operand E>
constexpr auto log(E&& x) {
  return detail::apply_operation<detail::Log>(static_cast<E&&>(x));
}

/// The logarithm to base 2.
template <detail::lone_operand E>
constexpr auto log2(E&& x) {
  return detail::apply_operation<detail::Log2>(static_cast<E&&>(x));
}

/// The logarithm to base 10.
template <detail::lone_operand E>
constexpr auto log10(E&& x) {
  return detail::apply_operation<detail::Log10>(static_cast<E&&>(x));
}

/// `log(1 + x)`, accurate near 0.
template <detail::lone_operand E>
constexpr auto log1p(E&& x) {
  return detail::apply_operation<detail::Log1p>(static_cast<E&&>(x));
}

/// The sine of `x` radians.
template <detail::lone_operand E>
constexpr auto sin(E&& x) {
  return detail::apply_operation<detail::Sin>(static_cast<E&&>(x));
}

/// The cosine of `x` radians.
template <detail::lone_operand E>
constexpr auto cos(E&& x) {
  return detail::apply_operation<detail::Cos>(static_cast<E&&>(x));
}

/// The tangent of `x` radians.
template <detail::lone_operand E>
constexpr auto tan(E&& x) {
  return detail::apply_operation<detail::Tan>(static_cast<E&&>(x));
}

/// The inverse sine.
template <detail::lone_operand E>
constexpr auto asin(E&& x) {
  return detail::apply_operation<detail::Asin>(static_cast<E&&>(x));
}

/// The inverse cosine.
template <detail::lone_operand E>
constexpr auto acos(E&& x) {
  return detail::apply_operation<detail::Acos>(static_cast<E&&>(x));
}

/// The inverse tangent.
template <detail::lone_operand E>
constexpr auto atan(E&& x) {
  return detail::apply_operation<detail::Atan>(static_cast<E&&>(x));
}

/// The hyperbolic sine.
template <detail::lone_operand E>
constexpr auto sinh(E&& x) {
  return detail::apply_operation<detail::Sinh>(static_cast<E&&>(x));
}

/// The hyperbolic cosine.
template <detail::lone_operand E>
constexpr auto cosh(E&& x) {
  return detail::apply_operation<detail::Cosh>(static_cast<E&&>(x));
}

/// The hyperbolic tangent.
template <detail::lone_operand E>
constexpr auto tanh(E&& x) {
  return detail::apply_operation<detail::Tanh>(static_cast<E&&>(x));
}

/// The inverse hyperbolic sine.
template <detail::lone_operand E>
constexpr auto asinh(E&& x) {
  return detail::apply_operation<detail::Asinh>(static_cast<E&&>(x));
}

/// The inverse hyperbolic cosine.
template <detail::lone_operand E>
constexpr auto acosh(E&& x) {
  return detail::apply_operation<detail::Acosh>(static_cast<E&&>(x));
}

/// The inverse hyperbolic tangent.
template <detail::lone_operand E>
constexpr auto atanh(E&& x) {
  return detail::apply_operation<detail::Atanh>(static_cast<E&&>(x));
}

/// Rounds down.
template <detail::lone_operand E>
constexpr auto floor(E&& x) {
  return detail::apply_operation<detail::Floor>(static_cast<E&&>(x));
}

/// Rounds up.
template <detail::lone_operand E>
constexpr auto ceil(E&& x) {
  return detail::apply_operation<detail::Ceil>(static_cast<E&&>(x));
}

/// Rounds toward zero.
template <detail::lone_operand E>
constexpr auto trunc(E&& x) {
  return detail::apply_operation<detail::Trunc>(static_cast<E&&>(x));
}

/// Rounds to the nearest whole number, and ties to the even one.
template <detail::lone_operand E>
constexpr auto round(E&& x) {
  return detail::apply_operation<detail::Round>(static_cast<E&&>(x));
}

/// Where `x` is NaN.
template <detail::lone_operand E>
constexpr auto isnan(E&& x) {
  return detail::apply_operation<detail::IsNan>(static_cast<E&&>(x));
}

/// Where `x` is infinite.
template <detail::lone_operand E>
constexpr auto isinf(E&& x) {
  return detail::apply_operation<detail::IsInf>(static_cast<E&&>(x));
}

/// Where `x` is neither infinite nor NaN.
template <detail::lone_operand E>
constexpr auto isfinite(E&& x) {
  return detail::apply_operation<detail::IsFinite>(static_cast<E&&>(x));
}

/// Where the sign bit of `x` is set, as it is for -0.
template <detail::lone_operand E>
constexpr auto signbit(E&& x) {
  return detail::apply_operation<detail::SignBit>(static_cast<E&&>(x));
}

/// The smaller one. NaN propagates, and -0 is less than +0. A scalar may lie above the type.
template <class A, detail::operands<A> B>
constexpr auto minimum(const A& a, const B& b) {
  return detail::apply_bounds<detail::Minimum>(a, b);
}

/// The larger one. NaN propagates, and -0 is less than +0. A scalar may lie below the type.
template <class A, detail::operands<A> B>
constexpr auto maximum(const A& a, const B& b) {
  return detail::apply_bounds<detail::Maximum>(a, b);
}

/// `base` to the `power`. For integers a negative power gives 0, unless the base is 1 or -1. An
/// integer power of a float is not rounded.
template <class A, detail::operands<A> B>
constexpr auto pow(const A& base, const B& power) {
  using detail::operand_as, detail::shape_t;
  using T = detail::promoted_t<A, B>;
  if constexpr (detail::long_power<B, T> && detail::shapes_broadcast<shape_t<A>, shape_t<B>>) {
    return detail::combine_operands<T>(detail::Pow{},
                                       operand_as<detail::computed_t<T>>(base, "pow"),
                                       operand_as<detail::promoted_t<B>>(power, "pow"));
  } else {
    return detail::apply_operation<detail::Pow>(base, power);
  }
}

/// The angle of the point (`x`, `y`), in [-pi, pi].
template <class A, detail::operands<A> B>
constexpr auto atan2(const A& y, const B& x) {
  return detail::apply_operation<detail::Atan2>(y, x);
}

/// `sqrt(a * a + b * b)` without overflow on the way.
template <class A, detail::operands<A> B>
constexpr auto hypot(const A& a, const B& b) {
  return detail::apply_operation<detail::Hypot>(a, b);
}

/// The magnitude of `a` with the sign of `b`.
template <class A, detail::operands<A> B>
constexpr auto copysign(const A& a, const B& b) {
  return detail::apply_operation<detail::CopySign>(a, b);
}

/// The value next to `from` in the direction of `to`, or `to` if they are equal. A 16-bit float
/// takes a step of its own type, for which both are first rounded to it.
template <class A, detail::operands<A> B>
constexpr auto nextafter(const A& from, const B& to) {
  using T = detail::promoted_t<A, B>;
  using Step = std::conditional_t<detail::half<T>, detail::NextHalf<T>, detail::NextAfter>;
  return detail::apply_operation<Step>(from, to);
}

/// Python's `a // b`; dividing integers by 0 gives 0.
template <class A, detail::operands<A> B>
constexpr auto floor_div(const A& a, const B& b) {
  return detail::apply_operation<detail::FloorDiv>(a, b);
}

/// Python's `a % b`, which has the sign of `b`.
template <class A, detail::operands<A> B>
constexpr auto floor_mod(const A& a, const B& b) {
  return detail::apply_operation<detail::FloorMod>(a, b);
}

/// `a * b + c`, rounded once.
template <class A, class B, detail::operands<A, B> C>
constexpr auto fma(const A& a, const B& b, const C& c) {
  return detail::apply_operation<detail::Fma>(a, b, c);
}

/// `e` with each floating `a * b + c`, `a * b - c` and their mirror images made an `fma`. The value
/// of a `let`, and data that is checked, such as a sampler's parameter, stay as they are.
template <expression E>
auto contracted(const E& e) {
  return detail::wrap_node(detail::Contraction<detail::node_t<E>>{}(detail::node_of(e)));
}

/// `minimum(maximum(x, low), high)`.
template <class E, class Low, detail::operands<E, Low> High>
constexpr auto clamp(const E& x, const Low& low, const High& high) {
  return detail::apply_bounds<detail::Clamp>(x, low, high);
}

/// `a` where `mask` is true or nonzero, else `b`. Both are evaluated.
template <class M, class A, detail::operands<M, A> B>
constexpr auto where(const M& mask, const A& a, const B& b) {
  using detail::operand_as, detail::shape_t;
  using T = detail::promoted_t<A, B>;
  if constexpr (!detail::shapes_broadcast<shape_t<M>, shape_t<A>, shape_t<B>> || !element<T>) {
    return detail::apply_operation<detail::Where>(mask, a, b);  // Gives the compile error.
  } else {
    using Lane = detail::computed_t<T>;
    return detail::combine_operands<T>(detail::Where{}, operand_as<bool>(mask, "where"),
                                       operand_as<Lane>(a, "where"), operand_as<Lane>(b, "where"));
  }
}

/// `x` as `T`. Integers wrap; a float truncates and saturates, and NaN gives 0; nonzero is true.
/// To a 16-bit float it rounds once, even if `x` has that type already.
template <element T, detail::lone_operand E>
constexpr auto cast(E&& x) {
  return detail::cast_operand<T>(static_cast<E&&>(x));
}

/// Does not compile: the elementwise function is `maximum`.
template <class A, detail::operands<A> B>
constexpr auto max(const A& a, const B& b) {
  static_assert(
      detail::never<A>,
      "weft: for the larger of two operands use maximum(a, b); to reduce, max(e, axis<0>)");
  return detail::stand_in(a, b);
}

/// Does not compile: the elementwise function is `minimum`.
template <class A, detail::operands<A> B>
constexpr auto min(const A& a, const B& b) {
  static_assert(
      detail::never<A>,
      "weft: for the smaller of two operands use minimum(a, b); to reduce, min(e, axis<0>)");
  return detail::stand_in(a, b);
}

// For operands of one type, these keep the functions of the same names in `std` from being chosen.

/// `minimum(maximum(x, low), high)`.
template <detail::operands E>
constexpr auto clamp(const E& x, const E& low, const E& high) {
  return detail::apply_operation<detail::Clamp>(x, low, high);
}

/// Does not compile: the elementwise function is `maximum`.
template <detail::operands E>
constexpr auto max(const E& a, const E& b) {
  return weft::max<E, E>(a, b);
}

/// Does not compile: the elementwise function is `minimum`.
template <detail::operands E>
constexpr auto min(const E& a, const E& b) {
  return weft::min<E, E>(a, b);
}

}  // namespace weft
