// What the approximated functions must give exactly. weft_ulp checks how close the rest is.
#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <numbers>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "support.hpp"
#include "support/digest.hpp"

namespace weft::ulp {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double pi = std::numbers::pi;

template <std::floating_point T>
void check_binary(std::string_view name, double x, double y, double expected) {
  check_identical<T>(subject<T>(name), {{T(x)}, {T(y)}}, {T(expected)});
}

template <std::floating_point T>
void check_unary(std::string_view name, double x, double expected) {
  check_binary<T>(name, x, 0, expected);
}

TEST_CASE_TEMPLATE("math: zeros, infinities and NaN", T, float, double) {
  struct Row {
    std::string_view name;
    double of_zero, of_minus_zero, of_inf, of_minus_inf;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"rsqrt", inf, -inf, 0, nan},
           {"exp", 1, 1, inf, 0},
           {"exp2", 1, 1, inf, 0},
           {"expm1", 0, -0.0, inf, -1},
           {"log", -inf, -inf, inf, nan},
           {"log2", -inf, -inf, inf, nan},
           {"log10", -inf, -inf, inf, nan},
           {"log1p", 0, -0.0, inf, nan},
           {"sin", 0, -0.0, nan, nan},
           {"cos", 1, 1, nan, nan},
           {"tan", 0, -0.0, nan, nan},
           {"asin", 0, -0.0, nan, nan},
           {"acos", pi / 2, pi / 2, nan, nan},
           {"atan", 0, -0.0, pi / 2, -pi / 2},
           {"sinh", 0, -0.0, inf, -inf},
           {"cosh", 1, 1, inf, inf},
           {"tanh", 0, -0.0, 1, -1},
           {"erf", 0, -0.0, 1, -1},
           {"sigmoid", 0.5, 0.5, 1, 0},
           {"gelu", 0, -0.0, inf, -0.0},
           {"gelu_erf", 0, -0.0, inf, -0.0},
           {"silu", 0, -0.0, inf, -0.0},
           {"cbrt", 0, -0.0, inf, -inf},
           {"asinh", 0, -0.0, inf, -inf},
           {"acosh", nan, nan, inf, nan},
           {"atanh", 0, -0.0, nan, nan},
           {"erfc", 1, 1, 0, 2},
           {"lgamma", inf, inf, inf, inf},
           {"digamma", -inf, inf, inf, nan},
       }) {
    check_unary<T>(row.name, 0, row.of_zero);
    check_unary<T>(row.name, -0.0, row.of_minus_zero);
    check_unary<T>(row.name, inf, row.of_inf);
    check_unary<T>(row.name, -inf, row.of_minus_inf);
    check_unary<T>(row.name, nan, nan);
  }
  check_unary<T>("softplus", inf, inf);
  check_unary<T>("softplus", -inf, 0);
  check_unary<T>("softplus", nan, nan);
}

TEST_CASE_TEMPLATE("math: the ends of a domain", T, float, double) {
  for (const char* name : {"log", "log2", "log10", "acos", "acosh", "lgamma"})
    check_unary<T>(name, 1, 0);
  check_unary<T>("log1p", -1, -inf);
  check_unary<T>("log1p", -1.5, nan);
  check_unary<T>("acos", -1, pi);
  check_unary<T>("asin", -1, -pi / 2);
  check_unary<T>("asin", 1.5, nan);
  check_unary<T>("atanh", -1, -inf);
  check_unary<T>("atanh", 1e30, nan);
  check_unary<T>("acosh", -1e15, nan);
  check_unary<T>("lgamma", 2, 0);
  for (const double pole : {-1.0, -2.0, -32.0, -33.0, -1e30}) {
    check_unary<T>("lgamma", pole, inf);
    check_unary<T>("digamma", pole, nan);
  }
}

