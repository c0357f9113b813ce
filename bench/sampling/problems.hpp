// The sampling workloads: their data, and their results by plain loops over the stored draws.
#pragma once

#include <algorithm>
#include <cmath>

#include <weft/weft.hpp>

#include "harness/problem.hpp"

namespace bench {

/// Every call starts from this generator, so that it has one right result.
inline constexpr weft::Generator fresh_generator(42);

/// Zeroes a tenth of the elements at random, and scales the rest.
struct Dropout : Problem {
  static constexpr auto name = "sampling/dropout";
  static constexpr double keep_rate = 0.9;
  using Problem::Problem;
  index_t n = length();
  const float* x = input(n);
  weft::Tensor<bool, weft::dyn> kept = mask();
  float* out = output(n, [this](index_t i) { return kept(i) ? x[i] / keep_rate : 0; });

  [[nodiscard]] weft::Tensor<bool, weft::dyn> mask() const {
    weft::Generator gen = fresh_generator;
    return bernoulli(gen, keep_rate, weft::shape(n));
  }
};

/// The mean payoff of a call option, over paths that need not be stored.
struct MonteCarlo : Problem {
  static constexpr auto name = "sampling/monte_carlo";
  static constexpr double drift = 0.03;
  static constexpr double volatility = 0.2;
  using Problem::Problem;
  index_t n = length();
  float* out = output(1, [this](index_t /*i*/) { return mean_payoff(); }, {.absolute = 0});

  [[nodiscard]] double mean_payoff() const {
    weft::Generator gen = fresh_generator;
    const auto z = eval(normal(gen, weft::shape(n)));
    double total = 0;
    for (index_t i = 0; i < n; ++i) total += std::max(std::expm1(drift + volatility * z(i)), 0.0);
    return total / static_cast<double>(n);
  }
};

}  // namespace bench
