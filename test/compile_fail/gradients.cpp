#include <weft/grad.hpp>

using weft::dyn;
using Vector = weft::Tensor<float, dyn>;

void no_derivative(const Vector& w) {
  const auto cube = [](auto v) { return v * v * v; };
#ifdef FAIL_USER_FUNCTION
  // error: elementwise_simd have no derivative
  // max-lines: 20
  (void)weft::grad([&](auto x) { return sum(exp(elementwise_simd(cube, x)) * x); }, w);
#else
  const auto both = weft::with_derivative(cube, [](auto v) { return 3 * v * v; });
  (void)weft::grad([&](auto x) { return sum(exp(elementwise_simd(both, x)) * x); }, w);
#endif
}

void own_reduction(const Vector& w) {
#ifdef FAIL_REDUCE
  // error: reduce has no derivative
  (void)weft::value_and_grad(
      [](auto x) { return reduce([](auto a, auto b) { return a + b; }, 0, x); }, w);
#else
  (void)weft::grad([](auto x) { return sum(x); }, w);
#endif
}

void concentration(const Vector& w, weft::Generator& gen) {
#ifdef FAIL_GAMMA
  // error: gamma, beta and Dirichlet draws have no derivative
  (void)weft::grad([&](auto x) { return sum(weft::gamma(gen, x, x.shape())); }, w);
#else
  (void)weft::grad([&](auto x) { return sum(weft::gamma(gen, stop_gradient(x), x.shape())); }, w);
#endif
}

void not_one_number(const Vector& w) {
#ifdef FAIL_RANK
  // error: must give an expression of rank 0
  (void)weft::grad([](auto x) { return x * x; }, w);
#else
  (void)weft::vjp([](auto x) { return x * x; }, w, w);
#endif
}

void evaluated_inside(const Vector& w) {
#ifdef FAIL_EVALUATED
  // error: would lose its gradient
  (void)weft::grad([](auto x) { return sum(x / sum(x).item()); }, w);
#else
  (void)weft::grad([](auto x) { return sum(x / sum(stop_gradient(x)).item()); }, w);
#endif
}

void nested(const Vector& w) {
  const auto scaled_by = [](auto x) { return [x](auto y) { return sum(x * y); }; };
#ifdef FAIL_NESTED
  // error: cannot be nested
  (void)weft::grad([&](auto x) { return sum(std::get<0>(grad(scaled_by(x), w))); }, w);
#else
  (void)weft::grad([&](auto x) { return sum(x * std::get<0>(grad(scaled_by(w), w))); }, w);
#endif
}

void cotangent_shape(const weft::Tensor<float, 3>& w) {
#ifdef FAIL_COTANGENT
  // error: cannot broadcast the cotangent
  (void)weft::vjp([](auto x) { return x * x; }, w(weft::newaxis), w);
#else
  (void)weft::vjp([](auto x) { return x * x; }, w, w);
#endif
}
