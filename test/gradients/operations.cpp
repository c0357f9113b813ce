// The derivative of each elementwise operation.
#include "gradients/differences.hpp"

namespace weft::test {

TEST_CASE("functions of any number") {
  const auto v = signed_values(67);
  CHECK_VJP(-x + +square(x) - abs(x) * relu(x) + sign(x), v);
  CHECK_VJP(floor(x) + ceil(x) + trunc(x) + round(x) + cast<double>(x > 0) + cast<int>(x), v);
  CHECK_VJP(exp(x) + exp2(x) + expm1(x) + cbrt(x) + reciprocal(x), v);
  CHECK_VJP(sin(x) + cos(x) + tan(x / 2) + atan(x) + asin(x / 3) + 2 * acos(x / 3), v);
  CHECK_VJP(sinh(x) + cosh(x) + tanh(x) + asinh(x) + atanh(x / 3), v);
  CHECK_VJP(erf(x) + 2 * erfc(x) + sigmoid(x) + softplus(x), v);
  CHECK_VJP(gelu(x) + gelu_erf(x) + silu(x), v);
  CHECK_VJP(pow(x, 3) + pow(x, index_t{0}) + pow(2, x), v);
}

TEST_CASE("functions of positive numbers") {
  const auto v = positive_values(67);
  CHECK_VJP(sqrt(x) + rsqrt(x) + log(x) + log2(x) + log10(x) + log1p(x) + acosh(1 + x), v);
  CHECK_VJP(lgamma(x) + digamma(x) + digamma(x * 30) + digamma(x / 4 - 3), v);
}

TEST_CASE("functions of several operands") {
  const auto a = signed_values(67);
  const auto b = signed_values(67);
  const auto p = positive_values(67);
  CHECK_VJP2(x * y + x / y - fma(x, y, x) + copysign(x, y) + nextafter(x, y), a, b);
  CHECK_VJP2(x % y + floor_mod(x, y) + floor_div(x, y), a, b);
  CHECK_VJP2(minimum(x, y) + 2 * maximum(x, y) + clamp(x * y, x, y) + where(x > 0, x, y), a, b);
  CHECK_VJP2(atan2(x, y) + hypot(x, y) + logaddexp(x, y), a, b);
  CHECK_VJP2(pow(y, x) + xlogy(x, y) + contracted(x * y + x), a, p);
}

TEST_CASE("a user's function with its derivatives") {
  const double scale = 3;
  const auto cube = with_derivative([scale](auto v) { return scale * v * v * v; },
                                    [scale](auto v) { return 3 * scale * v * v; });
  const auto wave = with_derivative([](double a, double b) { return a * std::sin(b); },
                                    [](double /*a*/, double b) { return std::sin(b); },
                                    [](double a, double b) { return a * std::cos(b); });
  CHECK_VJP(elementwise_simd(cube, x), signed_values(67));
  CHECK_VJP2(elementwise(wave, x, y), signed_values(5, 1), signed_values(67));
}

}  // namespace weft::test
