// The gamma family of distributions, and permutations, on the GPU against the CPU.
#include "support.hpp"

namespace weft::test {
namespace {

TEST_CASE("the gamma family's densities agree with the CPU, also at the ends of the support") {
  const auto a = repeating({1e-3F, 0.5F, 1.F, 2.F, 7.F, 300.F, 1e9F}, 5, 77);
  const auto x = repeating({0.F, 1e-40F, 0.3F, 1.F, 6.F, -1.F}, 5, 77);
  check_near(1e-6, [](const auto& c, const auto& at) { return Gamma(c, 3).log_prob(at); }, a, x);
  check_near(1e-6, [](const auto& c, const auto& at) { return Poisson(c).log_prob(at); }, a, x);
  check_near(
      1e-6, [](const auto& c, const auto& at) { return Dirichlet(c).log_prob(at); }, a,
      repeating({1.F / 77}, 77));
}

TEST_CASE("the gamma family's measures agree with the CPU") {
  const auto p = random_between(0.01, 50, 6, 1, 130);
  const auto q = random_between(0.01, 50, 4, 130);
  const auto pairs = [](const auto& a, const auto& b) {
    return kl_divergence(Dirichlet(a), Dirichlet(b));
  };
  check_near(1e-6, pairs, p, q);
  check_near(1e-6, [](const auto& a, const auto& b) { return Beta(a, b).entropy(); }, p, q);
  auto bad = repeating({1.F, 2.F, 0.F}, 4, 130);
  auto out = random(4, 130);
  check_failure([](auto& to, const auto& a) { to = Gamma(a, 3).log_prob(to); }, out, bad);
}

TEST_CASE("a Dirichlet's samples agree with the CPU") {
  const auto draws = [](const auto& a) {
    Generator gen(3);
    return Dirichlet(a).sample(gen);
  };
  check_near(1e-6, draws, repeating({1e-3F, 0.5F, 4.F}, 9, 70));
  // These rows are longer than what a block keeps in registers.
  check_near(1e-6, draws, repeating({1e-3F, 0.5F, 4.F}, 2, 2500));
}

TEST_CASE("a permutation is that of the CPU, and shuffles rows on the device") {
  for (const index_t n : {1, 100, 4500}) {
    Generator gen(8);
    const auto order = permutation(gen, n);
    check_equal(eval(order, Cuda{}), eval(order));
    check_bits([&](const auto& x) { return take(x, order, axis<0>); }, random(n, 3));
  }
}

}  // namespace
}  // namespace weft::test
