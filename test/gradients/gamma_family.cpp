// The gradients of the gamma family's log-probabilities, entropies and divergences.
#include "gradients/differences.hpp"

namespace weft::test {

TEST_CASE("Gamma, Beta and Poisson") {
  const auto a = positive_values(9);
  const auto b = between(0.3, 40, 9);
  const auto counts = tensor<int>({{0}, {3}});
  CHECK_VJP2(Gamma(x, y).log_prob(x * y) + Gamma(y, x).entropy(), a, b);
  CHECK_VJP2(kl_divergence(Gamma(x, y), Gamma(y, x)), a, b);
  CHECK_VJP2(Beta(x, y).log_prob(x / 4) + Beta(x, y).entropy(), a, b);
  CHECK_VJP2(kl_divergence(Beta(x, 2.0), Beta(3.0, y)), a, b);
  CHECK_VJP2(Poisson(x).log_prob(counts) + kl_divergence(Poisson(x), Poisson(y)), a, b);
}

TEST_CASE("Dirichlet") {
  const auto a = positive_values(2, 5);
  const auto b = positive_values(5);
  CHECK_VJP2(Dirichlet(x).log_prob(softmax(y)) + Dirichlet(x).entropy(), a, b);
  CHECK_VJP2(kl_divergence(Dirichlet(x), Dirichlet(y)), a, b);
}

}  // namespace weft::test
