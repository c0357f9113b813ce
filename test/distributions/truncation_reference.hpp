// Top-k, top-p and min-p by sorting, in long double, and rows to try them on.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include <weft/weft.hpp>

namespace weft::test::truncation {

template <std::floating_point T>
using Row = std::vector<T>;

template <std::floating_point T>
Row<T> from_least(Row<T> row, T least) {
  std::ranges::replace_if(
      row, [least](T x) { return x < least; }, -std::numeric_limits<T>::infinity());
  return row;
}

template <std::floating_point T>
Row<T> largest_first(Row<T> row) {
  std::ranges::sort(row, std::greater{});
  return row;
}

template <std::floating_point T>
Row<T> top_k(const Row<T>& row, index_t k) {
  return from_least(row, largest_first(row)[std::min(static_cast<std::size_t>(k), row.size()) - 1]);
}

template <std::floating_point T>
Row<T> top_p(const Row<T>& row, double p) {
  if (p == 1) return row;
  const Row<T> sorted = largest_first(row);
  const auto weight = [&](T x) { return std::exp(static_cast<long double>(x) - sorted[0]); };
  long double total = 0;
  for (const T x : sorted) total += weight(x);
  long double sum = 0;
  return from_least(
      row, *std::ranges::find_if(sorted, [&](T x) { return (sum += weight(x)) >= p * total; }));
}

template <std::floating_point T>
Row<T> min_p(Row<T> row, double p) {
  const long double largest = std::ranges::max(row);
  std::ranges::replace_if(
      row, [&](T x) { return std::exp(x - largest) < p; }, -std::numeric_limits<T>::infinity());
  return row;
}

enum class Pattern : std::uint8_t { normal, peaked, flat, ties, masked, rising, offset };

inline constexpr Pattern patterns[]{Pattern::normal, Pattern::peaked, Pattern::flat,  Pattern::ties,
                                    Pattern::masked, Pattern::rising, Pattern::offset};

/// Seeded logits. Each row has a finite one.
template <std::floating_point T>
Tensor<T, dyn, dyn> logits_of(Pattern pattern, index_t rows, index_t length) {
  std::mt19937 engine(static_cast<unsigned>(length));
  std::normal_distribution<double> normal;
  const auto next = [&](index_t i) -> double {
    const double x = normal(engine);
    switch (pattern) {
      case Pattern::peaked:
        return 30 * x - 100;
      case Pattern::flat:
        return 1.5;
      case Pattern::ties:
        return std::round(x);  // It has both zeros.
      case Pattern::masked:
        return i == length / 2 || engine() % 50 == 0 ? x : -HUGE_VAL;
      case Pattern::rising:
        return 8.0 * static_cast<double>(i) / static_cast<double>(length);
      case Pattern::offset:
        return 1e8 + 8 * x;
      default:
        return 3 * x;
    }
  };
  auto result = empty<T>(rows, length);
  for (index_t i = 0; i != result.size(); ++i) result.data()[i] = static_cast<T>(next(i % length));
  return result;
}

}  // namespace weft::test::truncation
