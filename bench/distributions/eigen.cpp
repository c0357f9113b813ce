// The divergences in Eigen, tuned by hand: cut into rows, with what does not vary hoisted, under
// OpenMP. They have no checks and no guards for zeros.
#include <memory>

#include "distributions/problems.hpp"
#include "harness/eigen.hpp"
#include "harness/entry.hpp"

namespace bench {
namespace {

/// Room for hoisted operands, which the timed call can copy.
auto room(index_t count) { return std::make_shared<Eigen::ArrayXf>(count); }

float log_total(const float* logits, index_t k) {
  const float largest = array(logits, k).maxCoeff();
  return largest + std::log((array(logits, k) - largest).exp().sum());
}

void normalise(const float* logits, index_t k, float* result) {
  array(result, k) = array(logits, k) - log_total(logits, k);
}

auto kl_rows(const KlRows& p) {
  return [&p, logs = room(p.r), weights = room(p.r)] {
    normalise(p.p, p.r, logs->data());
    *weights = logs->exp();
    for_each_row(p.r, [&](index_t i) {
      const float* row = p.q + i * p.r;
      const float shift = log_total(row, p.r);
      p.out[i] = (*weights * (*logs - array(row, p.r))).sum() + shift;
    });
  };
}

auto kl_pairs(const KlPairs& p) {
  return [&p, log_p = room(p.n * p.k), weights = room(p.n * p.k), log_q = room(p.n * p.k)] {
    for_each_row(p.n, [&](index_t j) { normalise(p.q + j * p.k, p.k, log_q->data() + j * p.k); });
    for_each_row(p.n, [&](index_t i) {
      auto logs = array(log_p->data() + i * p.k, p.k);
      auto chances = array(weights->data() + i * p.k, p.k);
      normalise(p.p + i * p.k, p.k, logs.data());
      chances = logs.exp();
      for (index_t j = 0; j != p.n; ++j) {
        p.out[i * p.n + j] = (chances * (logs - array(log_q->data() + j * p.k, p.k))).sum();
      }
    });
  };
}

const Entries entries(Contestant::eigen, kl_rows, kl_pairs);

}  // namespace
}  // namespace bench
