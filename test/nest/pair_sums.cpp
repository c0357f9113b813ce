// Sums over every pair of two sets of rows. Whole numbers make every order exact.
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "nest/support.hpp"

namespace weft::test {
namespace {

template <element T>
Tensor<T, dyn, dyn> whole_numbers(index_t rows, index_t columns, index_t seed) {
  auto result = empty<T>(rows, columns);
  for (index_t i = 0; i != result.size(); ++i) {
    result.data()[i] = static_cast<T>(static_cast<float>((i * seed + i / 7) % 11));
  }
  return result;
}

template <expression E>
bool runs_on_pairs(const E& e) {
  return explain(e).description.find("across transposed rows") != std::string::npos;
}

/// Checks each element of `table` against the sum of `term(i, j, k)` over `k`, over `divisor`.
template <expression Table, std::invocable<index_t, index_t, index_t> Term>
void check_table(const Table& table, index_t columns, const Term& term, index_t divisor = 1) {
  const auto result = eval(table, Cpu{.threads = 3});
  index_t wrong = 0;
  for (index_t i = 0; i != result.shape()[0]; ++i) {
    for (index_t j = 0; j != result.shape()[1]; ++j) {
      double total = 0;
      for (index_t k = 0; k != columns; ++k) total += term(i, j, k);
      total /= static_cast<double>(divisor);
      wrong += result(i, j) != static_cast<typename Table::value_type>(total) ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("a table of distances takes each term once, at every size", T, float, double) {
  for (const index_t points : {1, 6, 70}) {
    for (const index_t centres : {1, 5, 17, 32, 33, 100}) {
      for (const index_t columns : {1, 2, 3, 16, 17, 128, 300}) {
        CAPTURE(shape(points, centres, columns));
        const auto x = whole_numbers<T>(points, columns, 3);
        const auto wider = whole_numbers<T>(centres, 2 * columns, 5);
        const auto c = wider(all, range(1, {}, 2));
        const auto term = [&](index_t i, index_t j, index_t k) {
          return std::pow(static_cast<double>(x(i, k) - c(j, k)), 2);
        };
        const auto squares = square(x(all, newaxis) - c);
        check_table(sum(squares, last), columns, term);
        check_table(mean(squares, last), columns, term, columns);
      }
    }
  }
}

TEST_CASE("pairs take narrow types, masks and several inputs on each side") {
  const auto codes = whole_numbers<std::uint8_t>(3000, 40, 3);
  const auto halves = whole_numbers<bfloat16>(3000, 40, 7);
  const auto is_known = eval(codes > 2);
  const auto c = whole_numbers<float16>(77, 40, 5);
  const auto weights = whole_numbers<float>(1, 40, 2);
  const auto terms = (c - codes(all, newaxis)) * weights(0) + halves(all, newaxis) * 2.f;
  const auto table = sum(where(is_known(all, newaxis), terms, 1.f), last);
  CHECK(runs_on_pairs(table));
  check_table(table, 40, [&](index_t i, index_t j, index_t k) {
    const float gap = float{c(j, k)} - static_cast<float>(codes(i, k));
    return is_known(i, k) ? gap * weights(0, k) + float{halves(i, k)} * 2 : 1.f;
  });
}

TEST_CASE("types that suggest pairs are checked against the strides") {
  const auto stack = whole_numbers<float>(800, 50, 3);
  const auto c = whole_numbers<float>(40, 50, 5);
  const auto pairs = reshape(stack, 800, 1, 50);
  const auto planes = reshape(stack, 20, 40, 50);
  CHECK(runs_on_pairs(sum(pairs * c, last)));
  CHECK_FALSE(runs_on_pairs(sum(planes * c, last)));
  check_table(sum(planes * c, last), 50,
              [&](index_t i, index_t j, index_t k) { return planes(i, j, k) * c(j, k); });
}

TEST_CASE("a table with costly work is right whether or not its dynamic extents make it one") {
  const auto stack = eval(whole_numbers<float>(800, 50, 3) / 4);
  const auto q = eval(whole_numbers<float>(40, 50, 5) / 4);
  const auto log_of_total = [](const auto& row) {
    double total = 0;
    for (index_t k = 0; k != row.size(); ++k) total += std::exp(double{row(k)});
    return std::log(total);
  };
  for (const index_t between : {1, 40}) {
    const auto p = reshape(stack, 800 / between, between, 50);
    const auto e = kl_divergence(Categorical(logits(p)), Categorical(logits(q)));
    CHECK(runs_on_pairs(e) == (between == 1));
    const auto table = eval(e, Cpu{.threads = 3});
    index_t wrong = 0;
    for (index_t i = 0; i != table.shape()[0]; ++i) {
      for (index_t j = 0; j != 40; ++j) {
        const auto row = p(i, j % between);
        const double own = log_of_total(row);
        const double other = log_of_total(q(j));
        double expected = 0;
        for (index_t k = 0; k != 50; ++k)
          expected += std::exp(row(k) - own) * (row(k) - own - (q(j, k) - other));
        wrong += std::abs(table(i, j) - expected) < 1e-5 ? 0 : 1;
      }
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("each batch has its own pairs") {
  const auto x = whole_numbers<float>(60, 9, 3);
  const auto c = whole_numbers<float>(120, 9, 5);
  const auto table = eval(sum(reshape(x, 3, 20, dim<1>, 9) * reshape(c, 3, dim<1>, 40, 9), last));
  for (index_t batch = 0; batch != 3; ++batch) {
    check_table(table(batch), 9, [&](index_t i, index_t j, index_t k) {
      return x(batch * 20 + i, k) * c(batch * 40 + j, k);
    });
  }
}

TEST_CASE("a long sum of pairs is as accurate as a pairwise one") {
  // The longer rows are too much to transpose.
  for (const index_t columns : {900, 5000}) {
    const auto table = sum(full<float>(0.1f, 128, 1, columns) * ones<float>(64, columns), last);
    CHECK((runs_on_pairs(table) || columns == 5000));
    CHECK(max(abs(eval(table) / (0.1f * static_cast<float>(columns)) - 1)).item() < 4e-7f);
  }
}

}  // namespace
}  // namespace weft::test
