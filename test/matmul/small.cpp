// Products that are trees: those of small static extents, and `vecdot`. Also `tensordot`.
#include <cstdint>

#include "reference.hpp"

namespace weft::test {

TEST_CASE("small static products are right in any layout, and in place") {
  auto a = filled(dim<4>, dim<4>);
  const auto b = filled(dim<4>, dim<4>);
  static_assert(std::same_as<decltype(matmul(a, b))::shape_type, Shape<4, 4>>);
  check_product(a, b);
  check_product(transpose(a), flip(b));
  check_product(filled<double>(dim<2>, dim<3>), filled<double>(dim<3>, dim<6>));
  check_product(filled<std::int16_t>(dim<3>, dim<2>), filled<std::int16_t>(dim<2>));
  check_product(filled(dim<4>), flip(b));
  // A register holds one row, or as many as fit.
  CHECK(explain(matmul(a, b)).lanes >= 4);

  const Numbers expected = plain_product(numbers_of(a), numbers_of(a));
  auto turned = a;
  assign(transpose(turned), matmul(turned, turned));
  check_numbers(numbers_of(transpose(turned)), expected);
  a = matmul(a, a);
  check_numbers(numbers_of(a), expected);
  CHECK_THROWS_AS(assign(strided_view(a.data(), a.shape(), {0, 1}), matmul(b, b)), ShapeError);
  check_numbers(numbers_of(a), expected);
}

TEST_CASE("batches of small products are trees, which fuse") {
  const auto points = filled(70, dim<3>);
  const auto turn = filled(dim<3>, dim<2>);
  check_product(filled(70, dim<2>, dim<3>), turn);
  CHECK(!plan_says(matmul(points, turn) + 1, "pass:"));
  Numbers expected = plain_product(numbers_of(points), numbers_of(turn));
  for (double& value : expected.values) value += 1;
  check_numbers(numbers_of(eval(matmul(points, turn) + 1)), expected);
  CHECK_THROWS_AS(matmul(filled(2, dim<2>, dim<3>), filled(3, dim<3>, dim<2>)), ShapeError);
  static_assert(std::same_as<decltype(matmul(filled(1, dim<5>, dim<20>, 7),
                                             filled(dim<1>, 7, dim<30>)))::shape_type,
                             Shape<dyn, 5, 20, 30>>);
}

TEST_CASE("vecdot sums along one axis, and broadcasts the others") {
  const auto a = filled(5, 70);
  const auto v = filled(70);
  const Numbers expected = plain_product(numbers_of(a), numbers_of(v));
  check_numbers(numbers_of(eval(vecdot(a, v))), expected);
  check_numbers(numbers_of(eval(vecdot(transpose(a), v, axis<0>))), expected);
  static_assert(
      std::same_as<decltype(vecdot(filled<int>(2), filled<std::int8_t>(2)))::value_type, int>);
  CHECK_THROWS_WITH_AS(vecdot(a, filled(1)),
                       "vecdot: cannot multiply shapes (5, 70) and (1): the axes that are summed "
                       "have extents 70 and 1",
                       ShapeError);
}

TEST_CASE("tensordot sums over pairs of axes") {
  const auto a = filled(dim<2>, 3, 4);
  const auto b = filled(3, 4, 5);
  const Numbers expected =
      plain_product({{2, 12}, numbers_of(a).values}, {{12, 5}, numbers_of(b).values});
  static_assert(std::same_as<decltype(tensordot(a, b))::shape_type, Shape<2, dyn>>);
  check_numbers(numbers_of(eval(tensordot(a, b))), expected);
  check_numbers(numbers_of(eval(tensordot(a, transpose(b), axes<-1, 1>, axes<1, 2>))), expected);

  const auto v = filled(3);
  Numbers outer = plain_product({{3, 1}, numbers_of(v).values}, {{1, 60}, numbers_of(b).values});
  outer.extents = {3, 3, 4, 5};
  check_numbers(numbers_of(eval(tensordot<0>(v, b))), outer);
  check_numbers(numbers_of(eval(tensordot<1>(v, v))), plain_product(numbers_of(v), numbers_of(v)));
  CHECK_THROWS_WITH_AS(tensordot(a, filled(4, 3, 5)),
                       "tensordot: cannot multiply shapes (2, 3, 4) and (4, 3, 5): the axes that "
                       "are summed have extents 3 and 4",
                       ShapeError);
}

}  // namespace weft::test
