// The elementwise functions of statistics and of neural networks, under the rules of functions.hpp.
#pragma once

#include <weft/kernels/ops/special.hpp>
#include <weft/operators.hpp>

namespace weft {

/// The error function.
template <detail::lone_operand E>
constexpr auto erf(E&& x) {
  return detail::apply_operation<detail::Erf>(static_cast<E&&>(x));
}

/// `1 - erf(x)`, accurate where that is small.
template <detail::lone_operand E>
constexpr auto erfc(E&& x) {
  return detail::apply_operation<detail::Erfc>(static_cast<E&&>(x));
}

/// The logarithm of the magnitude of the gamma function; infinity at its poles.
template <detail::lone_operand E>
constexpr auto lgamma(E&& x) {
  return detail::apply_operation<detail::Lgamma>(static_cast<E&&>(x));
}

/// The derivative of `lgamma`; `-1 / x` at a zero, and NaN at the negative integers.
template <detail::lone_operand E>
constexpr auto digamma(E&& x) {
  return detail::apply_operation<detail::Digamma>(static_cast<E&&>(x));
}

/// `1 / (1 + exp(-x))`.
template <detail::lone_operand E>
constexpr auto sigmoid(E&& x) {
  return detail::apply_operation<detail::Sigmoid>(static_cast<E&&>(x));
}

/// `log(1 + exp(x))`.
template <detail::lone_operand E>
constexpr auto softplus(E&& x) {
  return detail::apply_operation<detail::Softplus>(static_cast<E&&>(x));
}

/// `maximum(x, 0)`.
template <detail::lone_operand E>
constexpr auto relu(E&& x) {
  return detail::apply_operation<detail::Relu>(static_cast<E&&>(x));
}

/// The Gaussian error linear unit, in its tanh form.
template <detail::lone_operand E>
constexpr auto gelu(E&& x) {
  return detail::apply_operation<detail::Gelu>(static_cast<E&&>(x));
}

/// The Gaussian error linear unit in its exact form, `x * (1 + erf(x / sqrt(2))) / 2`.
template <detail::lone_operand E>
constexpr auto gelu_erf(E&& x) {
  return detail::apply_operation<detail::GeluErf>(static_cast<E&&>(x));
}

/// `x * sigmoid(x)`.
template <detail::lone_operand E>
constexpr auto silu(E&& x) {
  return detail::apply_operation<detail::Silu>(static_cast<E&&>(x));
}

/// `log(exp(a) + exp(b))` without overflow on the way.
template <class A, detail::operands<A> B>
constexpr auto logaddexp(const A& a, const B& b) {
  return detail::apply_operation<detail::LogAddExp>(a, b);
}

/// `x * log(y)`, and 0 where `x` is 0 and `y` is not NaN.
template <class A, detail::operands<A> B>
constexpr auto xlogy(const A& x, const B& y) {
  return detail::apply_operation<detail::XLogY>(x, y);
}

}  // namespace weft
