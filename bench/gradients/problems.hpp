// The workloads of gradients: their data, and their results by formulas derived by hand.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

#include "distributions/problems.hpp"
#include "harness/problem.hpp"

namespace bench {

/// A problem whose outputs are a value and then its gradients.
struct GradientProblem : Problem {
  using Problem::Problem;
  std::vector<float*> outputs;

 protected:
  using Doubles = std::vector<double>;

  static Doubles zeros(index_t count) { return Doubles(static_cast<std::size_t>(count)); }

  /// A sum of many terms is held to a share of the largest of its array.
  void add_outputs(const std::vector<Doubles>& results) {
    for (const Doubles& result : results) {
      double largest = 0;
      for (const double element : result) largest = std::max(largest, std::abs(element));
      outputs.push_back(output(std::ssize(result), [&](index_t i) { return result.begin()[i]; },
                               {.absolute = 1e-3 * largest}));
    }
  }
};

/// `sum(gelu(x + bias))`, by both.
struct GeluGradient : GradientProblem {
  static constexpr auto name = "gradients/grad_bias_gelu";
  index_t r = side();
  const float* x = input(r * r);
  const float* bias = input(r);

  explicit GeluGradient(Size size) : GradientProblem(size) {
    const double c = std::sqrt(2 / std::numbers::pi);
    std::vector results{zeros(1), zeros(r * r), zeros(r)};
    for (index_t i = 0; i != r * r; ++i) {
      const double v = double{x[i]} + bias[i % r];
      const double t = std::tanh(c * (v + 0.044715 * v * v * v));
      const double slope = (1 + t + v * (1 - t * t) * c * (1 + 3 * 0.044715 * v * v)) / 2;
      results[0][0] += v * (1 + t) / 2;
      results[1].begin()[i] = slope;
      results[2].begin()[i % r] += slope;
    }
    add_outputs(results);
  }

  Shapes shapes() const override { return {{r, r}, {r}, {1}, {r, r}, {r}}; }
};

/// The mean square of `layer_norm(x) * g + b - y`, by all but `y`.
struct NormGradient : GradientProblem {
  static constexpr auto name = "gradients/grad_layer_norm";
  index_t r = side();
  const float* x = input(r * r);
  const float* g = input(r);
  const float* b = input(r);
  const float* y = input(r * r);

  explicit NormGradient(Size size) : GradientProblem(size) {
    std::vector results{zeros(1), zeros(r * r), zeros(r), zeros(r)};
    for (index_t row = 0; row != r; ++row) add_row(row * r, results);
    add_outputs(results);
  }

  Shapes shapes() const override { return {{r, r}, {r}, {r}, {r, r}, {1}, {r, r}, {r}, {r}}; }

 private:
  void add_row(index_t first, std::vector<Doubles>& results) const {
    const auto n = static_cast<double>(r);
    double mean = 0;
    double variance = 0;
    for (index_t j = 0; j != r; ++j) mean += x[first + j] / n;
    for (index_t j = 0; j != r; ++j) variance += std::pow(x[first + j] - mean, 2) / n;
    const double scale = 1 / std::sqrt(variance + 1e-5);
    const auto normed = [&](index_t j) { return (x[first + j] - mean) * scale; };
    double* const dx = results[1].data() + first;
    double along_ones = 0;
    double along_row = 0;
    for (index_t j = 0; j != r; ++j) {
      const double error = normed(j) * g[j] + b[j] - y[first + j];
      const double slope = 2 * error / (n * n);
      results[0][0] += error * error / (n * n);
      results[2].begin()[j] += slope * normed(j);
      results[3].begin()[j] += slope;
      dx[j] = slope * g[j];
      along_ones += dx[j] / n;
      along_row += dx[j] * normed(j) / n;
    }
    for (index_t j = 0; j != r; ++j) dx[j] = scale * (dx[j] - along_ones - normed(j) * along_row);
  }
};

/// The sum of kl_rows, by both sets of logits.
struct KlGradient : GradientProblem {
  static constexpr auto name = "gradients/grad_kl_rows";
  index_t r = side();
  const float* p = input(r);
  const float* q = input(r * r);

