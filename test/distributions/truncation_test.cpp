// keep_top_k, keep_top_p and keep_min_p: what they keep, the draws from that, and their checks.
#include <cmath>
#include <concepts>
#include <vector>

#include "support.hpp"
#include "truncation_reference.hpp"

namespace weft::test::truncation {
namespace {

template <std::floating_point T>
Row<T> row_of(const Rows<T>& z, index_t i) {
  return {&z(i, 0), &z(i, 0) + z.shape()[1]};
}

template <std::floating_point T, std::invocable<Row<T>> Reference>
void check_rows(const Rows<T>& kept, const Rows<T>& z, const Reference& reference) {
  for (index_t i = 0; i != z.shape()[0]; ++i) CHECK((row_of(kept, i) == reference(row_of(z, i))));
}

/// Where the probabilities reach `p` exactly, rounding decides.
template <std::floating_point T>
void check_top_p(const Rows<T>& z, double p) {
  const Rows<T> kept = keep_top_p(z, p);
  for (index_t i = 0; i != z.shape()[0]; ++i) {
    const Row<T> own = row_of(kept, i);
    const Row<T> given = row_of(z, i);
    CHECK((own == top_p(given, p) || own == top_p(given, p * (1 - 1e-7)) ||
           own == top_p(given, p + (1 - p) * 1e-5)));
  }
}

template <std::invocable<Pattern, index_t> Visit>
void for_each_kind_of_row(const Visit& visit) {
  for (const Pattern pattern : patterns) {
    for (const index_t length : {1, 2, 7, 16, 127, 128, 256, 257, 1000, 9001}) {
      CAPTURE(static_cast<int>(pattern));
      CAPTURE(length);
      visit(pattern, length);
    }
  }
}

TEST_CASE_TEMPLATE("truncations keep what sorting keeps", T, float, double) {
  for_each_kind_of_row([](Pattern pattern, index_t length) {
    const Rows<T> z = logits_of<T>(pattern, 2, length);
    for (const index_t k : {index_t{1}, index_t{50}, length / 2 + 1, length, length + 1})
      check_rows<T>(keep_top_k(z, k), z, [k](const Row<T>& row) { return top_k(row, k); });
    for (const double p : {0.0, 0.3, 0.9, 0.9999, 1.0}) check_top_p(z, p);
    for (const double p : {0.0, 1e-30, 0.05, 1.0})
      check_rows<T>(keep_min_p(z, p), z, [p](const Row<T>& row) { return min_p(row, p); });
  });
}

TEST_CASE("each of nested truncations sees what the one before has kept") {
  for_each_kind_of_row([](Pattern pattern, index_t length) {
    const Rows<> z = logits_of<float>(pattern, 2, length);
    check_rows<float>(keep_top_p(keep_top_k(z, 50), 0.91), z,
                      [](const auto& row) { return top_p(top_k(row, 50), 0.91); });
    check_rows<float>(keep_top_k(keep_top_p(z, 0.91), 50), z,
                      [](const auto& row) { return top_k(top_p(row, 0.91), 50); });
    // More than one pass takes.
    check_rows<float>(
        keep_top_p(keep_top_k(keep_top_p(keep_top_p(keep_min_p(z, 0.01), 0.97), 0.97), 30), 0.91),
        z, [](const auto& row) {
          return top_p(top_k(top_p(top_p(min_p(row, 0.01), 0.97), 0.97), 30), 0.91);
        });
  });
}

template <expression E>
std::vector<index_t> tokens_of(const E& z, const Cpu& executor = {}) {
  Generator gen(3);
  return elements(eval(Categorical(logits(z)).sample(gen), executor));
}

TEST_CASE_TEMPLATE("a fused draw is the draw from the stored truncation", T, float, double) {
  for_each_kind_of_row([](Pattern pattern, index_t length) {
    const Rows<T> z = logits_of<T>(pattern, 12, length);
    for (const index_t k : {index_t{50}, length}) {
      const auto kept = keep_top_p(keep_top_k(z / 0.8, k), 0.9);
      CHECK(tokens_of(kept) == tokens_of(eval(kept)));
    }
  });
}

TEST_CASE("draws follow the probabilities that are kept") {
  const auto z = broadcast_to(log(tensor<float>({1, 6, 2, 5, 3, 4})), shape(20000, 6));
  CHECK(fits(tokens_of(keep_top_p(keep_top_k(z, 5), 0.7)), {0, 6, 0, 5, 0, 4}));
}

TEST_CASE("k and p may be one for each row, in any block and on any thread") {
  const Rows<> z = logits_of<float>(Pattern::normal, 150, 1500);
  const Tensor k = arange<int>(1, 151);
  const Tensor p = linspace<float>(0, 1, 150);
  const auto kept = keep_top_p(keep_top_k(z * 1, k), p(all, newaxis));
  const Rows<> result = eval(kept, Cpu{.threads = 3});
  for (index_t i = 0; i != 150; ++i)
    CHECK((row_of(result, i) == top_p(top_k(row_of(z, i), k(i)), p(i))));
  CHECK(tokens_of(kept, {.threads = 3}) == tokens_of(result, {.threads = 1}));

  const auto cube = reshape(z, 3, 50, 1500);
  const Rows<> by_column = reshape(keep_top_k(cube, k(range(0, 50))), 150, 1500);
  CHECK((row_of(by_column, 107) == top_k(row_of(z, 107), 8)));
  CHECK((elements(eval(keep_top_k(z(9), k(range(3, 4))))) == top_k(row_of(z, 9), 4)));
}

TEST_CASE("a k for each row reaches logits that a scan of a join gives") {
  const Rows<> z = logits_of<float>(Pattern::normal, 20, 30);
  const auto sums = cumsum(concat(z, z, axis<1>));
  check_rows<float>(keep_top_k(sums, full<int>(3, 20)), sums,
                    [](const auto& row) { return top_k(row, 3); });
}

TEST_CASE("truncation in place, of strided rows and of other types") {
  const Rows<> z = logits_of<float>(Pattern::normal, 40, 40);
  Rows<> y = z;
  y = keep_top_k(y, 5);
  check_rows(y, z, [](const auto& row) { return top_k(row, 5); });
  y = transpose(z);
  CHECK(tokens_of(keep_top_k(transpose(y), 5)) == tokens_of(keep_top_k(z, 5)));
  y = keep_top_k(transpose(y), 5);
  check_rows(y, z, [](const auto& row) { return top_k(row, 5); });

  CHECK(elements(eval(keep_top_k(tensor<int>({3, 1, 2}), 2))) == std::vector{3.0, -HUGE_VAL, 2.0});
  const auto halves = eval(cast<bfloat16>(z));
  const auto kept = keep_top_p(keep_top_k(halves, 9), 0.9);
  static_assert(std::same_as<decltype(kept)::value_type, bfloat16>);
  check_rows<float>(cast<float>(kept), cast<float>(halves),
                    [](const auto& row) { return top_p(top_k(row, 9), 0.9); });
  CHECK(tokens_of(kept) == tokens_of(eval(kept)));
}

TEST_CASE("a row that is no distribution stays one, and cannot be drawn from") {
  Rows<> z = logits_of<float>(Pattern::normal, 3, 700);
  const auto kept = [&] { return keep_min_p(keep_top_p(keep_top_k(z, 5), 0.5), 0.1); };
  z(2, 699) = not_a_number;
  CHECK(count_nonzero(kept()(2) > -inf).item() == 699);
  check_throws({"Categorical: row 2", "NaN", "category 699"}, [&] { tokens_of(kept()); });
  CHECK(tokens_of(kept(), {.check_data = false})[2] == 0);

  z(1, 3) = z(1, 300) = inf;
  z(1, 19) = -inf;
  CHECK(count_nonzero(kept()(1) > -inf).item() == 2);
  check_throws({"row 1", "infinite", "category 3"}, [&] { tokens_of(kept()); });

  z(0) = -inf;
  CHECK(count_nonzero(kept()(0) == -inf).item() == 700);
  check_throws({"row 0", "only logits of -inf"}, [&] { tokens_of(kept()); });
}

TEST_CASE("a bad k or p is refused by name") {
  const Rows<> z = noise(3, 4, 0, 1);
  check_throws({"keep_top_k: k is 0; it must be at least 1"}, [&] { (void)keep_top_k(z, 0); });
  check_throws({"keep_top_p: p is 1.1;", "[0, 1]"}, [&] { (void)keep_top_p(z, 1.1F); });
  check_throws({"keep_min_p: p is NaN"}, [&] { (void)keep_min_p(z, not_a_number); });
  check_throws<ShapeError>({"keep_top_p", "(4)", "each row", "(3, 4)"},
                           [&] { (void)keep_top_p(z, z(0)); });

  Rows<> y = z;
  check_throws({"keep_top_k: k at (1) is -2"},
               [&] { y = keep_top_k(z + 1, tensor<int>({1, -2, 0})); });
  CHECK(elements(y) == elements(z));
  CHECK(eval(keep_top_k(empty<float>(3, 0), 1)).size() == 0);
  CHECK(tokens_of(keep_top_k(empty<float>(0, 3), 1)).empty());
}

TEST_CASE("a fused draw stores no batch of logits") {
  const auto z = zeros<float>(64, 50257);
  auto tokens = empty<index_t>(64);
  Generator gen(1);
  const auto draw = Categorical(logits(keep_top_p(keep_top_k(z / 0.8, 50), 0.9))).sample(gen);
  CHECK(explain(store(tokens, draw), Cpu{.threads = 1}).scratch_bytes < 4 * 50257 * 4);
}

}  // namespace
}  // namespace weft::test::truncation
