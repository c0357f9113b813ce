// The samplers that retry, as nodes: their purity, their extremes and their errors.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <ostream>
#include <span>
#include <string>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "sampling/errors.hpp"
#include "sampling/reference.hpp"

namespace weft::test {
namespace {

template <class Dense>
auto elements(const Dense& t) {
  return std::span(t.data(), static_cast<std::size_t>(t.size()));
}

template <class A, class B>
bool are_same(const A& a, const B& b) {
  return std::ranges::equal(elements(eval(a)), elements(eval(b)));
}

/// `sample(gen, parameter, shape)` gives the same values however they are read, and whether its
/// parameter is a scalar or not.
template <class Sample>
void check_pure(const Sample& sample, float low, float high) {
  const auto extents = shape(151, 403);
  const auto draws = [&](const auto& parameter) {
    Generator gen(21);
    return sample(gen, parameter, extents);
  };
  Generator gen(20);
  const auto is_high = eval(bernoulli(gen, 0.5, extents));
  const auto node = draws(eval(where(is_high, high, low)));
  const auto whole = eval(node, Cpu{.threads = 1});
  CHECK(are_same(eval(node, Cpu{.threads = 3}), whole));
  CHECK(are_same(transpose(node), transpose(whole)));
  for (const Range columns : {range(1, {}), range(7, 9), range({}, {}, -3)}) {
    CHECK(are_same(node(all, columns), whole(all, columns)));
  }
  const auto lows = eval(draws(low));
  const auto highs = eval(draws(high));
  CHECK(mismatches(whole,
                   [&](index_t i) { return (is_high.data()[i] ? highs : lows).data()[i]; }) == 0);
}

TEST_CASE("slices, threads and neighbours change no draw") {
  check_pure([](auto& gen, const auto& a, auto s) { return gamma(gen, a, s); }, 0.3F, 1);
  check_pure([](auto& gen, const auto& b, auto s) { return beta(gen, 1, b, s); }, 0.3F, 2);
  check_pure([](auto& gen, const auto& rate, auto s) { return poisson(gen, rate, s); }, 9, 16);
  check_pure([](auto& gen, const auto& p, auto s) { return binomial(gen, 99, p, s); }, 0.3F, 0.9F);
}

TEST_CASE("counts do not depend on their type, or on that of their parameters") {
  const auto same = [](const auto& sample) {
    Generator gen(3);
    return eval(sample(gen));
  };
  const auto s = shape(500);
  const auto counts = same([&](auto& gen) { return poisson(gen, 20, s); });
  CHECK(are_same(same([&](auto& gen) { return poisson<std::int8_t>(gen, 20.0F, s); }), counts));
  CHECK(are_same(same([&](auto& gen) { return poisson<float>(gen, 20.0, s); }), counts));
  CHECK(are_same(same([&](auto& gen) {
                   return cast<int>(binomial<bfloat16>(gen, full<int>(256, 1), float16(0.75F), s));
                 }),
                 same([&](auto& gen) { return binomial(gen, 256, 0.75, s); })));
}

TEST_CASE_TEMPLATE("extreme concentrations give draws inside the support", T, float, double) {
  using Limits = std::numeric_limits<T>;
  const auto a = tensor<T>(
      {Limits::denorm_min(), Limits::min(), T(1e-30), T(1e-3), 1, T(1e30), Limits::max()});
  Generator gen(4);
  std::feclearexcept(FE_ALL_EXCEPT);
  const auto draws = eval(gamma<T>(gen, a, shape(200, 7)), Cpu{.threads = 1});
  const auto logarithms = eval(detail::log_gamma_draws<T>(gen, a, shape(200, 7)));
  const auto shares = eval(beta<T>(gen, a, a(all, newaxis), shape(200, 7, 7)), Cpu{.threads = 1});
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
  CHECK(std::ranges::all_of(elements(draws), [](T x) { return std::isnormal(x) && x > 0; }));
  CHECK(std::ranges::all_of(elements(logarithms), [](T x) { return std::isfinite(x); }));
  CHECK(std::ranges::all_of(elements(shares), [](T x) { return x >= Limits::min() && x < 1; }));
  CHECK(draws(0, 2) == Limits::min());
  CHECK(draws(0, 6) == Limits::max());
  CHECK(shares(0, 6, 6) == T(0.5));

  // In the limit a beta draw is 1 with probability a / (a + b), and else 0.
  const auto ends = eval(beta<T>(gen, 1e-30, 3e-30, shape(40'000)));
  CHECK(std::abs(std::ranges::count(elements(ends), Limits::min()) - 30'000) < 400);
  CHECK(std::abs(std::ranges::count(elements(ends), std::nextafter(T(1), T(0))) - 10'000) < 400);
}

TEST_CASE_TEMPLATE("a 16-bit draw is the rounded one for float, inside the support", T, float16,
                   bfloat16) {
  const auto s = shape(3000);
  Generator gen(5);
  Generator twin = gen;
  const float least = std::max<float>(std::numeric_limits<T>::denorm_min(), 0x1p-126F);
  const float below_one = std::same_as<T, float16> ? 1 - 0x1p-11F : 1 - 0x1p-8F;
  const auto draws = eval(gamma<T>(gen, 0.02, s));
  const auto shares = eval(beta<T>(gen, 0.02, 0.1, s));
  const auto wide_draws = eval(gamma(twin, 0.02, s));
  const auto wide_shares = eval(beta(twin, 0.02, 0.1, s));
  CHECK(mismatches(draws, [&](index_t i) { return T(std::max(wide_draws(i), least)); }) == 0);
  CHECK(mismatches(shares, [&](index_t i) {
          return T(std::clamp(wide_shares(i), least, below_one));
        }) == 0);
}

TEST_CASE("a bad scalar is refused by its name, and takes no stream") {
  const auto s = shape(4);
  const auto gamma_of = [&](double a) { return refusal([&](auto& g) { (void)gamma(g, a, s); }); };
  CHECK(gamma_of(0) == "gamma: concentration = 0 must be positive and finite as a float32");
  CHECK(gamma_of(1e-60) == gamma_of(0));
  CHECK(gamma_of(nan).starts_with("gamma: concentration = NaN must"));
  CHECK(gamma_of(inf).starts_with("gamma: concentration = inf must"));
  CHECK(refusal([&](auto& g) { (void)beta<double>(g, -1, 1, s); }) ==
        "beta: a = -1 must be positive and finite as a float64");
  CHECK(refusal([&](auto& g) { (void)beta(g, 1, 0, s); }).starts_with("beta: b = 0 must"));

  const auto poisson_of = [&](double x) {
    return refusal([&](auto& g) { (void)poisson(g, x, s); });
  };
  CHECK(poisson_of(-1) == "poisson: rate = -1 must be in [0, 2000000000] for draws of int64");
  CHECK(poisson_of(nan).starts_with("poisson: rate = NaN must"));
  CHECK(poisson_of(2e9 + 1).starts_with("poisson: rate = 2000000001 must"));
  CHECK(refusal([&](auto& g) { (void)poisson<std::uint8_t>(g, 128, s); }) ==
        "poisson: rate = 128 must be in [0, 127] for draws of uint8");

  const auto binomial_of = [&](double n, double p) {
    return refusal([&](auto& g) { (void)binomial(g, n, p, s); });
  };
  CHECK(binomial_of(2.5, 0.5) ==
        "binomial: n = 2.5 must be a whole number in [0, 2000000000] for draws of int64");
  CHECK(binomial_of(-1, 0.5).starts_with("binomial: n = -1 must"));
  CHECK(binomial_of(inf, 0.5).starts_with("binomial: n = inf must"));
  CHECK(binomial_of(3, 1.5) == "binomial: p = 1.5 is above 1; it must be in [0, 1]");
  CHECK(binomial_of(3, nan) == "binomial: p is NaN; it must be in [0, 1]");
  CHECK(refusal([&](auto& g) {
          (void)binomial<float>(g, 16'777'217, 0.5, s);
        }).ends_with("[0, 16777216] for draws of float32"));
  CHECK(refusal<ShapeError>([&](auto& g) {
          (void)binomial(g, 3, ones<float>(5), s);
        }).find("binomial") != std::string::npos);
}

TEST_CASE("bad data is refused by its name and its place") {
  Generator gen(6);
  const auto x = spoiled(0.5F, -2.0F);
  CHECK(failure(gamma(gen, x, x.shape())).starts_with("gamma: concentration = -2 at (200, 1001) "));
  CHECK(failure(beta(gen, 1, x, x.shape())).starts_with("beta: b = -2 at (200, 1001) "));
  CHECK(failure(poisson(gen, x, x.shape())).starts_with("poisson: rate = -2 at (200, 1001) "));
  CHECK(failure(binomial(gen, 9, x, x.shape())).starts_with("binomial: p = -2 at (200, 1001) "));
  CHECK(failure(binomial<std::int8_t>(gen, spoiled(127, 128), 0.5, x.shape())) ==
        "binomial: n = 128 at (200, 1001) must be a whole number in [0, 127] for draws of int8");
}

TEST_CASE("unchecked bad data ends, and leaves its neighbours their draws") {
  const auto odd = tensor<float>({0.5F, nan, inf, -inf, -1, 0, 1e30F, 40});
  const auto good = tensor<float>({0.5F, 1, 1, 1, 1, 1, 1, 40});
  const auto check_ends = [&](const auto& sample) {
    const auto first_and_last = [&](const auto& x) {
      Generator gen(7);
      return eval(
          eval(sample(gen, x, shape(50, 8)), Cpu{.check_data = false})(all, range(0, 8, 7)));
    };
    CHECK(are_same(first_and_last(odd), first_and_last(good)));
  };
  check_ends([](auto& gen, const auto& x, auto s) { return beta(gen, x, x, s); });
  check_ends([](auto& gen, const auto& x, auto s) { return poisson(gen, x, s); });
  check_ends([](auto& gen, const auto& x, auto s) { return binomial(gen, x * 4, x / 100, s); });
}

}  // namespace
}  // namespace weft::test
