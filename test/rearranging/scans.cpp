// Scans, against plain loops.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

template <class T>
using Cube = Tensor<T, dyn, dyn, dyn>;

/// The running value along the middle axis, kept in `Running`.
template <class Running, class T, class Combine>
Cube<T> scanned_plainly(Cube<T> x, const Combine& combine) {
  const auto [outer, length, inner] = x.shape();
  for (index_t line = 0; line != outer * inner; ++line) {
    T* const at = x.data() + line / inner * length * inner + line % inner;
    Running running = at[0];
    for (index_t i = 1; i != length; ++i) {
      running = combine(running, Running{at[i * inner]});
      at[i * inner] = static_cast<T>(running);
    }
  }
  return x;
}

/// Lines along rows and side by side: single, in bands with a rest, and past a thread's share.
constexpr std::array<std::array<index_t, 3>, 7> scan_shapes{
    {{1, 1, 1}, {1, 1003, 1}, {7, 3, 1}, {1030, 259, 1}, {3, 6, 3}, {2, 11, 37}, {1, 66, 4500}}};

TEST_CASE("running sums have the bits of a plain loop in double, at any thread count") {
  Generator gen(1);
  for (const auto& [outer, length, inner] : scan_shapes) {
    const Cube<float> x = normal(gen, shape(outer, length, inner));
    const auto expected = scanned_plainly<double>(x, std::plus{});
    const Cube<double> wide = x / 3.0;
    const auto expected_wide = scanned_plainly<double>(wide, std::plus{});
    for (const int threads : {1, 3}) {
      CHECK(all_of(eval(cumsum(x, axis<1>), Cpu{threads}) == expected).item());
      CHECK(all_of(eval(cumsum(x * 2, axis<1>) / 2, Cpu{threads}) == expected).item());
      CHECK(all_of(eval(cumsum(wide, axis<1>), Cpu{threads}) == expected_wide).item());
    }
  }
}

TEST_CASE("running extremes of narrow integers") {
  Generator gen(2);
  for (const auto& [outer, length, inner] : scan_shapes) {
    const Cube<std::int8_t> x = randint<std::int8_t>(gen, -128, 127, shape(outer, length, inner));
    const auto expected = scanned_plainly<std::int8_t>(x, std::ranges::max);
    CHECK(all_of(eval(cummax(x, axis<1>)) == expected).item());
  }
}

TEST_CASE("a result that outgrows the caches is right") {
  const auto x = ones<float>(2048, 8192);
  const auto count = arange<float>(1, 8193);
  CHECK(all_of(eval(cumsum(x)) == count).item());
  CHECK(all_of(eval(cumsum(x, axis<0>)) == count(range(0, 2048), newaxis)).item());
}

TEST_CASE("a float running sum does not stall") {
  auto x = ones<float>(5);
  x(0) = 0x1p24F;
  CHECK(cumsum(x)(-1).item() == 0x1p24F + 4);
}

TEST_CASE("the types and the edges of scans") {
  const auto bytes = vector_of<std::uint8_t>({200, 200, 2});
  static_assert(holds<decltype(cumsum(bytes)), std::uint64_t> &&
                holds<decltype(cummin(bytes)), std::uint8_t> &&
                holds<decltype(cumsum(bytes > 2)), std::int64_t> &&
                holds<decltype(cummax(bytes > 2)), bool> &&
                holds<decltype(cumsum(cast<float16>(bytes))), float16>);
  CHECK(values(cumprod(bytes)) == Values{200, 40000, 80000});
  CHECK(values(cummin(bytes > 2)) == Values{1, 1, 0});
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr float inf = std::numeric_limits<float>::infinity();
  CHECK(values(cummax(vector_of({-inf, 1.0F, nan, 5.0F}))) ==
        Values{-infinity, 1, not_a_number, not_a_number});
  CHECK(values(cumsum(vector_of({-0.0F, -0.0F}))) == Values{-0.0, -0.0});
  CHECK(values(logcumsumexp(vector_of({-inf, -inf, 1000.0F, 1000.0F, inf}))) ==
        Values{-infinity, -infinity, 1000, static_cast<float>(1000 + std::log(2.0)), infinity});
  CHECK(eval(cumsum(empty<float>(3, 0))).shape() == shape(3, 0));
}

TEST_CASE("diff") {
  CHECK(values(diff(vector_of({1, 4, 9}))) == Values{3, 5});
  CHECK(values(diff(vector_of({true, true, false}))) == Values{0, 1});
  CHECK(values(diff(counting<int>(2, 2), axis<0>)) == Values{2, 2});
  CHECK(diff(counting<int>(0)).size() == 0);
}

TEST_CASE("an index computes only its own line of a scan, or its own piece of a join") {
  const auto x = counting<int>(40, 60);
  int calls = 0;
  const auto seen = elementwise([&calls](int value) { return ++calls, value; }, x);
  CHECK(values(cummax(seen)(-2)) == values(x(-2)));
  CHECK(calls == 60);
  CHECK(values(concat(seen, x)(-1) + concat(seen, x)(1)) == values(x(-1) + x(1)));
  CHECK(calls == 120);
}

TEST_CASE("joins feed a scan block by block") {
  constexpr index_t paths = 4000;
  constexpr index_t steps = 100;
  Generator gen(4);
  const auto z = normal(gen, shape(paths, steps));
  const auto terms = pad(concat(z, -z), {{0, 0}, {1, 0}});
  const auto highest = max(cumsum(terms), axis<-1>);
  CHECK(explain(highest).scratch_bytes < paths * steps);
  CHECK(all_of(eval(highest) == max(eval(cumsum(eval(terms))), axis<-1>)).item());
}

TEST_CASE("a path-dependent payoff stores no paths, along either axis") {
  constexpr index_t paths = 9000;
  constexpr index_t steps = 250;
  Generator gen(3);
  const auto by_rows = exp(cumsum(0.01 * normal(gen, shape(paths, steps))));
  const auto payoff = [](const auto& p) { return where(max(p, axis<-1>) < 1.2, p(all, -1), 0); };
  CHECK(explain(mean(payoff(by_rows))).scratch_bytes < paths * steps / 4);
  CHECK(all_of(eval(payoff(by_rows)) == eval(payoff(eval(by_rows)))).item());
  const auto by_columns = cumsum(normal(gen, shape(steps, paths)), axis<0>);
  CHECK(explain(max(by_columns, axis<0>)).scratch_bytes < paths * steps / 4);
  CHECK(all_of(eval(max(by_columns, axis<0>)) == max(eval(by_columns), axis<0>)).item());
}

}  // namespace
}  // namespace weft::test
