// The GPU draws the CPU's values, and refuses the same parameters with the same words.
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("samplers have the CPU's bits, also in slices and under broadcasts") {
  for (const Range columns : {range({}, {}), range(1, {}), range({}, {}, -3)}) {
    check_bits([&] {
      Generator gen(1);
      const auto draws = shape(70, 130);
      const auto a = uniform(gen, -1, 2, draws);
      const auto b = normal(gen, draws);
      const auto c = exponential(gen, shape(130));
      const auto d = gumbel<double>(gen, draws);
      const auto e = randint(gen, -5, 3'000'000'000, draws);
      const auto f = bernoulli(gen, 0.9, draws);
      return (a * b + c + d + e * f)(all, columns);
    });
  }
}

TEST_CASE("bernoulli checks its probabilities, and then leaves the destination as it was") {
  const auto draw = [](auto& out, auto& p) {
    Generator gen(2);
    assign(out, bernoulli(gen, p, out.shape()));
  };
  // Few probabilities are kept, and many are checked by a launch of their own.
  for (const int rows : {1, 90}) {
    auto out = random(90, 101);
    auto p = random_between(0, 1, rows, 101);
    check_effect(0, draw, out, p);
    p.host(-1, 17) = 1.5F;
    p.device = to_device(p.host);
    check_failure(draw, out, p);

    Generator gen(2);
    assign(out.device, bernoulli(gen, p.device, out.device.shape()), Cuda{.check_data = false});
    CHECK(out.device(-1, 17).item() == 1);
  }
}

TEST_CASE("multinomial draws the CPU's categories by each of its algorithms") {
  for (const auto [rows, categories, count] : std::vector<std::array<int, 3>>{
           {300, 10, 1}, {40, 10, 7}, {3, 100, 5}, {3, 3000, 1}, {2, 3000, 9}, {2, 300, 250}}) {
    CAPTURE(categories);
    CAPTURE(count);
    auto values = random_between(0, 1, rows, categories).host;
    values(all, range({}, {}, 8)) = 0;
    const Both weights(values);
    const auto draw = [n = count](auto mode) {
      return [=](const auto& w) {
        Generator gen(3);
        return multinomial(gen, w, n, mode);
      };
    };
    check_bits(draw(with_replacement), weights);
    check_bits(draw(without_replacement), weights);
  }
}

TEST_CASE("the least and the largest weights, and zeros, in short rows and long ones") {
  const auto draw = [](index_t n, auto mode) {
    return [=](const auto& w) {
      Generator gen(3);
      return multinomial(gen, w, n, mode);
    };
  };
  for (const int copies : {1, 700}) {
    check_bits(draw(50, with_replacement), repeating({0, 1e-45F}, 2, 2 * copies));
    check_bits(draw(50, with_replacement), repeating({3e38F}, 2, 3 * copies));
    check_bits(draw(index_t{2} * copies, without_replacement),
               repeating({0, 4, 0, 1, 0}, 2, 5 * copies));
  }
}

TEST_CASE("multinomial's checks throw as on the CPU, and the GPU stays usable") {
  const auto draw = [](auto& out, auto& w) {
    Generator gen(4);
    assign(out, multinomial(gen, w, 3, without_replacement));
  };
  using Limits = std::numeric_limits<float>;
  auto out = random<index_t>(20, 3);
  for (const float bad : {-1.F, Limits::quiet_NaN(), Limits::infinity(), 0.F}) {
    for (const int spared : {0, 2}) {
      auto values = random_between(0, 1, 20, 200).host;
      values(range(11, {}, 4), range(spared, {})) = bad;
      Both weights(values);
      check_failure(draw, out, weights);
    }
  }
  auto good = random_between(0, 1, 20, 200);
  check_effect(0, draw, out, good);
}

TEST_CASE("a token is drawn from logits whose weights a nest has made") {
  const auto token = [](const auto& z) {
    Generator gen(5);
    return Categorical(logits(z / 0.8)).sample(gen);
  };
  const auto z = random(9, 5027);
  check_bits(token, z);
  const Plan plan = explain(token(z.device));
  CHECK(plan.kernels == 3);
  CHECK(plan.description.find("by rows") != std::string::npos);
}

TEST_CASE("KL divergence broadcasts both ways, and stores no pairs") {
  const auto kl = [](const auto& p, const auto& q) {
    return kl_divergence(Categorical(logits(p)), Categorical(logits(q)));
  };
  auto values = random(1, 12, 3000).host;
  values(0, 3, 7) = -std::numeric_limits<float>::infinity();
  const Both rows(values);
  const auto one = random(1, 1, 3000);
  check_near(1e-5, kl, one, rows);
  check_near(1e-5, kl, rows, one);
  const auto p = random(24, 1, 130);
  const auto q = random(1, 20, 130);
  check_near(1e-5, kl, p, q);
  CHECK(explain(kl(p.device, q.device)).scratch_bytes < 24 * 20 * 130);

  // A logit of -inf is a zero, and an underflow is not.
  constexpr float inf = std::numeric_limits<float>::infinity();
  for (const int n : {2, 3000}) {
    const auto check = [&](const std::vector<float>& a, const std::vector<float>& b, float result) {
      check_equal(eval(kl(repeating(a, 1, 3, n).device, repeating(b, 1, 3, n).device)),
                  repeating({result}, 1, 3).host, 1e-5);
    };
    check({0, 0}, {0, -120}, 59.30685282F);
    check({0, -120}, {0, -inf}, inf);
    check({0, -inf}, {0, -inf}, 0);
  }
}

}  // namespace
}  // namespace weft::test
