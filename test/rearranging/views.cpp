// Rearrangements with no seam, against what NumPy gives.
#include <tuple>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("flip, squeeze, expand_dims and moveaxis are views that can be written") {
  auto t = counting<int>(2, 3);
  CHECK(values(flip(t)) == Values{5, 4, 3, 2, 1, 0});
  CHECK(values(flip(t + 1, axis<1>)) == Values{3, 2, 1, 6, 5, 4});
  CHECK(&flip(t, axis<0>)(0, 1) == &t(1, 1));
  CHECK(&squeeze(t(range(1, 2)), axis<0>)(2) == &t(1, 2));
  CHECK(expand_dims(t, axis<-1>).shape() == shape(2, 3, 1));
  CHECK(moveaxis<0, -1>(empty<int>(2, 3, 4)).shape() == shape(3, 4, 2));
  CHECK(moveaxis<2, 0>(empty<int>(2, 3, 4)).shape() == shape(4, 2, 3));
  CHECK(&matrix_transpose(t)(2, 1) == &t(1, 2));
  static_assert(has_extents<decltype(flip(zeros<int>(dim<2>, 3))), 2, dyn>);
  static_assert(has_extents<decltype(squeeze(zeros<int>(1, dim<3>, dim<1>), axes<0, 2>)), 3>);
  CHECK_THROWS_WITH_AS(squeeze(t, axis<1>),
                       "squeeze: the extent of axis 1 of shape (2, 3) is not 1", ShapeError);
  t = flip(t, axis<1>);
  CHECK(values(t) == Values{2, 1, 0, 5, 4, 3});
}

TEST_CASE("diagonals and triangles") {
  auto t = counting<int>(3, 4);
  CHECK(values(diagonal(t)) == Values{0, 5, 10});
  CHECK(values(diagonal(t, 2)) == Values{2, 7});
  CHECK(values(diagonal(t * 2, -1)) == Values{8, 18});
  CHECK(diagonal(t, 9).size() == 0);
  CHECK(diagonal(t, std::numeric_limits<index_t>::min()).size() == 0);
  CHECK(values(diagonal(counting<int>(2, 2, 3))) == Values{0, 9, 1, 10, 2, 11});
  CHECK(values(tril(t, -1)) == Values{0, 0, 0, 0, 4, 0, 0, 0, 8, 9, 0, 0});
  CHECK(values(triu(t, 1)) == Values{0, 1, 2, 3, 0, 0, 6, 7, 0, 0, 0, 11});
  CHECK(values(eye<float>(2, 3, 1)) == Values{0, 1, 0, 0, 0, 1});
  static_assert(has_extents<decltype(eye<bool>(dim<3>)), 3, 3>);
  diagonal(t) = -1;
  CHECK(values(t(1)) == Values{4, -1, 6, 7});
}

TEST_CASE("reshape is a view wherever NumPy's is") {
  auto t = counting<int>(3, 8);
  const auto halves = reshape(t(all, range(2, 6)), 3, 2, 2);
  CHECK(halves.strides() == std::array<index_t, 3>{8, 2, 1});
  CHECK(&halves(2, 1, 1) == &t(2, 5));
  CHECK(reshape(t(all, range({}, {}, 2)), -1).strides()[0] == 2);
  CHECK(reshape(flip(t), 4, 6).strides() == std::array<index_t, 2>{-6, -1});
  CHECK(reshape(transpose(t), 2, 4, 3).strides() == std::array<index_t, 3>{4, 1, 8});
  CHECK(reshape(broadcast_to(t(0, range(0, 1)), shape(4, 3)), 12).strides()[0] == 0);
  CHECK_THROWS_AS(reshape(t(all, range(0, 4)), 2, 6), ShapeError);
}

TEST_CASE("reshape of a lazy expression is lazy, and goes straight to its destination") {
  auto t = counting<int>(2, 3);
  const auto lazy = reshape(transpose(t) * 2, -1);
  t(0, 0) = 9;
  CHECK(values(lazy) == Values{18, 6, 2, 8, 4, 10});
  CHECK(explain(lazy).scratch_bytes == 0);
  assign(reshape(t, 6), lazy);
  CHECK(values(t) == Values{18, 6, 2, 8, 4, 10});
  CHECK_THROWS_AS(reshape(t + 1, 4), ShapeError);
}

