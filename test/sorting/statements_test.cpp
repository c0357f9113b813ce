// Sorting inside statements: layouts, lazy operands, overlap, types, shapes and errors.
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <weft/kernels/cpu/word_sort.hpp>

#include "reference.hpp"

namespace weft::test::sorting {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

template <class... Arguments>
concept weft_sorts = requires(const Arguments&... arguments) { weft::sort(arguments...); };
static_assert(!weft_sorts<std::vector<int>> && !weft_sorts<int*, int*>);

TEST_CASE("ties keep their order, ascending and descending") {
  const auto x = tensor<double>({0.0, no_number, -0.0, 2.0, -infinite, -no_number, 2.0});
  CHECK(same_bits(eval(argsort(x)), tensor<index_t>({4, 0, 2, 3, 6, 1, 5})));
  CHECK(same_bits(eval(argsort(x, descending)), tensor<index_t>({1, 5, 3, 6, 0, 2, 4})));
  CHECK(same_bits(eval(sort(x, descending)),
                  tensor<double>({no_number, -no_number, 2.0, 2.0, 0.0, -0.0, -infinite})));
  const auto [values, indices] = topk(x, 3);
  CHECK(same_bits(values, tensor<double>({no_number, -no_number, 2.0})));
  CHECK(same_bits(indices, tensor<index_t>({1, 5, 3})));
}

template <expression E>
void check_as_copy(const E& e) {
  const Lines<float> copy = e;
  const auto up = sorted_plainly(copy, false, copy.shape().extents()[1]);
  CHECK(same_bits(eval(sort(e, axis<1>)), up.values));
  CHECK(same_bits(eval(argsort(e, axis<1>)), up.positions));
  CHECK(same_bits(topk(e, 3, axis<1>).indices, sorted_plainly(copy, true, 3).positions));
  CHECK(same_bits(eval(median(e, axis<1>)), eval(median(copy, axis<1>))));
}

TEST_CASE("an operand may have any strides, or be lazy") {
  const auto x = lines_of<float>(Pattern::random, 6, 150, 70);
  check_as_copy(transpose(x));
  check_as_copy(x(range({}, {}, -2), range({}, {}, -1), range(3, 60, 5)));
  check_as_copy(broadcast_to(x(all, range(0, 1)), shape(6, 90, 70)));
  check_as_copy(floor(x / 5000));
}

TEST_CASE("a sort is fused with its feeder and its readers, in blocks") {
  const auto x = lines_of<float>(Pattern::random, 3000, 101, 1);
  const auto up = sorted_plainly<float>(-x, false, 101);
  const auto doubled = sort(-x, axis<1>) * 2;
  CHECK(same_bits(eval(doubled, Cpu{.threads = 3}), eval(up.values * 2)));
  CHECK(explain(doubled, Cpu{.threads = 1}).scratch_bytes < x.size());
  CHECK(same_bits(eval(take_along(-x, argsort(-x, axis<1>), axis<1>)), up.values));
  CHECK(same_bits(eval(median(-x, axis<1>, keepdims)), eval(up.values(all, range(50, 51)))));
}

TEST_CASE("the destination may be the operand, or overlap it") {
  for (const index_t inner : {1, 20}) {
    for (const index_t length : {9, 300}) {
      auto x = lines_of<float>(Pattern::special, 3, length, inner);
      const auto up = sorted_plainly(x, false, length);
      x = sort(x, axis<1>);
      CHECK(same_bits(x, up.values));
      const auto down = sorted_plainly<float>(x(range(0, 2)), true, length);
      x(range(1, 3)) = sort(x(range(0, 2)), axis<1>, descending);
      CHECK(same_bits(eval(x(range(1, 3))), down.values));

      auto i = lines_of<index_t>(Pattern::any_bits, 3, length, inner);
      const auto order = sorted_plainly(i, false, length);
      i = argsort(i, axis<1>);
      CHECK(same_bits(i, order.positions));
    }
  }
}

TEST_CASE("16-bit floats keep their type") {
  const auto x = tensor<bfloat16>({3, -1, 0.5, 8});
  CHECK(same_bits(eval(sort(x)), tensor<bfloat16>({-1, 0.5, 3, 8})));
  CHECK(same_bits(eval(argsort(x)), tensor<index_t>({1, 2, 0, 3})));
  CHECK(same_bits(topk(x, 2).values, tensor<bfloat16>({8, 3})));
  static_assert(std::same_as<decltype(median(x).item()), bfloat16>);
  CHECK(static_cast<float>(median(x).item()) == 1.75F);
}

TEST_CASE("a quantile takes the axes of a reduction, and has NumPy's values") {
  // (arange(24) * 7 % 11).reshape(2, 3, 4)
  const auto x = eval(reshape(eval(arange<int>(24) * 7 % 11), dim<2>, dim<3>, dim<4>));
  static_assert(
      std::same_as<decltype(eval(median(x, axis<1>, keepdims))), Tensor<double, 2, 1, 4>>);
  CHECK(median(x).item() == 5);
  CHECK(quantile(transpose(x), 0.25).item() == 2);
  CHECK(same_bits(eval(quantile(x, 0.25, axes<0, 2>)), tensor<double>({3.0, 2.0, 0.75})));
  CHECK(same_bits(eval(median(x, axes<1, 2>)), tensor<double>({4.5, 5.5})));
  CHECK(median(max(x(0, 0)) - 3).item() == 7);
  static_assert(std::same_as<decltype(topk(x, dim<2>, axis<1>).values), Tensor<int, 2, 2, 4>>);
}

TEST_CASE("a quantile neither overflows nor loses an infinity") {
  const double most = std::numeric_limits<double>::max();
  CHECK(median(tensor<double>({most, most / 2})).item() == most * 0.75);
  CHECK(quantile(tensor<double>({most, -most}), 0.75).item() == doctest::Approx(most / 2));
  CHECK(quantile(tensor<double>({1.0, infinite}), 0).item() == 1);
  CHECK(quantile(tensor<double>({1.0, infinite}), 0.1).item() == infinite);
  CHECK(quantile(tensor<double>({infinite, infinite}), 0.1).item() == infinite);
  CHECK(std::isnan(quantile(tensor<double>({1.0, -no_number, 3.0}), 0).item()));
}

TEST_CASE("a quantile is right where its sample misleads it") {
  const index_t length = 4096;
  const index_t step = 16;
  auto x = lines_of<float>(Pattern::rising, 1, length, 1);
  for (index_t i = 0; i != length / step; ++i) x.data()[detail::sample_position(i, step)] = -1;
  const auto up = sorted_plainly(x, false, length);
  CHECK(median(x).item() == (up.values(0, 2047, 0) + up.values(0, 2048, 0)) / 2);
}

TEST_CASE("extents of 0") {
  const auto x = empty<float>(3, 0, 2);
  CHECK(eval(sort(x, axis<1>)).size() == 0);
  CHECK(eval(argsort(x, axis<1>)).size() == 0);
  CHECK(topk(x, 0, axis<1>).values.shape() == shape(3, 0, 2));
  CHECK(topk(x, 2).indices.shape() == shape(3, 0, 2));
  CHECK(eval(median(x, axis<0>)).shape() == shape(0, 2));
  const auto none = eval(median(x, axis<1>));
  CHECK(none.shape() == shape(3, 2));
  for (index_t i = 0; i != 6; ++i) CHECK(std::isnan(none.data()[i]));
}

TEST_CASE("bad arguments are named") {
  const auto x = empty<float>(2, 5);
  CHECK_THROWS_WITH_AS(
      static_cast<void>(topk(x, 6)),
      "topk: k is 6, but must be from 0 to 5, the extent of axis 1 of shape (2, 5)", ValueError);
  CHECK_THROWS_AS(static_cast<void>(topk(x, -1)), ValueError);
  CHECK_THROWS_AS(static_cast<void>(topk(x, 1, Cpu{.threads = -1})), ValueError);
  CHECK_THROWS_WITH_AS(static_cast<void>(quantile(x, 1.01)),
                       "quantile: q is 1.01, but must be from 0 to 1", ValueError);
  CHECK_THROWS_AS(static_cast<void>(quantile(x, -0.1)), ValueError);
  CHECK_THROWS_AS(static_cast<void>(quantile(x, no_number)), ValueError);
}

TEST_CASE("explain counts the copy of an operand that is not row-major") {
  const auto x = empty<float>(200, 2, 200);
  std::ostringstream text;
  text << explain(argsort(x));
  CHECK(text.str().find(std::string("argsort by ") + detail::word_sort_name()) !=
        std::string::npos);
  CHECK(explain(argsort(x)).scratch_bytes == 0);
  CHECK(explain(argsort(transpose(x))).scratch_bytes == 4 * x.size());
}

}  // namespace
}  // namespace weft::test::sorting
