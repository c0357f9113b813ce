// Rows, columns and tables of pairs.
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

#include "nest/support.hpp"

namespace weft::test {
namespace {

TEST_CASE("rows are read again after they are reduced") {
  for (const index_t n : lengths) {
    const auto x = guarded(shape(3, n));
    check_nest([](const auto& rows) { return softmax(rows, last); }, x);
    check_nest([](const auto& rows) { return layer_norm(rows); }, x);
    check_nest([](const auto& rows) { return argmin(rows, last); }, x);
  }
}

TEST_CASE("columns are reduced once, before the rows that read them") {
  for (const index_t n : lengths) {
    check_nest([](const auto& x) { return x - mean(x, axis<0>, keepdims); }, guarded(shape(3, n)));
  }
  check_nest([](const auto& x) { return x - mean(x, axis<0>, keepdims); }, guarded(shape(50, 70)));
}

TEST_CASE("any operand may be a row or a column by its dynamic extents") {
  const auto tree = [](const auto& a, const auto& b) { return a * b - b; };
  for (const index_t n : lengths) {
    for (const auto other : {shape(3, n), shape(3, 1), shape(1, n), shape(1, 1)}) {
      check_nest(tree, guarded(shape(3, n)), guarded(other));
      check_nest(tree, guarded(other), guarded(shape(3, n)));
    }
  }
}

TEST_CASE("a slow function of a column is right in each row, and under a reduction") {
  const auto scaled = [](const auto& x, const auto& v) { return x * (1 / sqrt(v)); };
  const auto summed = [](const auto& x, const auto& v) { return sum(x / sqrt(v), last); };
  for (const index_t n : lengths) {
    for (const auto other : {shape(3, n), shape(3, 1)}) {
      check_nest(scaled, guarded(shape(3, n)), guarded(other, 1, 2));
      check_nest(summed, guarded(shape(3, n), 1, 2), guarded(other, 1, 2));
    }
  }
}

TEST_CASE("a sum that reads a column is as accurate as any other") {
  const auto total = sum(full<float>(0.1F, 2, 4000) * ones<float>(2, 1), last);
  CHECK(explain(total).route == Route::nest);
  CHECK(std::abs(eval(total)(1) / (double{0.1F} * 4000) - 1) < 2e-7);
}

TEST_CASE("what is computed from one broadcast row serves all rows, on any thread") {
  const auto tree = [](const auto& p, const auto& q) { return sum(softmax(p, last) * q, last); };
  for (const index_t rows : {1, 5, 300}) {
    check_nest(tree, guarded(shape(1, 300)), guarded(shape(rows, 300)));
    check_nest(tree, guarded(shape(rows, 300)), guarded(shape(rows, 300)));
  }
}

TEST_CASE("the nearest of some centres, in any number of dimensions") {
  const auto nearest = [](const auto& x, const auto& c) {
    return min(sum(square(x - c), last), last);
  };
  for (const index_t dimensions : {1, 2, 3, 5, 40}) {
    for (const index_t n : {17, 64, 150}) {
      check_nest(nearest, guarded(shape(n, 1, dimensions)), guarded(shape(7, dimensions)));
    }
  }
  // These are no pairs, though the types are the same.
  check_nest(nearest, guarded(shape(20, 30, 64)), guarded(shape(30, 64)));
}

TEST_CASE("a sum that leaves the range on its way is taken again") {
  constexpr float huge = std::numeric_limits<float>::max();
  const auto check_total = [](const auto& total, index_t results) {
    CHECK(explain(total).route == Route::nest);
    CHECK(values(total) == repeated(huge, results));
  };
  // Half of each row is huge, and all the rest but one element cancels that.
  const auto fill = [](auto&& rows) {
    const index_t n = rows.shape()[1];
    for (index_t i = 0; i != rows.shape()[0]; ++i) {
      for (index_t j = 0; j != n; ++j) rows(i, j) = j <= n / 2 ? huge : -huge;
    }
  };
  for (const index_t n : {3, 41, 301}) {
    auto x = empty<float>(2, n);
    fill(x);
    check_total(sum(x, last), 2);
    auto columns = empty<float>(n, 19);
    fill(transpose(columns));
    check_total(sum(columns, axis<0>), 19);
    auto triples = empty<float>(n, dim<3>);
    fill(triples);
    check_total(sum(triples, last), n);
  }
}

TEST_CASE("rows that outgrow the caches are streamed, wherever they start") {
  constexpr index_t rows = 2200;
  constexpr index_t n = 2051;
  auto x = empty<std::int32_t>(rows, n);
  for (index_t i = 0; i != x.size(); ++i) x.data()[i] = static_cast<std::int32_t>(i);
  auto wider = zeros<std::int32_t>(rows, n + 2);
  const auto y = wider(all, range(1, -1));
  CHECK(text(explain(store(y, x - min(x, last, keepdims)))).find("streamed") != std::string::npos);
  assign(y, x - min(x, last, keepdims));
  index_t wrong = 0;
  for (index_t i = 0; i != wider.size(); ++i) {
    const index_t column = i % (n + 2) - 1;
    wrong += wider.data()[i] == (column < 0 || column == n ? 0 : column) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace weft::test
