// Sums of cheap formulas. Whole numbers make every order exact.
#include <doctest/doctest.h>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

template <element T>
Tensor<T, dyn, dyn> signed_numbers(index_t rows, index_t columns, index_t seed) {
  auto result = empty<T>(rows, columns);
  for (index_t i = 0; i != result.size(); ++i) {
    result.data()[i] = static_cast<T>((i * seed + i / 7) % 11 - 5);
  }
  return result;
}

/// The sum of one row of `(x - column) * row + 1`.
template <element T>
double plain_sum(const View<T, dyn, dyn>& x, const Tensor<T, dyn, dyn>& column,
                 const Tensor<T, dyn, dyn>& row, index_t i) {
  double total = 0;
  for (index_t j = 0; j != x.shape()[1]; ++j) {
    total += static_cast<double>((x(i, j) - column(i, 0)) * row(0, j) + 1);
  }
  return total;
}

template <element T>
void check_sums(index_t rows, index_t columns) {
  CAPTURE(rows);
  CAPTURE(columns);
  auto wider = signed_numbers<T>(rows, columns + 3, 3);
  const auto x = wider(all, range(1, -2));
  const auto column = signed_numbers<T>(rows, 1, 5);
  const auto row = signed_numbers<T>(1, columns, 7);
  const auto terms = (x - column) * row + 1;
  const auto sums = eval(sum(terms, axis<1>), Cpu{.threads = 3});
  const auto means = eval(mean(terms, axis<1>));

  double everything = 0;
  index_t wrong = 0;
  for (index_t i = 0; i != rows; ++i) {
    const double expected = plain_sum(x, column, row, i);
    everything += expected;
    if (sums(i) != static_cast<T>(expected) ||
        means(i) != static_cast<T>(expected / static_cast<double>(columns))) {
      ++wrong;
    }
  }
  CHECK(wrong == 0);
  CHECK(sum(terms).item() == static_cast<T>(everything));
}

TEST_CASE_TEMPLATE("a sum of a formula takes each element once, whatever the row's length", T,
                   float, double) {
  for (const index_t rows : {1, 7, 8, 9, 203}) {
    for (const index_t columns :
         {7, 8, 16, 17, 31, 32, 33, 64, 100, 271, 272, 543, 544, 545, 1025, 5000}) {
      check_sums<T>(rows, columns);
    }
  }
}

}  // namespace
}  // namespace weft::test
