// Samplers in nests. The suite `sampling` compares the planner's draws with a plain Philox.
#include <cstdint>

#include "nest/support.hpp"

namespace weft::test {
namespace {

/// Checks that the nest of `e` gives what the planner does, which a lazy slice calls for.
template <expression E>
void check_draws(const E& e) {
  CAPTURE(e.shape());
  const auto sliced = e(range(0, e.shape()[0]));
  REQUIRE(explain(e).route == Route::nest);
  REQUIRE(explain(sliced).route == Route::planner);
  CHECK(values(eval(e)) == values(eval(sliced)));
}

TEST_CASE("a few draws have the same values on both routes") {
  Generator generator(7);
  // Rows that start anywhere in a block of Philox, and are shorter and longer than a step.
  for (const index_t n : {1, 3, 16, 33, 67}) {
    const auto column = counting<float>(3, 1);
    check_draws(uniform(generator, shape(3, n)) + column);
    check_draws(max(bernoulli<std::uint8_t>(generator, 0.1, shape(3, n)), last));
    check_draws(uniform<double>(generator, shape(3, dim<1>)) * counting<double>(n));
  }
}

TEST_CASE("samplers that retry have the same values on both routes") {
  Generator generator(7);
  for (const index_t n : {1, 3, 33, 67}) {
    const auto parameter = eval(counting<float>(n) * 0.4F + 0.1F);
    // More would be left to the planner.
    const index_t rows = n < 64 ? 3 : 1;
    check_draws(gamma(generator, parameter, shape(rows, n)));
    check_draws(poisson(generator, parameter, shape(rows, n)));
  }
}

TEST_CASE("two samplers of one type are two, and one that is read twice is one") {
  Generator generator(7);
  const auto a = uniform(generator, shape(70));
  const auto b = uniform(generator, shape(70));
  check_draws(a - b);
  CHECK(values(eval(a - a)) == repeated(0, 70));
}

}  // namespace
}  // namespace weft::test
