// Concatenation, padding and rolls, against NumPy's results and plain loops.
#include <array>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

TEST_CASE("concat and stack promote types, and add static extents") {
  const auto a = tensor<int>({{1, 2}, {3, 4}});
  const auto b = tensor<double>({{0.5, 1.5}});
  static_assert(has_extents<decltype(concat(a, b)), 3, 2> && holds<decltype(concat(a, b)), double>);
  static_assert(has_extents<decltype(stack(a, a, a, axis<-1>)), 2, 2, 3>);
  static_assert(has_extents<decltype(concat(a, counting<int>(2, 2), axis<1>)), 2, dyn>);
  CHECK(values(concat(a, b)) == Values{1, 2, 3, 4, 0.5, 1.5});
  CHECK(values(stack(a, -a, axis<-1>)) == Values{1, -1, 2, -2, 3, -3, 4, -4});
  CHECK(values(concat(empty<int>(2, 0), a, axis<1>)) == values(a));
}

TEST_CASE("a vector of tensors or views joins too") {
  const std::vector pieces{counting<int>(2), counting<int>(0), counting<int>(3)};
  CHECK(values(concat(pieces) * 2) == Values{0, 2, 0, 2, 4});
  const auto t = counting<int>(2, 3);
  CHECK(values(stack(unstack(t), axis<1>)) == values(transpose(t)));
  CHECK_THROWS_WITH_AS(
      stack(pieces),
      "stack: operand 1 has shape (0) and the first has (2); they differ along axis 0", ShapeError);
  CHECK_THROWS_AS(concat(std::vector<Tensor<int, dyn>>{}), ValueError);
  CHECK_THROWS_AS(concat(t, counting<int>(2, 1)), ShapeError);
}

TEST_CASE("each way to pad, also by more than the extent") {
  const auto v = vector_of({1, 2, 3});
  CHECK(values(pad(v, {{1, 2}})) == Values{0, 1, 2, 3, 0, 0});
  CHECK(values(pad(v, {{2, 1}}, Pad::edge)) == Values{1, 1, 1, 2, 3, 3});
  CHECK(values(pad(v, {{5, 4}}, Pad::reflect)) == Values{2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3});
  CHECK(values(pad(v, {{4, 2}}, Pad::wrap)) == Values{3, 1, 2, 3, 1, 2, 3, 1, 2});
  CHECK(values(pad(v(range(0, 1)), {{2, 1}}, Pad::reflect)) == Values{1, 1, 1, 1});
  const std::array<std::pair<int, int>, 2> widths{{{1, 0}, {0, 1}}};
  CHECK(values(pad(counting<int>(1, 2), widths, -7)) == Values{-7, -7, -7, 0, 1, -7});
  CHECK(values(pad(counting<int>(0), {{1, 1}}, 5)) == Values{5, 5});
}

TEST_CASE("bad widths are named") {
  const auto t = counting<std::uint8_t>(2, 0);
  CHECK_THROWS_WITH_AS(pad(t, {{0, 0}, {1, -2}}),
                       "pad: the widths (1, -2) for axis 1 of shape (2, 0) cannot be negative",
                       ValueError);
  CHECK_THROWS_WITH_AS(pad(t, {{0, 0}, {1, 0}}, Pad::edge),
                       doctest::Contains("no element to repeat"), ShapeError);
  constexpr index_t huge = std::numeric_limits<index_t>::max();
  CHECK_THROWS_AS(pad(t, {{huge, 1}, {0, 0}}), ShapeError);
  CHECK_THROWS_AS(pad(t, {{0, 0}, {0, 0}}, 300), ValueError);
  CHECK_THROWS_AS(pad(t, std::vector<std::pair<int, int>>(3)), ShapeError);
}

TEST_CASE("roll takes any shift") {
  const auto v = vector_of({1, 2, 3});
  CHECK(values(roll(v, 1, axis<0>)) == Values{3, 1, 2});
  CHECK(values(roll(v, -7, axis<0>)) == Values{2, 3, 1});
  CHECK(values(roll(v, std::numeric_limits<index_t>::min(), axis<0>)) == Values{3, 1, 2});
  CHECK(values(roll(counting<int>(0), 5, axis<0>)) == Values{});
}

TEST_CASE("a periodic stencil is one pass with no scratch, and is right in place too") {
  constexpr index_t rows = 517;
  constexpr index_t columns = 1031;
  Tensor<float, dyn, dyn> u = cast<float>(counting<int>(rows, columns) * 7 % 1001);
  auto expected = empty<float>(rows, columns);
  const float* const at = u.data();
  for (index_t i = 0; i != rows; ++i) {
    for (index_t j = 0; j != columns; ++j) {
      expected.data()[i * columns + j] =
          at[(i + rows - 1) % rows * columns + j] + 2 * at[(i + 1) % rows * columns + j] +
          3 * at[i * columns + (j + columns - 1) % columns] - at[i * columns + (j + 1) % columns];
    }
  }
  const auto step = roll(u, 1, axis<0>) + 2 * roll(u, -1, axis<0>) + 3 * roll(u, 1, axis<1>) -
                    roll(u, -1, axis<1>);
  const Plan plan = explain(step);
  CHECK(plan.kernels == 1);
  CHECK(plan.scratch_bytes == 0);
  CHECK(plan.lanes > 1);
  CHECK(max(abs(step - expected)).item() == 0);
  CHECK(explain(max(abs(step - expected))).scratch_bytes < rows * columns / 16);
  u = step;
  CHECK(all_of(u == expected).item());
}

TEST_CASE("slices of a padded array need no scratch") {
  const auto neighbours = [](const Tensor<int, dyn, dyn>& t) {
    const auto p = pad(t, {{1, 1}, {1, 1}});
    return p(range(0, -2), range(1, -1)) + p(range(1, -1), range(2, {}));
  };
  CHECK(values(neighbours(counting<int>(2, 3))) == Values{1, 2, 0, 4, 6, 2});
  CHECK(explain(neighbours(counting<int>(99, 99))).scratch_bytes == 0);
}

}  // namespace
}  // namespace weft::test
