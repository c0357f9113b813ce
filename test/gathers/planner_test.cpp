// Trees with gathers in them against plain loops, on shapes and layouts that steer the planner.
#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "support/trials.hpp"

namespace weft::test {
namespace {

constexpr auto first = axis<0>;
constexpr auto middle = axis<1>;
constexpr auto last = axis<-1>;

TEST_CASE("a gather along each axis") {
  CHECK_TREE_OF(index_t, take_along(x, y, last), .indexed_axis = 2);
  CHECK_TREE_OF(index_t, take_along(x, y, first), .indexed_axis = 0);
  CHECK_TREE_OF(index_t, take(x, max(y, axes<1, 2>), first), .indexed_axis = 0);
  CHECK_TREE_OF(index_t, take(x, max(y, axes<0, 2>), middle), .indexed_axis = 1);
}

TEST_CASE("a gather from a lazy operand") {
  CHECK_TREE_OF(index_t, take_along(x * x, y, middle), .indexed_axis = 1);
  CHECK_TREE_OF(index_t, take_along(stepped<2>(x * x, -1, -1), y, last), .indexed_axis = 2);
  CHECK_TREE_OF(index_t, take_along(x * max(x, last, keepdims), y, last), .indexed_axis = 2);
  CHECK_TREE_OF(index_t, take_along(max(x, last, keepdims), y, middle), .indexed_axis = 1);
  CHECK_TREE_OF(index_t, take_along(take_along(x, y, last), y, last), .indexed_axis = 2);
  CHECK_TREE_OF(index_t, let(x * x, [&](const auto& v) { return v * take_along(v, y, last); }),
                .indexed_axis = 2);
}

TEST_CASE("a gather that is rearranged, reduced or broadcast") {
  CHECK_TREE_OF(index_t, transpose(take_along(x, y, last)), .indexed_axis = 2);
  CHECK_TREE_OF(index_t, stepped<2>(take_along(x, y, last), -1, -2), .indexed_axis = 2);
  CHECK_TREE_OF(index_t, max(take_along(x, y, middle), first), .indexed_axis = 1);
  CHECK_TREE_OF(index_t, x * take_along(x, max(y, last, keepdims), last), .indexed_axis = 2);
  CHECK_TREE_OF(index_t, x * take_along(x, max(y, first, keepdims), first), .indexed_axis = 0);
}

}  // namespace
}  // namespace weft::test
