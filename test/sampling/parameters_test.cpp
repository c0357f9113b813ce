// The parameters of samplers: their broadcasting, their extremes and their errors.
#include <algorithm>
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

TEST_CASE("p broadcasts to the shape, and each element is drawn on its own") {
  Generator gen(2);
  const PlainStream plain(2);
  const auto p = tensor<float>({0, 0.5, 1});
  const auto hits = eval(bernoulli(gen, p, shape(1000, 3)));
  CHECK(mismatches(hits, [&](index_t i) { return plain.bernoulli(i, p(i % 3)); }) == 0);
  const auto sums = eval(sum(hits, axis<0>));
  CHECK(sums(0) == 0);
  CHECK(std::abs(sums(1) - 500) <= 96);
  CHECK(sums(2) == 1000);

  const PlainStream second(2, 0, 1);
  CHECK(mismatches(eval(bernoulli(gen, p, shape(100'001, 3)), Cpu{.threads = 3}),
                   [&](index_t i) { return second.bernoulli(i, p(i % 3)); }) == 0);
}

TEST_CASE("p may be lazy, or of any type") {
  Generator gen(3);
  const PlainStream plain(3);
  CHECK(mismatches(eval(bernoulli(gen, arange<float>(1024) / 1024)),
                   [&](index_t i) { return plain.bernoulli(i, i / 1024.0L); }) == 0);
  const auto certain = tensor<bool>({true, false, true});
  CHECK(mismatches(eval(bernoulli(gen, certain)), [&](index_t i) { return certain(i); }) == 0);
  CHECK(mismatches(eval(bernoulli(gen, 1, shape(999))), [](index_t) { return true; }) == 0);
  CHECK(mismatches(eval(bernoulli(gen, false, shape(999))), [](index_t) { return false; }) == 0);
}

TEST_CASE("a tiny float p is not rounded up to the spacing of a float uniform") {
  Generator gen(4);
  const auto draws = shape(60'000'000);
  Generator same = gen;
  CHECK(!any_of(bernoulli(gen, tensor<float>({1e-12F}), draws)).item());
  CHECK(min(uniform(same, draws)).item() == 0);
}

TEST_CASE("the parameters of the other samplers broadcast too") {
  const auto extents = shape(40, 130);
  const auto row = eval(arange<float>(130));
  auto column = empty<float>(40, 1);
  for (index_t i = 0; i != 40; ++i) column(i, 0) = std::ldexp(256.0F, static_cast<int>(i % 5));
  const auto low = [&](index_t i) { return row(i % 130); };
  const auto high = [&](index_t i) { return column(i / 130, 0); };

  Generator gen(5);
  CHECK(mismatches(eval(uniform(gen, row, column, extents)), [&](index_t i) {
          return low(i) + rounded_product(high(i) - low(i), PlainStream(5).uniform_float(i));
        }) == 0);
  CHECK(mismatches(eval(randint(gen, cast<int>(row), cast<int>(column), extents)), [&](index_t i) {
          const auto offset = PlainStream(5, 0, 1).integer(i, static_cast<U128>(high(i) - low(i)));
          return i % 130 + static_cast<index_t>(offset);
        }) == 0);
  Generator same = gen;
  const auto z = eval(normal(same, extents));
  CHECK(mismatches(eval(normal(gen, row, column, extents)),
                   [&](index_t i) { return low(i) + high(i) * z.data()[i]; }) == 0);
  CHECK(mismatches(eval(normal(gen, 3, 0, extents)), [](index_t) { return 3.0F; }) == 0);
}

TEST_CASE_TEMPLATE("uniform never gives high, for tiny and huge ranges", T, float, double) {
  using Limits = std::numeric_limits<T>;
  constexpr index_t n = 40'000;
  Generator gen(6);
  // Each range has an even number of values, so half of the draws are below its middle.
  const auto check_range = [&](T low, T middle, T high) {
    const auto t = eval(uniform<T>(gen, low, high, shape(n)));
    const std::span values(t.data(), n);
    CHECK(std::ranges::all_of(values, [=](T x) { return low <= x && x < high; }));
    CHECK(std::abs(std::ranges::count_if(values, [=](T x) { return x < middle; }) - n / 2) < 500);
  };
  check_range(1, 1 + Limits::epsilon(), 1 + 2 * Limits::epsilon());
  check_range(0, 2 * Limits::denorm_min(), 4 * Limits::denorm_min());
  check_range(-Limits::max(), 0, Limits::max());
  check_range(0, Limits::max() / 2, Limits::max());
  CHECK(mismatches(eval(uniform<T>(gen, 1, 1 + Limits::epsilon(), shape(n))),
                   [](index_t) { return T{1}; }) == 0);
}

TEST_CASE("a bad scalar is refused when the node is built") {
  const auto s = shape(4);
  const auto chance = [&](auto p) {
    return refusal([&](Generator& g) { (void)bernoulli(g, p, s); });
  };
  CHECK(chance(1.0000001F) == "bernoulli: p = 1.0000001 is above 1; it must be in [0, 1]");
  CHECK(chance(-1e-300) == "bernoulli: p = -1e-300 is negative; it must be in [0, 1]");
  CHECK(chance(nan) == "bernoulli: p is NaN; it must be in [0, 1]");
  CHECK(chance(2) == "bernoulli: p = 2 is above 1; it must be in [0, 1]");

  const auto spread = [&](auto x) {
    return refusal([&](Generator& g) { (void)normal(g, 0, x, s); });
  };
  CHECK(spread(-0.5) == "normal: stddev = -0.5 is negative; it must be at least 0");
  CHECK(spread(nan) == "normal: stddev is NaN; it must be at least 0");

  const auto interval = [&](const auto& low, const auto& high) {
    return refusal([&](Generator& g) { (void)uniform(g, low, high, s); });
  };
  CHECK(interval(2, 1) == "uniform: low = 2 and high = 1 leave no values; low must be below high");
  CHECK(interval(1, 1 + 1e-12).starts_with("uniform: low = 1 and high = 1 leave no values"));
  CHECK(interval(0, inf) == "uniform: low = 0 and high = inf must be finite");
  CHECK(interval(nan, 1) == "uniform: low = NaN and high = 1 must be finite");
  CHECK(interval(zeros<float>(4), inf) == "uniform: high = inf must be finite");
  CHECK(interval(-inf, zeros<float>(4)) == "uniform: low = -inf must be finite");

  const auto bytes = [&](auto low, auto high) {
    return refusal([&](Generator& g) { (void)randint<std::uint8_t>(g, low, high, s); });
  };
  CHECK(bytes(3, 3) == "randint: low = 3 and high = 3 leave no values; low must be below high");
  CHECK(bytes(-1, 3) == "randint: low = -1 is out of range; for uint8 it must be in [0, 255]");
  CHECK(bytes(0, 257) == "randint: high = 257 is out of range; for uint8 it must be in [1, 256]");
  CHECK(bytes(0, 2.5) == "randint: high = 2.5 is not an integer in the range of uint8");
  CHECK(bytes(0, ~U128{0}).ends_with("is not an integer in the range of uint8"));
}

TEST_CASE("a parameter that does not broadcast to the shape is refused") {
  const auto five = ones<int>(5);
  const auto names = [](const char* operation, const auto& build) {
    const std::string message = refusal<ShapeError>(build);
    return message.find(operation) != std::string::npos && message.find("(5)") != std::string::npos;
  };
  CHECK(names("bernoulli", [&](Generator& g) { (void)bernoulli(g, five, shape(1)); }));
  CHECK(names("uniform", [&](Generator& g) { (void)uniform(g, 0, five, shape(4)); }));
  CHECK(names("normal", [&](Generator& g) { (void)normal(g, five, 1, shape(5, 4)); }));
  CHECK(names("randint", [&](Generator& g) { (void)randint(g, five, 9, shape(4)); }));
}

TEST_CASE("bad data is found when the node is evaluated, and named with its place") {
  Generator gen(7);
  const auto s = shape(300, 1003);
  CHECK(failure(bernoulli(gen, spoiled(0.5F, 1.5F))) ==
        "bernoulli: p = 1.5 at (200, 1001) is above 1; it must be in [0, 1]");
  CHECK(failure(bernoulli(gen, spoiled(0.5F, -inf))) ==
        "bernoulli: p = -inf at (200, 1001) is negative; it must be in [0, 1]");
  CHECK(failure(bernoulli(gen, spoiled(0.5F, nan))) ==
        "bernoulli: p at (200, 1001) is NaN; it must be in [0, 1]");
  CHECK(failure(normal(gen, 0, spoiled(1.0F, -2.0F), s)) ==
        "normal: stddev = -2 at (200, 1001) is negative; it must be at least 0");

  auto lows = zeros<float>(1003);
  lows(1001) = 0.25;
  CHECK(failure(uniform(gen, lows, spoiled(1.0F, 0.25F), s)) ==
        "uniform: low = 0.25 and high = 0.25 at (200, 1001) leave no values; low must be below "
        "high");
  CHECK(failure(uniform(gen, lows, spoiled(1.0F, inf), s)) ==
        "uniform: low = 0.25 and high = inf at (200, 1001) must be finite");

  const auto bytes = [&](int low, int high) {
    return failure(randint<std::int8_t>(gen, spoiled(-128, low), spoiled(128, high), s));
  };
  CHECK(bytes(0, 1) == "no error");
  CHECK(bytes(7, 7) ==
        "randint: low = 7 and high = 7 at (200, 1001) leave no values; low must be below high");
  CHECK(bytes(-129, 0) ==
        "randint: low = -129 at (200, 1001) is out of range; for int8 it must be in [-128, 127]");
  CHECK(bytes(0, 129) ==
        "randint: high = 129 at (200, 1001) is out of range; for int8 it must be in [-127, 128]");
}

TEST_CASE("data is checked as it is at each evaluation, unless the executor says not to") {
  Generator gen(8);
  auto p = full<float>(1, 3, 50);
  const auto node = bernoulli(gen, p);
  CHECK(failure(node) == "no error");
  p(0, 0) = nan;
  p(0, 1) = -1;
  p(0, 2) = 2;
  CHECK_THROWS_AS(static_cast<void>(eval(node)), ValueError);
  CHECK(mismatches(eval(node, Cpu{.check_data = false}), [](index_t i) { return i > 1; }) == 0);
}

}  // namespace
}  // namespace weft::test
