// Draws of 16-bit floats, and draws whose parameters are 16-bit floats.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <doctest/doctest.h>

#include "support/values.hpp"

namespace weft::test {
namespace {

constexpr index_t draws = 100003;

/// How many of `found`, stored as `float`, are not `expected` of the same draw in `float`.
template <class Expected>
int mismatches(const Tensor<float, dyn>& found, const Tensor<float, dyn>& floats,
               Expected expected) {
  int wrong = 0;
  for (index_t i = 0; i != found.size(); ++i) wrong += found(i) == expected(floats(i)) ? 0 : 1;
  return wrong;
}

template <class T>
float nearest(float x) {
  return T(x);
}

template <class T>
float rounded_down(float x) {
  using Limits = std::numeric_limits<T>;
  if (x == 0) return x;
  const int last_place = std::max(std::ilogb(x) + 1, Limits::min_exponent) - Limits::digits;
  return std::ldexp(std::floor(std::ldexp(x, -last_place)), last_place);
}

TEST_CASE_TEMPLATE("uniform rounds the float draw down", T, float16, bfloat16) {
  Generator gen(1);
  Generator twin(1);
  const auto unit = uniform<T>(gen, shape(draws));
  static_assert(holds<decltype(unit), T>);
  CHECK(mismatches(unit, uniform(twin, shape(draws)), rounded_down<T>) == 0);

  const double largest = std::numeric_limits<T>::max();
  const double least = std::numeric_limits<T>::denorm_min();
  const double next = 1 + std::numeric_limits<T>::epsilon();
  for (const auto& [low, high] : {std::pair{-0.3, 0.7},
                                  {1, next},
                                  {-next, -1},
                                  {-largest, largest},
                                  {-3 * least, 2 * least}}) {
    const Tensor<float, dyn> found = uniform<T>(gen, low, high, shape(draws));
    const auto floats = uniform(twin, nearest<T>(static_cast<float>(low)),
                                nearest<T>(static_cast<float>(high)), shape(draws));
    CHECK(mismatches(found, floats, rounded_down<T>) == 0);
    CHECK(*std::min_element(found.data(), found.data() + draws) >= T(low));
    CHECK(*std::max_element(found.data(), found.data() + draws) < T(high));
  }
}

TEST_CASE("the ends of uniform are checked as they are rounded") {
  Generator gen(2);
  CHECK_THROWS_WITH_AS(uniform<float16>(gen, 0, 7e4, shape(1)),
                       "uniform: low = 0 and high = inf must be finite", ValueError);
  const auto high = vector_of<bfloat16>({2, 1}) + 0.001;
  CHECK_THROWS_WITH_AS((void)eval(uniform<bfloat16>(gen, 1, high, shape(2))),
                       doctest::Contains("low = 1 and high = 1 at (1) leave no values"),
                       ValueError);
  CHECK_THROWS_WITH_AS(randint(gen, 0, float16(2.5), shape(1)), doctest::Contains("high = 2.5"),
                       ValueError);
}

TEST_CASE("the other samplers round the float draw to nearest") {
  Generator gen(3);
  Generator twin(3);
  const auto s = shape(draws);
  CHECK(mismatches(normal<float16>(gen, s), normal(twin, s), nearest<float16>) == 0);
  CHECK(mismatches(gumbel<bfloat16>(gen, s), gumbel(twin, s), nearest<bfloat16>) == 0);
  CHECK(mismatches(exponential<float16>(gen, s), exponential(twin, s), nearest<float16>) == 0);
  CHECK(mismatches(normal<bfloat16>(gen, 0.1, 0.3, s), normal(twin, 0.1, 0.3, s),
                   nearest<bfloat16>) == 0);
}

TEST_CASE("an exponential draw that is too small for float16 stays positive") {
  Generator gen(316);
  Generator twin(316);
  REQUIRE(float16(eval(exponential(twin, shape(draws)))(35127)) == 0);
  const Tensor<float, dyn> found = exponential<float16>(gen, shape(draws));
  CHECK(found(35127) == 0x1p-24F);
}

TEST_CASE("a tiny bfloat16 p has its probability") {
  Generator gen(4);
  const auto hits = eval(bernoulli<bfloat16>(gen, full<bfloat16>(1e-4, 1000000)));
  const auto ones = std::count(hits.data(), hits.data() + hits.size(), 1.0F);
  CHECK(ones >= 45);
  CHECK(ones <= 167);
  CHECK(std::count(hits.data(), hits.data() + hits.size(), 0.0F) == hits.size() - ones);
  CHECK_THROWS_WITH_AS(bernoulli(gen, float16(1.5), shape(1)), doctest::Contains("p = 1.5"),
                       ValueError);
}

TEST_CASE("the least float16 weight is drawn, and never a zero one") {
  Generator gen(5);
  const auto drawn = multinomial(gen, vector_of<float16>({0, 6e-8}), 1000, with_replacement);
  CHECK(values(drawn) == repeated(1, 1000));
  CHECK_THROWS_WITH_AS(
      (void)eval(multinomial(gen, vector_of<float16>({1, -1}), 2, with_replacement)),
      doctest::Contains("negative"), ValueError);
}

TEST_CASE("distributions of 16-bit parameters give float") {
  const auto entropy = Categorical(logits(vector_of<bfloat16>({300, 300, 300}))).entropy();
  static_assert(holds<decltype(entropy), float>);
  CHECK(entropy.item() == doctest::Approx(std::log(3.0)).epsilon(1e-6));

  const auto x = vector_of<float16>({0.25});
  const auto density = Normal(x, 2).log_prob(x);
  const auto divergence = kl_divergence(Bernoulli(probs(x)), Bernoulli(probs(float16(0.5))));
  static_assert(holds<decltype(density), float> && holds<decltype(divergence), float>);
  CHECK(eval(density)(0) == doctest::Approx(-1.6120857137646181).epsilon(1e-6));
  CHECK(eval(divergence)(0) == doctest::Approx(0.1308120359).epsilon(1e-6));
}

}  // namespace
}  // namespace weft::test
