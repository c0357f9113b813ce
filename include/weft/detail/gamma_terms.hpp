// The formulas that the gamma family shares, on reusable expressions of `double`. A Dirichlet is
// gamma distributions divided by their sum, and a beta is a Dirichlet of two categories.
#pragma once

#include <weft/detail/folds.hpp>
#include <weft/kernels/ops/gamma_terms.hpp>
#include <weft/special_functions.hpp>

namespace weft::detail {

/// A scalar or an expression as a reusable expression of `double`.
template <value X>
auto widened(const X& x) {
  return reusable(as_type<double>(wrap_node(node_of(x))));
}

/// `log(x!) - (x log(x) - x)`.
template <expression X>
auto factorial_rest(const X& x) {
  return apply_operation<FactorialRest>(x);
}

/// `lgamma(x) - (x log(x) - x)`.
template <expression X>
auto gamma_rest(const X& x) {
  return factorial_rest(x) - log(x);
}

/// `factor * (log(x) - digamma(x))`, which is the derivative of `gamma_rest` times `-factor`.
template <expression X, expression F>
auto shortfall_times(const X& x, const F& factor) {
  return factor / x - factor * apply_operation<FactorialRestSlope>(x);
}

/// How far `gamma_rest(to)` lies above the tangent at `from`.
template <expression From, expression To>
auto above_tangent(const From& from, const To& to) {
  return (gamma_rest(to) - gamma_rest(from)) + shortfall_times(from, to - from);
}

/// The log-density of a gamma distribution at `x`, less `log(rate)`.
template <expression A, expression Rate, expression X>
auto gamma_log_density(const A& concentration, const Rate& rate, const X& x) {
  return apply_operation<GammaExponent>(concentration, rate, x) - factorial_rest(concentration);
}

/// The entropy of a gamma distribution of rate 1.
template <expression A>
auto gamma_entropy(const A& concentration) {
  return factorial_rest(concentration) + shortfall_times(concentration, concentration - 1);
}

/// The divergence of one gamma distribution from another, whose concentrations are `p` and `q`.
/// `rate_ratio` is the second's rate over the first's.
template <expression P, expression Q, expression Ratio>
auto gamma_divergence(const P& p, const Q& q, const Ratio& rate_ratio) {
  return above_tangent(p, q) + apply_operation<Deviance>(q, rate_ratio, p);
}

/// What the sum of `count` concentrations adds to a Dirichlet's sum of `gamma_log_density`.
template <expression Total>
auto log_density_of_total(const Total& total, double count) {
  return factorial_rest(total) + (count - 1) * log(total);
}

/// What it takes from the sum of `gamma_entropy`.
template <expression Total>
auto entropy_of_total(const Total& total, double count) {
  return log_density_of_total(total, count) + shortfall_times(total, total - count);
}

}  // namespace weft::detail