TEST_CASE("reshape of arithmetic fuses with what reads it, where the strides allow") {
  const auto t = counting<int>(2, 4);
  const auto heads = [&t](const Tensor<int, dyn>& bias, index_t rows) {
    return reshape(t + bias, rows, -1, 2) * 2;
  };
  CHECK(values(heads(counting<int>(4), 2)) == Values{0, 4, 8, 12, 8, 12, 16, 20});
  CHECK(explain(heads(counting<int>(4), 2)).scratch_bytes == 0);
  CHECK(values(heads(counting<int>(4), 1)) == Values{0, 4, 8, 12, 8, 12, 16, 20});
  CHECK(explain(heads(counting<int>(4), 1)).scratch_bytes == 32);
  CHECK(values(reshape(arange<int>(6), 3, 2)(all, 1) + 1) == Values{2, 4, 6});
}

TEST_CASE("large repeats are read where they lie") {
  const auto t = counting<int>(3, 20'000);
  const auto columns = arange<int>(20'000);
  const auto rows = arange<int>(6)(all, newaxis);
  const auto twice = repeat(t, 2, axis<0>) - columns;
  CHECK(explain(twice).scratch_bytes == 0);
  CHECK(all_of(eval(twice) == eval(rows / 2 * 20'000)).item());
  const auto again = tile(t, 2, axis<0>) - columns;
  CHECK(explain(again).scratch_bytes == 0);
  CHECK(all_of(eval(again) == eval(rows % 3 * 20'000)).item());
}

TEST_CASE("repeat and tile") {
  const auto t = counting<int>(2, 2);
  CHECK(values(repeat(t, 2, axis<1>)) == Values{0, 0, 1, 1, 2, 2, 3, 3});
  CHECK(values(tile(t, 2, axis<1>) + 1) == Values{1, 2, 1, 2, 3, 4, 3, 4});
  CHECK(tile(t, 0, axis<0>).shape() == shape(0, 2));
  static_assert(has_extents<decltype(repeat(zeros<int>(dim<2>), dim<3>, axis<0>)), 6>);
  CHECK_THROWS_WITH_AS(repeat(t, -1, axis<0>), "repeat: the count -1 is negative", ValueError);
  CHECK_THROWS_AS(tile(t, index_t{1} << 62U, axis<0>), ShapeError);
}

TEST_CASE("windows") {
  const auto t = counting<int>(2, 5);
  CHECK(values(windows(t, 2, 3, axis<1>)) == Values{0, 1, 3, 4, 5, 6, 8, 9});
  CHECK(values(windows(t(all, range(0, 2)) + 1, 2, 1, axis<0>)) == Values{1, 6, 2, 7});
  const auto squares = windows(windows(t, dim<2>, 1, axis<0>), dim<3>, 2, axis<1>);
  static_assert(has_extents<decltype(squares), dyn, dyn, 2, 3>);
  CHECK(values(squares) == Values{0, 1, 2, 5, 6, 7, 2, 3, 4, 7, 8, 9});
  CHECK(explain(squares).scratch_bytes == 0);
  CHECK_THROWS_WITH_AS(windows(t, 6, 1, axis<1>),
                       "windows: the size 6 does not fit axis 1 of shape (2, 5)", ValueError);
  CHECK_THROWS_WITH_AS(windows(t, 2, 0, axis<1>), "windows: the step is 0, below 1", ValueError);

  const auto series = counting<int>(70'001);
  const auto sums = eval(sum(windows(series, 5, 1), axis<-1>));
  CHECK(all_of(sums == 5 * series(range(2, -2))).item());
}

TEST_CASE("meshgrid, broadcast_arrays and unstack") {
  const auto [x, y] = meshgrid(counting<int>(3), counting<int>(2));
  CHECK(values(x) == Values{0, 1, 2, 0, 1, 2});
  CHECK(values(y) == Values{0, 0, 0, 1, 1, 1});
  CHECK(std::get<0>(meshgrid_ij(counting<int>(3), counting<int>(2))).shape() == shape(3, 2));
  CHECK_THROWS_AS(broadcast_arrays(counting<int>(3), counting<int>(2)), ShapeError);
  auto t = counting<int>(2, 3);
  const auto columns = unstack(t, axis<1>);
  REQUIRE(columns.size() == 3);
  CHECK(&columns[2](1) == &t(1, 2));
}

}  // namespace
}  // namespace weft::test
