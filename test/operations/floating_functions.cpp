// The floating functions as expressions, against the C library in extended precision.
#include <cmath>
#include <numbers>

#include <doctest/doctest.h>

#include "table.hpp"

namespace weft::test {
namespace {

/// A function of one operand, in both precisions.
template <class Operation>
void check_function(const char* name, Operation operation, int ulps, OnFloats reference) {
  check_unary(name, Floats{}, operation, {.floats = reference, .ulps = ulps});
}

/// The sign is worked out here, because glibc's `powl` on x86 gives inf for -inf to the power
/// -2^63.
Real real_power(Real base, Real power) {
  if (!std::signbit(base) || power != std::trunc(power)) return std::pow(base, power);
  const bool is_odd = std::isfinite(power) && std::fmod(power, 2) != 0;
  return (is_odd ? -1 : 1) * std::pow(-base, power);
}

/// `x * gate`, for a gate that goes to 0 faster than `x` goes to -inf.
Real gated(Real x, Real gate) { return gate == 0 ? -0.0L : x * gate; }

/// By the recurrence, up to where a few terms of the asymptotic series are enough.
Real series_digamma(Real x) {
  Real steps = 0;
  while (x < 200) steps += 1 / x++;
  const Real z = 1 / (x * x);
  return std::log(x) - 1 / (2 * x) - z * (1 / 12.0L - z * (1 / 120.0L - z / 252)) - steps;
}

Real tanh_gelu(Real x) {
  if (std::isinf(x)) return x > 0 ? x : -0.0L;
  const Real inner = std::sqrt(2 / std::numbers::pi_v<Real>) * (x + 0.044715L * x * x * x);
  return x / (1 + std::exp(-2 * inner));
}

Real log_of_sum(Real a, Real b) {
  if (a == b) return a + std::numbers::ln2_v<Real>;
  return greater(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

TEST_CASE("exponentials and logarithms") {
  check_function(
      "rsqrt", [](const auto& x) { return rsqrt(x); }, 2, [](Real x) { return 1 / std::sqrt(x); });
  check_function(
      "exp", [](const auto& x) { return exp(x); }, 2, [](Real x) { return std::exp(x); });
  check_function(
      "exp2", [](const auto& x) { return exp2(x); }, 2, [](Real x) { return std::exp2(x); });
  check_function(
      "expm1", [](const auto& x) { return expm1(x); }, 2, [](Real x) { return std::expm1(x); });
  check_function(
      "log", [](const auto& x) { return log(x); }, 2, [](Real x) { return std::log(x); });
  check_function(
      "log2", [](const auto& x) { return log2(x); }, 2, [](Real x) { return std::log2(x); });
  check_function(
      "log10", [](const auto& x) { return log10(x); }, 2, [](Real x) { return std::log10(x); });
  check_function(
      "log1p", [](const auto& x) { return log1p(x); }, 2, [](Real x) { return std::log1p(x); });
}

TEST_CASE("circular and hyperbolic functions") {
  check_function(
      "sin", [](const auto& x) { return sin(x); }, 2, [](Real x) { return std::sin(x); });
  check_function(
      "cos", [](const auto& x) { return cos(x); }, 2, [](Real x) { return std::cos(x); });
  check_function(
      "tan", [](const auto& x) { return tan(x); }, 4, [](Real x) { return std::tan(x); });
  check_function(
      "asin", [](const auto& x) { return asin(x); }, 2, [](Real x) { return std::asin(x); });
  check_function(
      "acos", [](const auto& x) { return acos(x); }, 2, [](Real x) { return std::acos(x); });
  check_function(
      "atan", [](const auto& x) { return atan(x); }, 2, [](Real x) { return std::atan(x); });
  check_function(
      "sinh", [](const auto& x) { return sinh(x); }, 4, [](Real x) { return std::sinh(x); });
  check_function(
      "cosh", [](const auto& x) { return cosh(x); }, 4, [](Real x) { return std::cosh(x); });
  check_function(
      "tanh", [](const auto& x) { return tanh(x); }, 4, [](Real x) { return std::tanh(x); });
}

TEST_CASE("activations") {
  check_function(
      "erf", [](const auto& x) { return erf(x); }, 2, [](Real x) { return std::erf(x); });
  check_function(
      "sigmoid", [](const auto& x) { return sigmoid(x); }, 4,
      [](Real x) { return 1 / (1 + std::exp(-x)); });
  check_function(
      "softplus", [](const auto& x) { return softplus(x); }, 4,
      [](Real x) { return log_of_sum(x, 0); });
  check_unary("gelu", Floats{}, [](const auto& x) { return gelu(x); },
              {.floats = [](Real x) { return tanh_gelu(x); }, .ulps = 4, .or_absolute = true});
}

TEST_CASE("inverse hyperbolic functions and the cube root") {
  check_function(
      "asinh", [](const auto& x) { return asinh(x); }, 2, [](Real x) { return std::asinh(x); });
  check_function(
      "acosh", [](const auto& x) { return acosh(x); }, 4, [](Real x) { return std::acosh(x); });
  check_function(
      "atanh", [](const auto& x) { return atanh(x); }, 2, [](Real x) { return std::atanh(x); });
  check_function(
      "cbrt", [](const auto& x) { return cbrt(x); }, 1, [](Real x) { return std::cbrt(x); });
}

// weft_ulp has the negative arguments of the last two, where their errors are not relative.
TEST_CASE("special functions") {
  check_function(
      "erfc", [](const auto& x) { return erfc(x); }, 4, [](Real x) { return std::erfc(x); });
  check_function(
      "silu", [](const auto& x) { return silu(x); }, 4,
      [](Real x) { return gated(x, 1 / (1 + std::exp(-x))); });
  check_function(
      "gelu_erf", [](const auto& x) { return gelu_erf(x); }, 6,
      [](Real x) { return gated(x, std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2); });
  check_function(
      "lgamma", [](const auto& x) { return lgamma(abs(x)); }, 4,
      [](Real x) { return std::lgamma(std::abs(x)); });
  check_function(
      "digamma", [](const auto& x) { return digamma(maximum(abs(x), 2)); }, 4,
      [](Real x) { return series_digamma(std::max(std::abs(x), Real{2})); });
}

TEST_CASE("floating functions of two operands") {
  check_binary<float>("pow", Floats{}, [](const auto&... x) { return pow(x...); },
                      {.floats = [](Real a, Real b) { return real_power(a, b); }, .ulps = 4});
  check_binary<float>("atan2", Floats{}, [](const auto&... x) { return atan2(x...); },
                      {.floats = [](Real a, Real b) { return std::atan2(a, b); }, .ulps = 4});
  check_binary<I16>("hypot", Types<float, double, I32>{},
                    [](const auto&... x) { return hypot(x...); },
                    {.floats = [](Real a, Real b) { return std::hypot(a, b); }, .ulps = 2});
  check_binary<double>("copysign", Types<float, double, I8, I64, bool>{},
                       [](const auto&... x) { return copysign(x...); },
                       {.floats = [](auto a, auto b) { return std::copysign(a, b); }});
  check_binary<float>(
      "logaddexp", Floats{}, [](const auto&... x) { return logaddexp(x...); },
      {.floats = [](Real a, Real b) { return log_of_sum(a, b); }, .ulps = 4, .or_absolute = true});
  check_binary<float>(
      "xlogy", Floats{}, [](const auto&... x) { return xlogy(x...); },
      {.floats = [](Real x, Real y) { return x == 0 && !std::isnan(y) ? 0 : x * std::log(y); },
       .ulps = 4});
}

}  // namespace
}  // namespace weft::test
