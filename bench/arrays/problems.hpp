// Scans, sorts, scatters and products: their data, and their results by the standard algorithms.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "harness/problem.hpp"

namespace bench {

/// The running sum along one axis of a square. Its terms are whole, so that all get it exactly.
template <int Axis>
struct RunningSum : Problem {
  static constexpr auto name = Axis == 0 ? "arrays/cumsum_first" : "arrays/cumsum_last";
  using Problem::Problem;
  index_t n = side();
  const float* x = input(n * n, [](float z) { return std::round(8 * z); });
  std::vector<double> totals = std::vector<double>(static_cast<std::size_t>(n));
  float* out = output(n * n, [this](index_t i) {
    return totals[static_cast<std::size_t>(Axis == 0 ? i % n : i / n)] += x[i];
  });

  Shapes shapes() const override { return {{n, n}, {n, n}}; }
};

/// The positions of `count` values in rising order. Equal values are first moved apart, so that a
/// sort need not be stable to agree.
inline std::vector<index_t> order_without_ties(float* values, index_t count) {
  std::vector<index_t> order(static_cast<std::size_t>(count));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [values](index_t i) { return values[i]; });
  float least = -std::numeric_limits<float>::infinity();
  for (const index_t i : order) {
    values[i] = std::max(values[i], least);
    least = std::nextafter(values[i], std::numeric_limits<float>::infinity());
  }
  return order;
}

struct Unsorted : Problem {
  using Problem::Problem;
  index_t n = sized(1 << 22, 1 << 14);
  float* x = input(n);
  std::vector<index_t> order = order_without_ties(x, n);

  [[nodiscard]] index_t ranked(index_t i) const { return order[static_cast<std::size_t>(i)]; }
  Shapes shapes() const override { return {{n}, {n}}; }
};

struct Sort : Unsorted {
  static constexpr auto name = "arrays/sort";
  using Unsorted::Unsorted;
  float* out = output(n, [this](index_t i) { return x[ranked(i)]; }, {0, 0});
};

struct Argsort : Unsorted {
  static constexpr auto name = "arrays/argsort";
  using Unsorted::Unsorted;
  index_t* out = output<index_t>(n, [this](index_t i) { return ranked(i); }, {0, 0});
};

/// The positions of the largest logits of each row.
struct TopK : Problem {
  static constexpr auto name = "arrays/topk";
  static constexpr index_t columns = 50257;
  static constexpr index_t k = 50;
  using Problem::Problem;
  index_t rows = sized(64, 1);
  float* x = input(rows * columns);
  std::vector<index_t> order;
  index_t* out = output<index_t>(rows * k,
                                 [this](index_t i) {
                                   if (i % k == 0)
                                     order = order_without_ties(x + i / k * columns, columns);
                                   return order.rbegin()[i % k];
                                 },
                                 {0, 0});

  Shapes shapes() const override { return {{rows, columns}, {rows, k}}; }
};

/// Adds whole values into bins that are chosen evenly.
template <index_t Bins>
struct ScatterAdd : Problem {
  static constexpr auto name = Bins == 64 ? "arrays/scatter_few" : "arrays/scatter_many";
  using Problem::Problem;
  index_t n = sized(1 << 22, 1 << 14);
  index_t bins = std::min(Bins, n / 4);
  const index_t* indices = input<index_t>(n, [this](float z) {
    return std::min(static_cast<double>(bins) * std::erfc(z / std::sqrt(2.0)) / 2,
                    static_cast<double>(bins - 1));
  });
  const float* values = input(n, [](float z) { return std::round(8 * z); });
  std::vector<double> added = totals();
  float* out = updated(input(bins, [](float) { return 0; }), bins, [this](float old, index_t i) {
    return old + added[static_cast<std::size_t>(i)];
  });

  [[nodiscard]] std::vector<double> totals() const {
    std::vector<double> sums(static_cast<std::size_t>(bins));
    for (index_t i = 0; i != n; ++i) sums[static_cast<std::size_t>(indices[i])] += values[i];
    return sums;
  }

  Shapes shapes() const override { return {{n}, {n}, {bins}}; }
};

/// The product of two squares; in a layer, with a bias and `gelu` after it.
template <bool IsLayer>
struct Product : Problem {
  static constexpr auto name = "arrays/matmul_gelu";
  using Problem::Problem;
  index_t n = sized(1024, 128);
  const float* a = input(n * n);
  const float* b = input(n * n, [this](float z) { return z / std::sqrt(static_cast<float>(n)); });
  const float* bias = input(n);
  std::vector<double> row;
  float* out = output(n * n, [this](index_t i) {
    if (i % n == 0) multiply_row(i / n);
    const double z = row[static_cast<std::size_t>(i % n)] + (IsLayer ? bias[i % n] : 0);
    return IsLayer ? z / 2 * (1 + std::tanh(0.7978845608028654 * (z + 0.044715 * z * z * z))) : z;
  });

  void multiply_row(index_t i) {
    row.assign(static_cast<std::size_t>(n), 0);
    for (index_t k = 0; k != n; ++k) {
      for (index_t j = 0; j != n; ++j)
        row[static_cast<std::size_t>(j)] += double{a[i * n + k]} * b[k * n + j];
    }
  }
};

struct Product4x4 : Problem {
  static constexpr auto name = "small/matmul_4x4";
  using Problem::Problem;
  const float* a = input(16);
  const float* b = input(16);
  float* out = output(16, [this](index_t i) {
    double total = 0;
    for (index_t k = 0; k != 4; ++k) total += double{a[i / 4 * 4 + k]} * b[k * 4 + i % 4];
    return total;
  });
};

}  // namespace bench
