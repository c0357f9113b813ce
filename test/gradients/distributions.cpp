// The gradients of log-probabilities, entropies, divergences and draws.
#include "gradients/differences.hpp"

namespace weft::test {

TEST_CASE("Categorical") {
  const auto z = signed_values(3, 9);
  const auto p = positive_values(3, 9);
  const auto labels = tensor<int>({4, 0, 8});
  CHECK_VJP(Categorical(logits(x)).log_prob(labels) + Categorical(logits(x)).entropy(), z);
  CHECK_VJP(Categorical(probs(x)).log_prob(labels) + Categorical(probs(x)).entropy(), p);
  CHECK_VJP(Categorical(logits(x)).log_prob(labels), signed_values(9));
  CHECK_VJP2(Categorical(logits(x)).probs() + Categorical(probs(y)).probs(), z, p);
  CHECK_VJP2(kl_divergence(Categorical(logits(x)), Categorical(logits(y))), signed_values(1, 9), z);
  CHECK_VJP2(cross_entropy(Categorical(probs(x)), Categorical(probs(y))), p, positive_values(9));
}

TEST_CASE("Bernoulli") {
  const auto z = signed_values(9);
  const auto p = between(0.1, 0.9, 9);
  const auto seen = tensor<int>({{0}, {1}});
  CHECK_VJP2(Bernoulli(logits(x)).log_prob(seen) + Bernoulli(probs(y)).log_prob(seen), z, p);
  CHECK_VJP2(Bernoulli(logits(x)).entropy() + Bernoulli(probs(y)).entropy(), z, p);
  CHECK_VJP2(kl_divergence(Bernoulli(logits(x)), Bernoulli(probs(y))), z, p);
  CHECK_VJP2(cross_entropy(Bernoulli(probs(y)), Bernoulli(logits(x))), z, p);
}

TEST_CASE("Normal") {
  const auto mean = signed_values(9);
  const auto spread = positive_values(9);
  CHECK_VJP2(Normal(x, y).log_prob(x * y) + Normal(x, y).entropy(), mean, spread);
  CHECK_VJP2(kl_divergence(Normal(x, y), Normal(y, 1 + square(x))), mean, spread);
}

TEST_CASE("draws are constants") {
  const auto drawn = [](const auto& x, const auto& y) {
    Generator gen(7);
    const auto noise = normal<double>(gen, x, y, shape(4, 9));
    const auto inside = uniform<double>(gen, x, x + y, shape(9));
    const auto waits = Gamma(2.0, y).sample(gen);
    return noise * inside * waits * bernoulli(gen, 0.7, shape(4, 9));
  };
  check_vjp(drawn, signed_values(9), positive_values(9));
}

}  // namespace weft::test