TEST_CASE_TEMPLATE("math: a subnormal passes through a function of slope 1", T, float, double) {
  const double tiny = -3 * double{std::numeric_limits<T>::denorm_min()};
  for (const char* name :
       {"expm1", "log1p", "sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "atanh"}) {
    check_unary<T>(name, tiny, tiny);
  }
}

TEST_CASE_TEMPLATE("math: whole powers and their logarithms are exact", T, float, double) {
  using Limits = std::numeric_limits<T>;
  for (int n = Limits::min_exponent - Limits::digits; n < Limits::max_exponent; ++n) {
    check_unary<T>("exp2", n, std::ldexp(1.0, n));
    check_unary<T>("log2", std::ldexp(1.0, n), n);
    check_binary<T>("pow", 2, n, std::ldexp(1.0, n));
  }
  for (int base = 3; base < 100; ++base) {
    double power = 1;
    for (int n = 0; power < std::ldexp(1.0, Limits::digits); ++n, power *= base) {
      check_binary<T>("pow", -base, n, n % 2 == 0 ? power : -power);
      if (base == 10) check_unary<T>("log10", power, n);
    }
  }
}

TEST_CASE_TEMPLATE("math: the root of a cube is exact", T, float, double) {
  for (int root = -255; root <= 255; ++root) check_unary<T>("cbrt", root * root * root, root);
  check_unary<T>("cbrt", 0x1p-147, 0x1p-49);
}

// Random samples seldom come this near to a pole, or to the roots beside it.
TEST_CASE_TEMPLATE("math: lgamma keeps its bound beside its poles", T, float, double) {
  Arguments<T> arguments;
  for (int pole = 1; pole != 40; ++pole) {
    for (int step = 4; step != 4 * std::numeric_limits<T>::digits - 24; ++step) {
      for (const int side : {-1, 1}) arguments.add(T(side * std::exp2(-step / 4.0) - pole), 0);
    }
  }
  const std::vector<T> results = subject<T>("lgamma")(arguments);
  for (std::size_t i = 0; i != results.size(); ++i) {
    const long double exact = std::lgamma(static_cast<long double>(arguments.x[i]));
    const long double unit =
        std::ldexp(std::numeric_limits<T>::epsilon(), std::ilogb(std::max(2.0L, std::abs(exact))));
    REQUIRE(std::abs(results[i] - exact) <= 4 * unit);
  }
}

TEST_CASE("math: lgamma is finite for as long as it can be") {
  const float result = subject<float>("lgamma")({{0x1.8950p121F}, {0}})[0];
  CHECK(result == doctest::Approx(std::lgamma(0x1.8950p121)).epsilon(1e-6));
}

TEST_CASE_TEMPLATE("math: pow, atan2 and hypot have the special cases of C", T, float, double) {
  for (const double edge : {0.0, -0.0, inf, -inf, nan}) {
    for (const double other : {0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, inf, -inf}) {
      for (const auto& [x, y] : {std::pair(edge, other), std::pair(other, edge)}) {
        check_binary<T>("pow", x, y, std::pow(x, y));
        check_binary<T>("atan2", x, y, std::atan2(x, y));
        check_binary<T>("hypot", x, y, std::hypot(x, y));
      }
    }
  }
  check_binary<T>("pow", -2, 0.5, nan);
  check_binary<T>("pow", -2, 1e30, inf);
}

TEST_CASE_TEMPLATE("math: logaddexp and xlogy at their edges", T, float, double) {
  check_binary<T>("logaddexp", -inf, -inf, -inf);
  check_binary<T>("logaddexp", inf, inf, inf);
  check_binary<T>("logaddexp", inf, -inf, inf);
  check_binary<T>("logaddexp", -inf, 3, 3);
  check_binary<T>("logaddexp", nan, inf, nan);
  for (const double y : {0.0, 0.5, -1.0, inf}) check_binary<T>("xlogy", 0, y, 0);
  check_binary<T>("xlogy", 0, nan, nan);
  check_binary<T>("xlogy", 2, 0, -inf);
}

// A scalar takes a rare path only for itself, while in a pack one lane sends all the others there.
TEST_CASE_TEMPLATE("math: a lane's bits depend on neither its neighbours nor the width", T, float,
                   double) {
  Arguments<T> arguments = sample_arguments<T>(10'000);
  for (int i = 1; i < 1000; ++i) arguments.add(T(i) / 300, T(i % 7) / 3);
  for (const Subject<T>& function : subjects<T>()) {
    check_identical(function, arguments, subject<T, 1>(function.name)(arguments));
  }
}

/// Adds the results of a function on any bits, and on moderate values of three sizes.
template <std::floating_point T>
void add_results(test::Digest& digest, std::string_view name, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto next = [&](int kind) {
    const auto bits = static_cast<detail::signed_t<sizeof(T)>>(engine());
    return kind == 0 ? std::bit_cast<T>(bits)
                     : std::ldexp(T(bits), 4 * kind - 8 * int{sizeof(T)} - 3);
  };
  Arguments<T> arguments;
  for (int i = 0; i != 8192; ++i) {
    const T x = next(i / 512 % 4);
    arguments.add(x, next(i / 2048));
  }
  for (const T result : subject<T>(name)(arguments)) digest.add(result);
}

// The digests are those of AVX2. A change to a function's approximation changes its digest.
TEST_CASE("math: the bits are the same on every target with FMA" *
          doctest::skip(!detail::has_fma)) {
  const std::map<std::string_view, std::string> expected{
      {"rsqrt", "9ae368a1f64749f3"},    {"exp", "ca33f493a4f95f3c"},
      {"exp2", "6bda33020745b97"},      {"expm1", "5a15cff604aa57ee"},
      {"log", "85ddb95a9a86aeb9"},      {"log2", "ccbd75718aef4823"},
      {"log10", "1b706faf7d748941"},    {"log1p", "a33067bae40da37d"},
      {"sin", "1bd635954243580a"},      {"cos", "23620fbdaf0105b2"},
      {"tan", "334f4ae255a2cfc5"},      {"asin", "c836caa584534841"},
      {"acos", "62c59ed6de44b40f"},     {"atan", "68e4d916c1e23bc5"},
      {"sinh", "a9aaabd3d49e52dd"},     {"cosh", "f710eaeab0f0e110"},
      {"tanh", "e287d4c4bf666fd1"},     {"erf", "979c7f8c1083f30e"},
      {"sigmoid", "ade7dc8a5cb27b07"},  {"softplus", "45b7188caee04566"},
      {"gelu", "71547f975c274972"},     {"atan2", "7508bfce47bff578"},
      {"hypot", "22a9a98f6f985416"},    {"logaddexp", "8f409cbf8013efda"},
      {"xlogy", "5ef9577def5593a9"},    {"pow", "e3e1ba32aaa93f62"},
      {"cbrt", "c24165e63cd78e0c"},     {"asinh", "dc3d68bca1a5aecc"},
      {"acosh", "11e07cc3cb77c2e"},     {"atanh", "caf8a5b1936f1794"},
      {"erfc", "a1c2750111713fda"},     {"lgamma", "2e3a0a5e3c5f1ca2"},
      {"digamma", "d78b217ff566bbd7"},  {"silu", "bf5d6e4363434251"},
      {"gelu_erf", "d65ca8481ee9b3d5"},
  };
  for (const Subject<float>& function : subjects<float>()) {
    test::Digest digest;
    add_results<float>(digest, function.name, 1);
    add_results<double>(digest, function.name, 2);
    CHECK_MESSAGE(digest.text() == expected.at(function.name), std::string(function.name));
  }
}

}  // namespace
}  // namespace weft::ulp
