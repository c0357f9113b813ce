// The workloads that only fill an array with draws. Every contestant's result is held against the
// exact distribution.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "harness/problem.hpp"

namespace bench {

/// An array of random values, which has no one right result.
template <class T>
struct RandomArray : Problem {
  using Problem::Problem;
  index_t n = leading(1 << 22, 1 << 14);
  T* out = output<T>(n, [](index_t /*i*/) { return 0; });

  Shapes shapes() const override { return {{n}}; }
  index_t draws() const override { return n; }
  std::string mismatch() const override { return implausibility(); }
  std::string implausibility() const override = 0;
};

/// Independent draws from `Law`, which has a `mean`, a `variance`, a `least` value and a `cdf`.
template <class T, class Law>
struct DrawsOf : RandomArray<T>, Law {
  using RandomArray<T>::RandomArray;

  /// Looks at their mean, and at how many lie below each of nine points.
  std::string implausibility() const override {
    const T* const first = this->out;
    const T* const last = first + this->n;
    const auto count = static_cast<double>(this->n);
    double total = 0;
    for (const T* x = first; x != last; ++x) {
      if (!(*x >= Law::least)) return "element " + std::to_string(x - first) + " is no draw";
      total += *x;
    }
    std::string fault =
        Problem::outlier("the mean", total / count, Law::mean, Law::variance / count);
    for (int step = -4; step <= 4 && fault.empty(); ++step) {
      const double point = Law::mean + step * 0.6 * std::sqrt(Law::variance);
      const double share = point < Law::least ? 0 : Law::cdf(point);
      const auto below = std::count_if(first, last, [=](T x) { return x <= point; });
      fault =
          Problem::outlier(("the count up to " + std::to_string(point)).c_str(),
                           static_cast<double>(below), count * share, count * share * (1 - share));
    }
    return fault;
  }
};

/// The sum of the probabilities of the counts up to `x`, from their logarithms.
template <std::invocable<double> LogProbability>
double total_up_to(double x, const LogProbability& log_probability) {
  double total = 0;
  for (int k = 0; k <= x; ++k) total += std::exp(log_probability(k));
  return total;
}

struct NormalLaw {
  static constexpr auto name = "sampling/normal";
  static constexpr double mean = 0;
  static constexpr double variance = 1;
  static constexpr double least = std::numeric_limits<float>::lowest();
  static double cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }
};

struct GammaLaw {
  static constexpr auto name = "sampling/gamma";
  static constexpr float concentration = 2.5;
  static constexpr double mean = concentration;
  static constexpr double variance = concentration;
  static constexpr double least = 0;

  /// By the power series of the incomplete gamma function.
  static double cdf(double x) {
    return total_up_to(100, [=](double k) {
      return (concentration + k) * std::log(x) - x - std::lgamma(concentration + k + 1);
    });
  }
};

template <bool IsLarge>
struct PoissonLaw {
  static constexpr auto name = IsLarge ? "sampling/poisson_large" : "sampling/poisson_small";
  static constexpr double rate = IsLarge ? 1000 : 4;
  static constexpr double mean = rate;
  static constexpr double variance = rate;
  static constexpr double least = 0;

  static double cdf(double x) {
    return total_up_to(x, [](double k) { return k * std::log(rate) - rate - std::lgamma(k + 1); });
  }
};

template <bool IsLarge>
struct BinomialLaw {
  static constexpr auto name = IsLarge ? "sampling/binomial_large" : "sampling/binomial_small";
  static constexpr int trials = IsLarge ? 10'000 : 20;
  static constexpr double chance = 0.3;
  static constexpr double mean = trials * chance;
  static constexpr double variance = mean * (1 - chance);
  static constexpr double least = 0;

  static double cdf(double x) {
    return total_up_to(x, [](double k) {
      return std::lgamma(trials + 1) - std::lgamma(k + 1) - std::lgamma(trials - k + 1) +
             k * std::log(chance) + (trials - k) * std::log1p(-chance);
    });
  }
};

using NormalDraws = DrawsOf<float, NormalLaw>;
using GammaDraws = DrawsOf<float, GammaLaw>;
template <bool IsLarge>
using PoissonDraws = DrawsOf<int, PoissonLaw<IsLarge>>;
template <bool IsLarge>
using BinomialDraws = DrawsOf<int, BinomialLaw<IsLarge>>;

/// The numbers below `n` in a random order.
struct Permutation : RandomArray<index_t> {
  static constexpr auto name = "sampling/permutation";
  using RandomArray::RandomArray;

  /// Each must be there once, and about half must be larger than the one before.
  std::string implausibility() const override {
    std::vector<bool> is_seen(static_cast<std::size_t>(n));
    double rises = 0;
    for (index_t i = 0; i != n; ++i) {
      if (out[i] < 0 || out[i] >= n || is_seen[static_cast<std::size_t>(out[i])]) {
        return "element " + std::to_string(i) + " is out of range or repeated";
      }
      is_seen[static_cast<std::size_t>(out[i])] = true;
      if (i != 0 && out[i] > out[i - 1]) ++rises;
    }
    const auto count = static_cast<double>(n);
    return outlier("the number of rises", rises, (count - 1) / 2, (count + 1) / 12);
  }
};

}  // namespace bench
