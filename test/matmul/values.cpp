// The values of `matmul` on dynamic extents, by each kernel.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "reference.hpp"

namespace weft::test {
namespace {

/// Views of one shape in each layout: plain, transposed, with padded rows, with gaps, reversed,
/// and with one row repeated.
template <element T>
std::array<View<T, dyn, dyn>, 6> layouts_in(Tensor<T, dyn>& memory, index_t rows, index_t columns) {
  memory = filled<T>(2 * (rows + 1) * (columns + 3));
  const auto at = [&](index_t first, index_t row, index_t column) {
    return strided_view(memory.data() + first, shape(rows, columns), {row, column});
  };
  return {at(0, columns, 1),
          at(0, 1, rows),
          at(1, columns + 3, 1),
          at(0, 2 * columns, 2),
          at(rows * columns, -columns, -1),
          at(0, 0, 1)};
}

/// Each layout meets the plain one and the transposed one, on both sides.
template <element T>
void check_layouts(index_t m, index_t k, index_t n) {
  Tensor<T, dyn> left;
  Tensor<T, dyn> right;
  const auto as = layouts_in(left, m, k);
  const auto bs = layouts_in(right, k, n);
  for (std::size_t i = 0; i != as.size(); ++i) {
    for (std::size_t j = 0; j != bs.size(); ++j) {
      INFO(m, " by ", k, " by ", n, " in the layouts ", i, " and ", j);
      if (i < 2 || j < 2 || i == j) check_product(as[i], bs[j]);
    }
  }
}

using Matrix = View<const float, dyn, dyn>;
using Stack = View<const float, dyn, dyn, dyn, dyn>;

void check_matrices(const Matrix& a, const Matrix& b, int threads = 1) {
  check_product(a, b, threads);
}

void check_stacks(const Stack& a, const Stack& b, int threads = 1) { check_product(a, b, threads); }

}  // namespace

TEST_CASE_TEMPLATE("a product is right in every layout", T, float, double, std::int32_t) {
  const std::array<std::array<index_t, 3>, 9> sizes{{{1, 1, 1},
                                                     {3, 5, 7},
                                                     {13, 1, 63},
                                                     {35, 33, 37},
                                                     {7, 270, 19},
                                                     {1, 260, 150},
                                                     {150, 260, 1},
                                                     {1, 20, 150},
                                                     {1, 33000, 1}}};
  for (const auto [m, k, n] : sizes) check_layouts<T>(m, k, n);
}

TEST_CASE("products that are larger than a block of rows, of terms or of copies") {
  check_product(filled<std::int32_t>(253, 260).view(), filled<std::int32_t>(260, 35).view());
  check_matrices(flip(filled(515, 33)), flip(filled(33, 34)));
  check_matrices(flip(filled(33, 515)), filled(515, 34));
  check_matrices(filled(33, 34), flip(filled(34, 515)));
}

TEST_CASE_TEMPLATE("a product with few columns, past a band of rows and a run of terms", T, float,
                   double) {
  for (const index_t n : {2, 7, 8, 16}) check_layouts<T>(67, 260, n);
  check_product(filled<T>(523, 530).view(), filled<T>(530, 5).view());
  check_product(transpose(filled<T>(530, 523)), filled<T>(530, 5).view());
  check_stacks(filled(2, 1, 70, 90), filled(1, 3, 90, 6), 3);
}

TEST_CASE("vectors and batches follow NumPy") {
  for (const index_t n : {3, 40}) {
    const auto v = filled(n);
    const auto stack = filled(2, 3, n, n);
    check_product(v, v);
    check_product(v, stack);
    check_product(stack, v);
    check_stacks(stack, filled(2, 3, n, 35));
    check_stacks(stack, filled(1, 1, n, 35));
    check_stacks(filled(1, 1, 35, n), stack);
    check_stacks(filled(2, 1, 35, n), filled(1, 3, n, 34));
    check_stacks(filled(1, 1, n, n), filled(30, 2, n, 1));
    check_stacks(filled(30, 2, 1, n), filled(1, 1, n, n));
    check_stacks(permute<1, 0, 2, 3>(stack), filled(1, 1, n, 35));
    check_stacks(flip(stack, axis<1>), matrix_transpose(stack));
    check_stacks(stack(all, all, range(1, {})), filled(1, 1, n, 35));
  }
  check_stacks(filled(1, 700, 3, 2), filled(1, 700, 2, 5));
  check_product(filled(2, 1, 2, 1, 2, 1, dim<2>, dim<3>), filled(2, 1, 2, 1, 2, dim<3>, dim<2>));
}

TEST_CASE("an extent of 0 gives zeros or nothing") {
  check_matrices(filled(3, 0), filled(0, 70));
  check_matrices(filled(0, 3), filled(3, 4));
  check_matrices(filled(3, 4), filled(4, 0));
  check_stacks(filled(2, 1, 3, 0), filled(1, 3, 0, 2));
  check_stacks(filled(0, 1, 3, 2), filled(1, 3, 2, 2));
  check_product(filled(0), filled(0));
}

TEST_CASE("threads share a product, a batch and a vector") {
  for (const int threads : {2, 3, 6}) {
    check_matrices(filled(700, 400), filled(400, 3), threads);
    check_matrices(filled(1, 900), filled(900, 700), threads);
    check_stacks(filled(2, 1, 170, 150), filled(1, 2, 150, 130), threads);
  }
  check_matrices(flip(filled(420, 400)), filled(400, 60), 4);
  check_matrices(filled(600, 500), flip(filled(500, 17)), 4);
  check_stacks(filled(3, 6000, 3, 3), filled(1, 6000, 3, 3), 3);
  const auto a = filled(600, 600);
  CHECK(explain(matmul(a, a), Cpu{.threads = 3}).threads == 3);
  CHECK(explain(matmul(a, a), Cpu{.threads = 1}).threads == 1);
  CHECK_THROWS_AS(eval(matmul(a, a), Cpu{.threads = -1}), ValueError);
}

TEST_CASE("fractions are right to rounding, and weft's kernel has the same bits on any threads") {
  auto a = filled(600, 500);
  auto b = filled(500, 17);
  for (auto* side : {&a, &b}) {
    for (index_t i = 0; i != side->size(); ++i) side->data()[i] = side->data()[i] / 7 + 1;
  }
  for (const Matrix& right : {Matrix(b), Matrix(flip(b))}) {
    const auto one = eval(matmul(Matrix(a), right), Cpu{.threads = 1});
    const auto three = eval(matmul(Matrix(a), right), Cpu{.threads = 3});
    const Numbers exact = plain_product(numbers_of(a), numbers_of(right));
    double worst = 0;
    for (std::size_t i = 0; i != exact.values.size(); ++i) {
      worst = std::max({worst, std::abs(one.data()[i] / exact.values[i] - 1),
                        std::abs(three.data()[i] / exact.values[i] - 1)});
    }
    CHECK(worst < 3e-6);
    if (plan_says(matmul(Matrix(a), right), "weft's kernel"))
      CHECK(numbers_of(one).values == numbers_of(three).values);
  }
}

TEST_CASE("0 times an infinity is NaN in its own row and column only") {
  for (const auto [m, n] : {std::array<index_t, 2>{3, 5}, {40, 50}, {1, 1200}, {1200, 1}}) {
    auto a = filled(m, 40);
    auto b = filled(40, n);
    a(m - 1, 39) = 0;
    b(39, n - 1) = std::numeric_limits<float>::infinity();
    const auto c = eval(matmul(a, b));
    CHECK(std::isnan(c(m - 1, n - 1)));
    CHECK(std::count_if(c.data(), c.data() + c.size(), [](float x) { return !std::isfinite(x); }) ==
          m);
  }
}

TEST_CASE("types promote, and integers are exact") {
  const auto large = tensor<std::int64_t>({{(std::int64_t{1} << 60) + 1, 3}});
  const auto pair = filled<std::int64_t>(2, 1);
  CHECK(eval(matmul(large(all, range(0, 2)), pair))(0, 0) ==
        large(0, 0) * pair(0, 0) + 3 * pair(1, 0));

  auto bytes = empty<std::int8_t>(3, 70);
  std::fill_n(bytes.data(), bytes.size(), 101);
  const auto wrapped = eval(matmul(transpose(bytes), bytes));
  static_assert(std::same_as<decltype(wrapped), const Tensor<std::int8_t, dyn, dyn>>);
  CHECK(std::count(wrapped.data(), wrapped.data() + 4900,
                   static_cast<std::int8_t>(3 * 101 * 101)) == 4900);

  static_assert(std::same_as<decltype(matmul(bytes, filled(1, 1)))::value_type, float>);
  check_product(bytes, filled(70, 2));
}

TEST_CASE("a product of bool says whether any pair is true") {
  auto a = empty<bool>(2, 256);
  std::fill_n(a.data(), 512, false);
  std::fill_n(a.data(), 256, true);
  const Tensor<bool, dyn, dyn> c = eval(matmul(a, transpose(a)));
  CHECK(numbers_of(c).values == std::vector<double>{1, 0, 0, 0});
}

TEST_CASE("16-bit floats are added as floats") {
  auto a = empty<bfloat16>(2, 1024);
  std::fill_n(a.data(), a.size(), bfloat16(1));
  const auto c = eval(matmul(a, transpose(a)));
  static_assert(std::same_as<decltype(c), const Tensor<bfloat16, dyn, dyn>>);
  CHECK(numbers_of(c).values == std::vector<double>(4, 1024));
}

TEST_CASE("a product takes lazy operands, is read lazily, and may overwrite its operands") {
  auto a = filled(40, 40);
  const auto b = filled(40, 40);
  const Numbers product = plain_product(numbers_of(a), numbers_of(b));
  Numbers expected = plain_product(product, numbers_of(b));
  for (double& value : expected.values) value = 1 - value;
  check_numbers(numbers_of(eval(matmul(matmul(-a, b), b) + 1)), expected);

  auto turned = empty<float>(40, 40);
  assign(transpose(turned), matmul(a, b));
  check_numbers(numbers_of(transpose(turned)), product);
  CHECK(explain(store(turned, matmul(a, b))).scratch_bytes == 0);
  a = matmul(a, b);
  check_numbers(numbers_of(a), product);
}

TEST_CASE("shapes that do not fit are named") {
  CHECK_THROWS_WITH_AS(matmul(filled(2, 3), filled(1, 5)),
                       "matmul: cannot multiply shapes (2, 3) and (1, 5): the axes that are summed "
                       "have extents 3 and 1",
                       ShapeError);
  CHECK_THROWS_WITH_AS(matmul(filled(1, 2, 2, 3), filled(1, 4, 3, 5)),
                       "matmul: cannot multiply shapes (1, 2, 2, 3) and (1, 4, 3, 5): the batches "
                       "(1, 2) and (1, 4) do not broadcast",
                       ShapeError);
  CHECK_THROWS_AS(matmul(filled(3), filled(1)), ShapeError);
  const auto tall = broadcast_to(filled(1, 1), shape(index_t{1} << 40, 1));
  CHECK_THROWS_AS(matmul(tall, transpose(tall)), ShapeError);
}

}  // namespace weft::test
