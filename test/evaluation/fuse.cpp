// `fuse` gives what its assignments give in order, in one loop where it can.
#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

/// Runs the stores, and returns how many kernels that took.
template <class... Stores>
int run(const Stores&... stores) {
  const int kernels = explain(stores...).kernels;
  fuse(stores...);
  return kernels;
}

TEST_CASE("a store does nothing until it is fused") {
  auto a = zeros<int>(2);
  const auto statement = store(a, a + 1);
  CHECK(values(a) == Values{0, 0});
  fuse(statement, statement, statement);
  CHECK(values(a) == Values{3, 3});
}

TEST_CASE("a later store reads an earlier one at the same index, in one loop") {
  for (const index_t n : {3, 1000, 200'001}) {
    auto a = ones<int>(n);
    auto b = full<int>(10, n);
    auto c = zeros<int>(n);
    CHECK(run(store(a, a + b), store(b, a + b), store(c, a + b), store(a, c + 1)) == 1);
    CHECK(values(a) == repeated(33, n));
    CHECK(values(b) == repeated(21, n));
    CHECK(values(c) == repeated(32, n));
  }
}

TEST_CASE("a later store overwrites what an earlier one reads, at every length of the last step") {
  for (index_t n = 1; n != 600; ++n) {
    auto a = ones<int>(n);
    auto b = full<int>(10, n);
    const auto c = full<int>(100, n);
    CHECK(run(store(a, b + b), store(b, c + c)) == 1);
    CHECK(values(a) == repeated(20, n));
    CHECK(values(b) == repeated(200, n));
  }
}

TEST_CASE("stores that meet at different indices run one after the other") {
  const auto reversed = range({}, {}, -1);
  auto a = vector_of({1, 2, 3});
  auto b = zeros<int>(3);
  CHECK(run(store(a, a + 1), store(b, a(reversed) + 1)) == 2);
  CHECK(values(b) == Values{5, 4, 3});
  CHECK(run(store(b, a(reversed) + 1), store(a, 0)) == 2);
  CHECK(values(b) == Values{5, 4, 3});
  CHECK(run(store(b, a + 1), store(b(reversed), vector_of({6, 7, 8}) + 1)) == 2);
  CHECK(values(b) == Values{9, 8, 7});
}

TEST_CASE("a hoisted operand sees an earlier store") {
  auto a = zeros<int>(2, 3);
  auto b = ones<int>(2, 3);
  const auto row = vector_of({11, 12, 13});
  CHECK(run(store(a, b + row), store(b, b + a(1) % 10)) == 3);
  CHECK(values(b) == Values{3, 4, 5, 3, 4, 5});

  // One that does not depend on it leaves the two stores their one loop.
  CHECK(run(store(a, b + row), store(b, a + row % 10)) == 2);
  CHECK(values(b) == Values{15, 18, 21, 15, 18, 21});
}

TEST_CASE("stores of different shapes, types and kinds") {
  auto matrix = zeros<int>(2, 2);
  auto row = vector_of({1, 2});
  auto nothing = zeros<int>(0);
  auto halves = zeros<float>(2, 2);
  fuse(store(row, row + 1), store(nothing, 0), store(matrix, matrix + row),
       store(masked(matrix, matrix > 2), 9), store(halves, matrix * 0.5f));
  CHECK(values(matrix) == Values{2, 9, 2, 9});
  CHECK(values(halves) == Values{1, 4.5, 1, 4.5});
}

TEST_CASE("stores to the members of tuples leave what no store names") {
  for (const index_t n : {1, 5, 3000}) {
    const auto x = counting<int>(n);
    auto y = zeros<int>(n, 3);
    auto some = zeros<int>(n, 3);
    fuse(store(y(all, 2), x + 2), store(y(all, 0), x + 0), store(y(all, 1), x + 1));
    fuse(store(some(all, 0), x + 0), store(some(all, 1), x + 1));
    index_t wrong = 0;
    for (index_t i = 0; i != 3 * n; ++i) {
      wrong += y.data()[i] == i / 3 + i % 3 ? 0 : 1;
      wrong += some.data()[i] == (i % 3 == 2 ? 0 : y.data()[i]) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

}  // namespace
}  // namespace weft::test