  explicit KlGradient(Size size) : GradientProblem(size) {
    std::vector results{zeros(1), zeros(r), zeros(r * r)};
    const Doubles log_p = normalised(p, 1, r);
    for (index_t row = 0; row != r; ++row) {
      const Doubles log_q = normalised(q + row * r, 1, r);
      const double kl = divergence(log_p.data(), log_q.data(), r);
      results[0][0] += kl;
      for (std::size_t j = 0; j != log_p.size(); ++j) {
        results[1][j] += std::exp(log_p[j]) * (log_p[j] - log_q[j] - kl);
        (results[2].data() + row * r)[j] = std::exp(log_q[j]) - std::exp(log_p[j]);
      }
    }
    add_outputs(results);
  }

  Shapes shapes() const override { return {{1, r}, {r, r}, {1}, {1, r}, {r, r}}; }
};

/// The mean cross entropy of `matmul(x, w) + b` with some labels, by `w` and `b`.
struct RegressionGradient : GradientProblem {
  static constexpr auto name = "gradients/grad_regression";
  index_t n = leading(16384, 128);
  index_t d = 784;
  index_t k = 10;
  const float* w = input(d * k, [](float z) { return z / 32; });
  const float* b = input(k);
  const float* x = input(n * d);
  const index_t* labels =
      input<index_t>(n, [this](float z) { return static_cast<index_t>(std::abs(z) * 100) % k; });

  explicit RegressionGradient(Size size) : GradientProblem(size) {
    std::vector results{zeros(1), zeros(d * k), zeros(k)};
    const auto count = static_cast<double>(n);
    for (index_t i = 0; i != n; ++i) {
      std::vector<float> z(b, b + k);
      for (index_t j = 0; j != d * k; ++j) z.begin()[j % k] += x[i * d + j / k] * w[j];
      Doubles slopes = normalised(z.data(), 1, k);
      results[0][0] -= slopes.begin()[labels[i]] / count;
      for (index_t c = 0; c != k; ++c) {
        slopes.begin()[c] = (std::exp(slopes.begin()[c]) - (c == labels[i] ? 1 : 0)) / count;
        results[2].begin()[c] += slopes.begin()[c];
      }
      for (index_t j = 0; j != d * k; ++j)
        results[1].begin()[j] += x[i * d + j / k] * slopes.begin()[j % k];
    }
    add_outputs(results);
  }

  Shapes shapes() const override { return {{d, k}, {k}, {n, d}, {n}, {1}, {d, k}, {k}}; }
};

/// The mean log-likelihood of points under normal components with diagonal covariances, by their
/// means, the logarithms of their spreads, and their logits.
struct MixtureGradient : GradientProblem {
  static constexpr auto name = "gradients/grad_mixture";
  index_t n = leading(16384, 128);
  index_t d = 32;
  index_t k = 16;
  const float* means = input(k * d);
  const float* log_spreads = input(k * d, [](float z) { return z / 10; });
  const float* logits = input(k);
  const float* x = input(n * d);

  explicit MixtureGradient(Size size) : GradientProblem(size) {
    std::vector results{zeros(1), zeros(k * d), zeros(k * d), zeros(k)};
    for (index_t i = 0; i != n; ++i) add_point(x + i * d, results);
    add_outputs(results);
  }

  Shapes shapes() const override { return {{k, d}, {k, d}, {k}, {n, d}, {1}, {k, d}, {k, d}, {k}}; }

 private:
  void add_point(const float* point, std::vector<Doubles>& results) const {
    const auto count = static_cast<double>(n);
    const auto score = [&](index_t j) {
      return (point[j % d] - means[j]) * std::exp(-double{log_spreads[j]});
    };
    const Doubles log_priors = normalised(logits, 1, k);
    Doubles joint = log_priors;
    for (index_t j = 0; j != k * d; ++j) {
      joint.begin()[j / d] -=
          (score(j) * score(j) + std::log(2 * std::numbers::pi)) / 2 + log_spreads[j];
    }
    double total = 0;
    for (double& each : joint) total += each = std::exp(each);
    results[0][0] += std::log(total) / count;
    for (std::size_t c = 0; c != joint.size(); ++c)
      results[3][c] += (joint[c] / total - std::exp(log_priors[c])) / count;
    for (index_t j = 0; j != k * d; ++j) {
      const double share = joint.begin()[j / d] / total / count;
      results[1].begin()[j] += share * score(j) * std::exp(-double{log_spreads[j]});
      results[2].begin()[j] += share * (score(j) * score(j) - 1);
    }
  }
};

}  // namespace bench
