// Elementwise nests on arrays with gaps, which run on copies of them.
#include <concepts>
#include <cstdint>

#include "nest/support.hpp"

namespace weft::test {
namespace {

/// Less than a step, less than a block, and many blocks for each thread.
const Indices counts{2, 17, 700, 70'001};

template <element T>
Tensor<T, dyn, dyn> numbered_rows(index_t rows, index_t columns) {
  auto table = zeros<T>(rows, columns);
  for (index_t i = 0; i != rows * columns; ++i) table.data()[i] = static_cast<T>(i % 11);
  return table;
}

/// The elements of `table` that are not `expected(row, column)`.
template <element T, std::invocable<index_t, index_t> Expected>
index_t count_wrong(const Tensor<T, dyn, dyn>& table, const Expected& expected) {
  const index_t columns = table.shape()[1];
  index_t wrong = 0;
  for (index_t i = 0; i != table.size(); ++i) {
    wrong += table.data()[i] == static_cast<T>(expected(i / columns, i % columns)) ? 0 : 1;
  }
  return wrong;
}

TEST_CASE_TEMPLATE("members of tuples are read and written, and the others stay", T, std::uint8_t,
                   double) {
  for (const index_t n : counts) {
    for (const index_t width : {2, 3, 5}) {
      const auto x = numbered_rows<T>(n, width);
      auto y = numbered_rows<T>(n, width);
      const auto at = [&](index_t row, index_t column) { return (row * width + column) % 11; };
      const auto first = store(y(all, 0), x(all, 0) * x(all, 1));
      const auto second = store(y(all, 1), x(all, 0) + x(all, -1));
      CHECK(explain(first, second).route == Route::nest);
      fuse(Cpu{.threads = 3}, first, second);
      CHECK(count_wrong(y, [&](index_t i, index_t j) {
              if (j > 1) return at(i, j);
              return j == 0 ? at(i, 0) * at(i, 1) : at(i, 0) + at(i, width - 1);
            }) == 0);
    }
  }
}

TEST_CASE("a later store reads what an earlier one has written to a member") {
  for (const index_t n : counts) {
    auto x = numbered_rows<double>(n, 2);
    const auto first = store(x(all, 0), x(all, 0) * x(all, 1));
    const auto second = store(x(all, 1), x(all, 0) + x(all, 1));
    CHECK(explain(first, second).route == Route::nest);
    fuse(Cpu{.threads = 3}, first, second);
    CHECK(count_wrong(x, [](index_t i, index_t j) {
            return 2 * i % 11 * ((2 * i + 1) % 11) + j * ((2 * i + 1) % 11);
          }) == 0);
  }
}

TEST_CASE("reversed, stretched and dense operands mix") {
  for (const index_t n : counts) {
    const auto x = numbered_rows<double>(1, n);
    auto y = numbered_rows<double>(1, n);
    for (const auto step : {-1, 1}) {
      const auto other = step < 0 ? x(0)(range({}, {}, -1)) : x(0)(range(1, 2));
      CHECK(explain(store(y(0), x(0) * other)).route == Route::nest);
      assign(y(0), x(0) * other, Cpu{.threads = 3});
      CHECK(count_wrong(y, [&](index_t, index_t j) {
              return j % 11 * (step < 0 ? (n - 1 - j) % 11 : 1);
            }) == 0);
    }
  }
}

TEST_CASE("a member that is read from the row before is left to the planner") {
  for (const index_t n : counts) {
    auto x = numbered_rows<double>(n + 1, 2);
    auto later = x(range(1, n + 1), 0);
    const auto earlier = x(range(0, n), 0);
    CHECK(explain(store(later, later * earlier)).route == Route::planner);
    assign(later, later * earlier);
    CHECK(count_wrong(x, [](index_t i, index_t j) {
            return (2 * i + j) % 11 * (i == 0 || j == 1 ? 1 : (2 * i - 2) % 11);
          }) == 0);
  }
}

}  // namespace
}  // namespace weft::test
