// Statements that are cut at the seams of a join.
#include <atomic>
#include <limits>
#include <vector>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("a sum of doubles across a seam does not overflow on the way") {
  constexpr double most = std::numeric_limits<double>::max();
  const auto up = vector_of({most, most});
  const auto down = vector_of({-most, -most / 2});
  CHECK(sum(concat(up, down)).item() == most / 2);
  CHECK(values(sum(concat(up, up))) == Values{infinity});
  // A sum that stays in range stores none of its terms.
  const auto many = ones<double>(1000);
  CHECK(explain(sum(concat(many, many))).scratch_bytes < 100);
}

TEST_CASE("a sum of doubles across many seams keeps its small terms") {
  std::vector pieces(1025, vector_of({0x1p-53}));
  pieces.front() = vector_of({1.0});
  CHECK(std::abs(sum(concat(pieces)).item() - (1 + 0x1p-43)) <= 16 * 0x1p-52);
}

TEST_CASE("regions do not repeat a function that is broadcast below a lazy slice") {
  std::atomic<int> calls = 0;
  const auto column = elementwise([&calls](int v) { return ++calls, v; }, counting<int>(3, 1));
  const auto x = counting<int>(3, 2);
  const auto tree = (column + x)(range(1, 3)) + roll(x(range(0, 2)), 1, axis<1>);
  CHECK(values(tree) == Values{4, 4, 9, 9});
  CHECK(calls == 2);
}

TEST_CASE("what goes first is not computed again when a dynamic 1 turns out to be broadcast") {
  std::atomic<int> calls = 0;
  const auto counted = [&calls](int v) { return ++calls, v; };
  const auto x = counting<int>(2, 2);
  const auto column = elementwise(counted, counting<int>(2, 1));
  CHECK(values(roll(x, 1, axis<1>) + column + max(elementwise(counted, x))) == Values{4, 3, 7, 6});
  CHECK(calls == 2 + 4);
}

TEST_CASE("subtrees of one type share an array only if they agree in all their data") {
  const auto x = vector_of({1, 2, 4});
  const auto gaps = [&](const auto& a, const auto& b) { return values(cummax(a) - cummax(b)); };
  CHECK(gaps(x + 2, x + 1) == Values{1, 1, 1});
  CHECK(gaps(x(all), flip(x)) == Values{-3, -2, 0});
  CHECK(gaps(roll(x, 1, axis<0>), roll(x, 2, axis<0>)) == Values{2, 0, 0});
  CHECK(gaps(sort(x, descending), sort(x)) == Values{3, 2, 0});
  const auto plus = [&](int n) { return elementwise([n](int v) { return v + n; }, x); };
  CHECK(gaps(plus(3), plus(1)) == Values{2, 2, 2});
  Generator generator(1);
  const auto draw = [&] { return randint(generator, 0, 1 << 30, x.shape()); };
  CHECK(gaps(draw(), draw()) != Values{0, 0, 0});
}

TEST_CASE("a store does not evaluate a let that is only in an operand without elements") {
  auto x = vector_of({1, 2});
  auto y = zeros<int>(2);
  const auto other = vector_of({5, 6});
  let(x * 2, [&](const auto& v) { fuse(store(x, concat(v(range(0, 0)), other)), store(y, v)); });
  CHECK(values(y) == Values{10, 12});
}

}  // namespace
}  // namespace weft::test
