// Slices and broadcasts of lazy expressions.
#include <cmath>
#include <concepts>

#include "nest/support.hpp"

namespace weft::test {
namespace {

/// Checks that `e` runs as a nest, and has `expected(i, j)` in these extents.
template <expression E, std::invocable<index_t, index_t> Expected>
void check_plane(const E& e, index_t rows, index_t columns, const Expected& expected) {
  const Plan plan = explain(e);
  CHECK_MESSAGE(plan.route == Route::nest, plan.description);
  const auto result = eval(e);
  REQUIRE(result.shape() == shape(rows, columns));
  index_t wrong = 0;
  for (index_t i = 0; i != rows; ++i) {
    for (index_t j = 0; j != columns; ++j) wrong += result(i, j) == expected(i, j) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a slice of arithmetic leaves its broadcast operands whole") {
  const auto x = counting<int>(5, 70);
  const auto row = counting<int>(70);
  const auto column = counting<int>(5, dim<1>);
  for (const auto extents : {shape(5, 70), shape(1, 70), shape(5, 1), shape(1, 1)}) {
    const auto y = counting<int>(extents[0], extents[1]);
    const auto e = x * row + column * 3 - y + max(row);
    const auto at = [&](index_t i, index_t j) {
      return x(i, j) * row(j) + column(i, 0) * 3 - y(i % extents[0], j % extents[1]) + 69;
    };
    check_plane(e(range(1, {}, 2), range(2, -1)), 2, 67,
                [&](index_t i, index_t j) { return at(1 + 2 * i, 2 + j); });
    CHECK(eval(e(-2, newaxis))(0, 69) == at(3, 69));
    CHECK(e(4, -70).item() == at(4, 0));
    CHECK(e(range(3, 3), range(9, 3)).shape() == shape(0, 0));
    CHECK_THROWS_WITH_AS(static_cast<void>(e(5, 0)),
                         "index 5 is out of range for axis 0 of shape (5, 70)", IndexError);
  }
}

TEST_CASE("a slice may empty or refuse an axis of extent 1") {
  const auto fixed = counting<int>(dim<1>, 4) * 2;
  const auto dynamic = counting<int>(1, 4) + fixed;
  CHECK(fixed(range(1, 1)).shape() == shape(0, 4));
  CHECK(dynamic(range(1, 1)).shape() == shape(0, 4));
  CHECK_THROWS_AS(static_cast<void>(fixed(1)), IndexError);
  CHECK_THROWS_AS(static_cast<void>(dynamic(1)), IndexError);
}

TEST_CASE("a lazy broadcast counts each of its elements") {
  const auto row = counting<int>(70);
  const auto copies = [&](index_t rows) { return broadcast_to(row + 1, shape(rows, 70)); };
  check_plane(copies(3) * counting<int>(3, dim<1>), 3, 70,
              [](index_t i, index_t j) { return (j + 1) * i; });
  CHECK((sum(copies(3)) - sum(copies(2))).item() == 70 * 71 / 2);
}

}  // namespace
}  // namespace weft::test
