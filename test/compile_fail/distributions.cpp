// Misuses of multinomial and of the distributions that are caught when compiling.
#include <weft/weft.hpp>

namespace weft::test {
namespace {

void categories(const Tensor<float, 2, 1>& p, const Tensor<float, 2, 4>& q) {
#ifdef FAIL_CATEGORIES
  // error: the numbers of categories differ
  (void)kl_divergence(Categorical(probs(p)), Categorical(logits(q)));
#else
  (void)kl_divergence(Categorical(probs(broadcast_to(p, q.shape()))), Categorical(logits(q)));
#endif
}

void batches(const Tensor<float, 2>& p, const Tensor<float, 3>& q) {
#ifdef FAIL_BATCHES
  // error: cannot broadcast
  (void)cross_entropy(Bernoulli(probs(p)), Bernoulli(probs(q)));
#else
  (void)cross_entropy(Bernoulli(probs(p(all, newaxis))), Bernoulli(probs(q)));
#endif
}

void parameters_of_normal(const Tensor<float, 2>& mean, const Tensor<float, 3>& stddev) {
#ifdef FAIL_PARAMETERS_OF_NORMAL
  // error: cannot broadcast
  // shows: Shape<2>
  // shows: Shape<3>
  (void)Normal(mean, stddev).entropy();
#else
  (void)Normal(mean(all, newaxis), stddev).entropy();
#endif
}

void parameters_of_gamma(const Tensor<float, 2>& a, const Tensor<float, 3>& b) {
#ifdef FAIL_PARAMETERS_OF_GAMMA
  // error: cannot broadcast
  // shows: Shape<3>
  (void)Gamma(a, b).entropy();
#else
  (void)Gamma(a(all, newaxis), b).entropy();
#endif
}

void outcome_of_beta(const Tensor<float, 2>& a, const Tensor<float, 3>& x) {
#ifdef FAIL_OUTCOME_OF_BETA
  // error: cannot broadcast x with the batch
  (void)Beta(a, 1).log_prob(x);
#else
  (void)Beta(a, 1).log_prob(x(0));
#endif
}

void point_of_dirichlet(const Tensor<float, 3>& a, const Tensor<float, 1>& x) {
#ifdef FAIL_POINT_OF_DIRICHLET
  // error: the numbers of categories differ
  (void)Dirichlet(a).log_prob(x);
#else
  (void)(Dirichlet(a).log_prob(a) + Dirichlet(x).log_prob(x));
#endif
}

void rank_of_dirichlet(const Tensor<float, 3>& a) {
#ifdef FAIL_RANK_OF_DIRICHLET
  // error: rank 0 has none
  (void)Dirichlet(sum(a)).entropy();
#else
  (void)Dirichlet(a).entropy();
#endif
}

void batches_of_poisson(const Tensor<float, 2>& p, const Tensor<float, 3>& q) {
#ifdef FAIL_BATCHES_OF_POISSON
  // error: cannot broadcast the batches
  (void)kl_divergence(Poisson(p), Poisson(q));
#else
  (void)kl_divergence(Poisson(p(all, newaxis)), Poisson(q));
#endif
}

void cross_entropy_of_poisson(const Tensor<float, 2>& p) {
#ifdef FAIL_CROSS_ENTROPY_OF_POISSON
  // error: a Poisson has no entropy
  (void)cross_entropy(Poisson(p), Poisson(p));
#else
  (void)kl_divergence(Poisson(p), Poisson(p));
#endif
}

void families(const Tensor<float, 2>& p) {
#ifdef FAIL_FAMILIES
  // error: must be of one family
  (void)kl_divergence(Bernoulli(probs(p)), Normal(p, 1));
#else
  (void)kl_divergence(Normal(0, p), Normal(p, 1));
#endif
}

void rank_zero(Generator& gen, const Tensor<float>& w) {
#ifdef FAIL_RANK_ZERO
  // error: rank 0 has none
  (void)multinomial(gen, w, 1, with_replacement);
#else
  (void)multinomial(gen, w(newaxis), 1, with_replacement);
#endif
}

void cutoff_for_each_category(const Tensor<float, 2, 3>& z) {
#ifdef FAIL_CUTOFF_FOR_EACH_CATEGORY
  // error: one value for each row
  (void)keep_top_p(z, z(0));
#else
  (void)keep_top_p(z, z(all, 0));
#endif
}

}  // namespace
}  // namespace weft::test
