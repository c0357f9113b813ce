#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <mpfr.h>

#include "reference.hpp"

namespace weft::ulp {
namespace {

/// As IEEE 754 has it: MPFR's own gives +inf for -0.
int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_sqrt(result, x, rounding);
  return mpfr_ui_div(result, 1, result, rounding);
}

int sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_neg(result, x, rounding);
  mpfr_exp(result, result, rounding);
  mpfr_add_ui(result, result, 1, rounding);
  return mpfr_ui_div(result, 1, result, rounding);
}

int logaddexp(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
  Real excess;
  if (mpfr_equal_p(x, y) == 0) mpfr_sub(excess.get(), x, y, rounding);
  mpfr_setsign(excess.get(), excess.get(), 1, rounding);
  mpfr_exp(excess.get(), excess.get(), rounding);
  mpfr_log1p(excess.get(), excess.get(), rounding);
  mpfr_max(result, x, y, rounding);
  return mpfr_add(result, result, excess.get(), rounding);
}

int softplus(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return logaddexp(result, x, Real(0).get(), rounding);
}

/// x sigmoid(2 u) is x (1 + tanh(u)) / 2 without the cancellation.
int gelu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_inf_p(x) != 0 && mpfr_signbit(x) != 0) return mpfr_set_d(result, -0.0, rounding);
  Real factor;
  mpfr_const_pi(factor.get(), rounding);
  mpfr_ui_div(factor.get(), 8, factor.get(), rounding);
  mpfr_sqrt(factor.get(), factor.get(), rounding);
  mpfr_pow_ui(result, x, 3, rounding);
  mpfr_mul_ui(result, result, 44'715, rounding);
  mpfr_div_ui(result, result, 1'000'000, rounding);
  mpfr_add(result, result, x, rounding);
  mpfr_mul(result, result, factor.get(), rounding);
  sigmoid(result, result, rounding);
  return mpfr_mul(result, result, x, rounding);
}

int xlogy(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
  if (mpfr_zero_p(x) != 0 && mpfr_nan_p(y) == 0) return mpfr_set_d(result, 0.0, rounding);
  mpfr_log(result, y, rounding);
  return mpfr_mul(result, result, x, rounding);
}

int silu(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_inf_p(x) != 0 && mpfr_signbit(x) != 0) return mpfr_set_d(result, -0.0, rounding);
  sigmoid(result, x, rounding);
  return mpfr_mul(result, result, x, rounding);
}

int gelu_erf(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_inf_p(x) != 0 && mpfr_signbit(x) != 0) return mpfr_set_d(result, -0.0, rounding);
  mpfr_sqrt_ui(result, 2, rounding);
  mpfr_div(result, x, result, rounding);
  mpfr_neg(result, result, rounding);
  mpfr_erfc(result, result, rounding);
  mpfr_mul(result, result, x, rounding);
  return mpfr_div_ui(result, result, 2, rounding);
}

int lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

double one(double /*x*/) { return 1; }

double lgamma_terms(double x) { return x < 0 ? 2 : 0; }

double digamma_terms(double x) { return x < 0 ? std::max(2.0, std::log(-x)) : 0; }

constexpr auto table = std::to_array<Reference>({
    {.name = "rsqrt", .bound = 2, .unary = rsqrt},
    {.name = "exp", .bound = 2, .unary = mpfr_exp},
    {.name = "exp2", .bound = 2, .unary = mpfr_exp2},
    {.name = "expm1", .bound = 2, .unary = mpfr_expm1},
    {.name = "log", .bound = 2, .unary = mpfr_log},
    {.name = "log2", .bound = 2, .unary = mpfr_log2},
    {.name = "log10", .bound = 2, .unary = mpfr_log10},
    {.name = "log1p", .bound = 2, .unary = mpfr_log1p},
    {.name = "sin", .bound = 2, .unary = mpfr_sin},
    {.name = "cos", .bound = 2, .unary = mpfr_cos},
    {.name = "tan", .bound = 4, .unary = mpfr_tan},
    {.name = "asin", .bound = 2, .unary = mpfr_asin},
    {.name = "acos", .bound = 2, .unary = mpfr_acos},
    {.name = "atan", .bound = 2, .unary = mpfr_atan},
    {.name = "sinh", .bound = 4, .unary = mpfr_sinh},
    {.name = "cosh", .bound = 4, .unary = mpfr_cosh},
    {.name = "tanh", .bound = 4, .unary = mpfr_tanh},
    {.name = "erf", .bound = 2, .unary = mpfr_erf},
    {.name = "sigmoid", .bound = 4, .unary = sigmoid},
    {.name = "softplus", .bound = 4, .unary = softplus},
    {.name = "gelu", .bound = 4, .unary = gelu, .least_size = one},
    {.name = "atan2", .bound = 4, .binary = mpfr_atan2},
    {.name = "hypot", .bound = 2, .binary = mpfr_hypot},
    {.name = "logaddexp", .bound = 4, .binary = logaddexp, .least_size = one},
    {.name = "xlogy", .bound = 4, .binary = xlogy},
    {.name = "pow", .bound = 4, .binary = mpfr_pow},
    {.name = "cbrt", .bound = 1, .unary = mpfr_cbrt},
    {.name = "asinh", .bound = 2, .unary = mpfr_asinh},
    {.name = "acosh", .bound = 4, .unary = mpfr_acosh},
    {.name = "atanh", .bound = 2, .unary = mpfr_atanh},
    {.name = "erfc", .bound = 4, .unary = mpfr_erfc},
    {.name = "lgamma", .bound = 4, .unary = lgamma, .least_size = lgamma_terms},
    {.name = "digamma", .bound = 8, .unary = mpfr_digamma, .least_size = digamma_terms},
    {.name = "silu", .bound = 4, .unary = silu},
    {.name = "gelu_erf", .bound = 6, .unary = gelu_erf},
});

}  // namespace

std::span<const Reference> references() { return table; }

}  // namespace weft::ulp
