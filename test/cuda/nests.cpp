// Each way in which a nest's kernel can run, against plain loops.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "support.hpp"

namespace weft::test {
namespace {

using Table = Tensor<float, dyn, dyn>;

/// The matrix whose elements are `at(i, j)`.
template <std::invocable<index_t, index_t> At>
Table tabulated(index_t rows, index_t columns, const At& at) {
  Table table = empty<float>(rows, columns);
  for (index_t i = 0; i != table.size(); ++i) {
    table.data()[i] = static_cast<float>(at(i / columns, i % columns));
  }
  return table;
}

template <std::invocable<index_t> Term>
double total(index_t count, const Term& term) {
  double sum = 0;
  for (index_t i = 0; i != count; ++i) sum += term(i);
  return sum;
}

/// Checks that `e` is a nest whose description has `words`, and that it has these values.
template <class E, class Expected>
void check_nest(const E& e, const std::string& words, const Expected& expected,
                double tolerance = 1e-6) {
  const Plan plan = explain(e);
  CAPTURE(plan.description);
  CHECK(plan.route == Route::nest);
  CHECK(plan.description.find(words) != std::string::npos);
  check_equal(eval(e), expected, tolerance);
}

Table softmax_by_loops(const Table& x) {
  const index_t columns = x.shape()[1];
  std::vector<double> sums;
  for (index_t i = 0; i != x.shape()[0]; ++i) {
    sums.push_back(total(columns, [&](index_t j) { return std::exp(double{x(i, j)}); }));
  }
  return tabulated(x.shape()[0], columns, [&](index_t i, index_t j) {
    return std::exp(double{x(i, j)}) / sums[static_cast<std::size_t>(i)];
  });
}

TEST_CASE("rows of any length get a thread, a warp, a block or several") {
  struct Case {
    int rows;
    int columns;
    const char* words;
  };
  for (const auto [rows, columns, words] :
       std::vector<Case>{{300, 2, " 1 thread a row"},
                         {70, 128, "8 threads a row, the row in registers"},
                         {9, 197, "16 threads a row, the row in registers"},
                         {3, 1000, "64 threads a row, the row in registers"},
                         {2, 16384, "1024 threads a row, the row in registers"},
                         {2, 16389, "1024 threads a row"},
                         {2, 140001, "by 3 launches"}}) {
    const auto x = random(rows, columns);
    // Scaled to about 1, so that the tolerance is a relative one.
    const auto scale = static_cast<float>(columns);
    const Table expected = softmax_by_loops(x.host);
    check_nest(softmax(x.device) * scale, words, eval(expected * scale), 3e-6);
  }
}

TEST_CASE("rows of one type are kept apart where their data differs") {
  const auto a = random(5, 300);
  const auto b = random(5, 300);
  const Table first = softmax_by_loops(a.host);
  const Table second = softmax_by_loops(b.host);
  check_nest(softmax(a.device) - softmax(b.device), "by rows", eval(first - second));
  check_nest(softmax(a.device) - softmax(a.device), "in registers", eval(0 * first));
}

TEST_CASE("columns are reduced with neighbouring threads on neighbouring columns") {
  for (const auto [rows, columns] :
       std::vector<std::array<int, 2>>{{5, 3}, {40, 132}, {3000, 21}}) {
    const auto x = random(rows, columns);
    std::vector<double> means;
    for (index_t j = 0; j != columns; ++j) {
      means.push_back(total(rows, [&](index_t i) { return x.host(i, j); }) / rows);
    }
    const Table expected = tabulated(rows, columns, [&](index_t i, index_t j) {
      return x.host(i, j) - means[static_cast<std::size_t>(j)];
    });
    check_nest(x.device - mean(x.device, axis<0>), rows > 1000 ? "splits" : "by columns", expected);
  }
}

TEST_CASE("a transposed operand passes through shared memory") {
  for (const auto [rows, columns] :
       std::vector<std::array<int, 2>>{{16, 16}, {130, 67}, {33, 260}}) {
    const auto a = random(rows, columns);
    const auto b = random(columns, rows);
    const Table expected =
        tabulated(rows, columns, [&](index_t i, index_t j) { return a.host(i, j) + b.host(j, i); });
    check_nest(a.device + transpose(b.device), "transposed in shared memory", expected, 0);
  }
}

TEST_CASE("short static axes are unrolled") {
  for (const index_t count : {1, 1000, 1003}) {
    const auto p = random(count, dim<3>);
    const Tensor<float, dyn, 3> expected = tabulated(count, 3, [&](index_t i, index_t j) {
      const auto squared = [&](index_t k) { return double{p.host(i, k)} * p.host(i, k); };
      return p.host(i, j) / std::sqrt(total(3, squared));
    });
    check_nest(p.device / sqrt(sum(p.device * p.device, last, keepdims)), "pointwise", expected);
  }
}

TEST_CASE("a tile's sum may leave the range of float") {
  constexpr float huge = std::numeric_limits<float>::max();
  for (const int columns : {4, 4100}) {
    const auto x = repeating({huge, huge, -huge, -huge}, 2, columns);
    check_nest(sum(x.device, last), "by rows", repeating({0.F}, 2).host);
  }
}

TEST_CASE("a block's running sums have the bits of adding in order") {
  // Ties are common where the weights' last bits lie just below those of the sum.
  for (const float least : {0.F, 0x1p-20F, 0x1p-30F}) {
    Table weights = random_between(0, 1, 1, 9000).host;
    for (index_t i = 0; i < weights.size(); i += 3) weights(0, i) *= least;
    std::vector<double> sums(weights.data(), weights.data() + weights.size());
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const auto lines = to_device(weights);
    const auto positions = arange<index_t>(weights.size());
    const auto result = to_host(eval(detail::combine_operands<double>(
        detail::Gather<double>{}, detail::Scalar<index_t>{0},
        detail::map_lines<detail::RunningSums<float>>(detail::node_of(lines), 1),
        detail::node_of(positions))));
    CHECK(std::equal(sums.begin(), sums.end(), result.data()));
  }
}

}  // namespace
}  // namespace weft::test
