// The workloads of Kullback-Leibler divergence: their data, and their results by plain loops.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "harness/problem.hpp"

namespace bench {

/// The log-probabilities of `rows` rows of `k` moderate logits.
inline std::vector<double> normalised(const float* logits, index_t rows, index_t k) {
  std::vector<double> result;
  for (const float* row = logits; row != logits + rows * k; row += k) {
    double total = 0;
    for (index_t i = 0; i != k; ++i) total += std::exp(double{row[i]});
    const double log_total = std::log(total);
    for (index_t i = 0; i != k; ++i) result.push_back(row[i] - log_total);
  }
  return result;
}

/// The divergence of each of `m` rows of `q` from each of `n` rows of `p`, by its flat index.
inline auto divergences(const float* p, index_t n, const float* q, index_t m, index_t k) {
  return [log_p = normalised(p, n, k), log_q = normalised(q, m, k), m, k](index_t pair) {
    const double* first = log_p.data() + pair / m * k;
    const double* second = log_q.data() + pair % m * k;
    double total = 0;
    for (index_t i = 0; i != k; ++i) total += std::exp(first[i]) * (first[i] - second[i]);
    return total;
  };
}

/// One row of logits against many, which are each normalised and read once.
struct KlRows : Problem {
  static constexpr auto name = "distributions/kl_rows";
  using Problem::Problem;
  index_t r = side();
  const float* p = input(r);
  const float* q = input(r * r);
  float* out = output(r, divergences(p, 1, q, r, r));
};

/// Every row of logits against every other, so that normalising must be hoisted.
struct KlPairs : Problem {
  static constexpr auto name = "distributions/kl_pairs";
  using Problem::Problem;
  index_t n = sized(256, 32);
  index_t k = sized(1024, 256);
  const float* p = input(n * k);
  const float* q = input(n * k);
  float* out = output(n * n, divergences(p, n, q, n, k));
};

}  // namespace bench
