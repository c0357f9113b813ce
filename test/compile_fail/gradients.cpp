// What has no derivative, and functions that give the wrong thing.
#include <tuple>

#include <weft/grad.hpp>

namespace weft::test {
namespace {

using Vector = Tensor<float, dyn>;

[[maybe_unused]] void no_derivative(const Vector& w) {
  const auto cube = [](auto v) { return v * v * v; };
#ifdef FAIL_USER_FUNCTION
  // error: elementwise_simd have no derivative
  // max-lines: 20
  (void)grad([&](const auto& x) { return sum(exp(elementwise_simd(cube, x)) * x); }, w);
#else
  const auto both = with_derivative(cube, [](auto v) { return 3 * v * v; });
  (void)grad([&](const auto& x) { return sum(exp(elementwise_simd(both, x)) * x); }, w);
#endif
}

[[maybe_unused]] void own_reduction(const Vector& w) {
#ifdef FAIL_REDUCE
  // error: reduce has no derivative
  (void)value_and_grad(
      [](const auto& x) {
        return reduce([](const auto& a, const auto& b) { return a + b; }, 0, x);
      },
      w);
#else
  (void)grad([](const auto& x) { return sum(x); }, w);
#endif
}

[[maybe_unused]] void concentration(const Vector& w, Generator& gen) {
#ifdef FAIL_GAMMA
  // error: gamma, beta and Dirichlet draws have no derivative
  (void)grad([&](const auto& x) { return sum(weft::gamma(gen, x, x.shape())); }, w);
#else
  (void)grad([&](const auto& x) { return sum(weft::gamma(gen, stop_gradient(x), x.shape())); }, w);
#endif
}

[[maybe_unused]] void not_one_number(const Vector& w) {
#ifdef FAIL_RANK
  // error: must give an expression of rank 0
  (void)grad([](const auto& x) { return x * x; }, w);
#else
  (void)vjp([](const auto& x) { return x * x; }, w, w);
#endif
}

[[maybe_unused]] void not_an_expression(const Vector& w) {
#ifdef FAIL_TUPLE
  // error: must give one expression
  (void)value_and_grad([](const auto& x) { return std::tuple{sum(x), x}; }, w);
#else
  (void)grad([](const auto& x) { return sum(x); }, w);
#endif
}

[[maybe_unused]] void derivative_of_integers(const Vector& w) {
  const auto slope = [](float /*v*/) { return 1.F; };
#ifdef FAIL_INTEGER_FUNCTION
  // error: must give a floating type
  const auto step = with_derivative([](float v) { return v > 0 ? 1 : 0; }, slope);
  (void)grad([&](const auto& x) { return sum(x * elementwise(step, x)); }, w);
#else
  const auto step = with_derivative([](float v) { return v > 0 ? 1.F : 0.F; }, slope);
  (void)grad([&](const auto& x) { return sum(x * elementwise(step, x)); }, w);
#endif
}

[[maybe_unused]] void evaluated_inside(const Vector& w) {
#ifdef FAIL_EVALUATED
  // error: would lose its gradient
  (void)grad([](const auto& x) { return sum(x / sum(x).item()); }, w);
#else
  (void)grad([](const auto& x) { return sum(x / sum(stop_gradient(x)).item()); }, w);
#endif
}

[[maybe_unused]] void nested(const Vector& w) {
  const auto scaled_by = [](const auto& x) { return [x](const auto& y) { return sum(x * y); }; };
#ifdef FAIL_NESTED
  // error: cannot be nested
  (void)grad([&](const auto& x) { return sum(std::get<0>(grad(scaled_by(x), w))); }, w);
#else
  (void)grad([&](const auto& x) { return sum(x * std::get<0>(grad(scaled_by(w), w))); }, w);
#endif
}

[[maybe_unused]] void cotangent_shape(const Tensor<float, 3>& w) {
#ifdef FAIL_COTANGENT
  // error: cannot broadcast the cotangent
  (void)vjp([](const auto& x) { return x * x; }, w(newaxis), w);
#else
  (void)vjp([](const auto& x) { return x * x; }, w, w);
#endif
}

}  // namespace
}  // namespace weft::test
