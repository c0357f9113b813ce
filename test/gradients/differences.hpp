// Compares a gradient with central differences of its function.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <tuple>
#include <vector>

#include <doctest/doctest.h>

#include <weft/grad.hpp>

namespace weft::test {

/// Seeded doubles between `low` and `high`. No two calls give the same.
template <class... Extents>
auto between(double low, double high, Extents... extents) {
  static std::uint64_t sequence = 0;
  Generator gen(1 + sizeof...(Extents), ++sequence);
  auto values = empty<double>(extents...);
  auto flat = view(values.data(), values.size());
  assign(flat, uniform<double>(gen, low, high, shape(values.size())));
  return values;
}

template <class... Extents>
auto signed_values(Extents... extents) {
  return between(-2, 2, extents...);
}

template <class... Extents>
auto positive_values(Extents... extents) {
  return between(0.3, 3, extents...);
}

template <expression E>
std::vector<double> elements_of(const E& e) {
  const auto values = eval(e);
  return {values.begin(), values.end()};
}

/// Checks the elements of a tensor, each to within `tolerance` of its expected value's magnitude.
template <expression E>
void check_values(const E& e, const std::vector<double>& expected, double tolerance = 1e-14) {
  const std::vector<double> got = elements_of(e);
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i != got.size(); ++i) {
    INFO("element ", i, " is ", got[i], ", not ", expected[i]);
    CHECK((got[i] == expected[i] ||
           std::abs(got[i] - expected[i]) <= tolerance * std::abs(expected[i])));
  }
}

/// Checks up to 40 elements of `gradient`, which is that of `loss()` by the elements at `operand`.
template <std::invocable Loss>
void check_slopes(const Loss& loss, double* operand, const std::vector<double>& gradient) {
  constexpr double step = 1e-6;
  for (std::size_t i = 0; i < gradient.size(); i += 1 + gradient.size() / 40) {
    const double centre = operand[i];
    operand[i] = centre + step;
    const double above = loss();
    operand[i] = centre - step;
    const double below = loss();
    operand[i] = centre;
    const double slope = (above - below) / (2 * step);
    INFO("element ", i, " is ", gradient[i], ", not ", slope);
    CHECK(std::abs(gradient[i] - slope) <= 1e-6 * (1 + std::abs(slope)) + 1e-9 * std::abs(above));
  }
}

/// Checks the `vjp` of `f` at tensors of `double`, with a cotangent that has no two equal elements.
template <class F, expression... Operand>
void check_vjp(const F& f, Operand... operands) {
  auto cotangent = eval(f(operands...));
  double next = 0;
  for (double& element : cotangent) element = std::sin(++next);
  const auto loss = [&] {
    const auto values = eval(f(operands...));
    double total = 0;
    for (index_t i = 0; i != values.size(); ++i) total += values.data()[i] * cotangent.data()[i];
    return total;
  };
  std::apply(
      [&](const auto&... gradient) {
        CHECK(((gradient.shape() == operands.shape()) && ...));
        (check_slopes(loss, operands.data(), elements_of(gradient)), ...);
      },
      vjp(f, cotangent, operands...));
}

/// The same for `value_and_grad`.
template <class F, expression... Operand>
void check_value_and_grad(const F& f, Operand... operands) {
  const auto loss = [&] { return f(operands...).item(); };
  std::apply(
      [&](const auto& value, const auto&... gradient) {
        CHECK(value.item() == doctest::Approx(loss()).epsilon(1e-12));
        CHECK(((gradient.shape() == operands.shape()) && ...));
        (check_slopes(loss, operands.data(), {gradient.begin(), gradient.end()}), ...);
      },
      value_and_grad(f, operands...));
}

}  // namespace weft::test

/// `check_vjp` of an expression in `x`, or in `x` and `y`.
#define CHECK_VJP(expression, operand)                             \
  do {                                                             \
    INFO(#expression);                                             \
    check_vjp([&](const auto& x) { return expression; }, operand); \
  } while (false)

#define CHECK_VJP2(expression, first, second)                                           \
  do {                                                                                  \
    INFO(#expression);                                                                  \
    check_vjp([&](const auto& x, const auto& y) { return expression; }, first, second); \
  } while (false)
