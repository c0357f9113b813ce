// What the tests of multinomial and of the distributions share.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <initializer_list>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

namespace weft::test {

inline constexpr float inf = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

template <element T = float>
using Rows = Tensor<T, dyn, dyn>;

/// `count` rows of these values.
template <element T = float>
Rows<T> rows_of(const std::vector<T>& row, index_t count = 1) {
  auto result = empty<T>(count, std::ssize(row));
  for (index_t i = 0; i != count; ++i) std::ranges::copy(row, &result(i, 0));
  return result;
}

/// Seeded values in [low, high).
inline Rows<> noise(index_t rows, index_t columns, float low, float high, unsigned seed = 1) {
  Generator gen(seed);
  return uniform(gen, low, high, shape(rows, columns));
}

/// The elements of a tensor.
template <expression E>
auto elements(const E& t) {
  return std::vector(t.data(), t.data() + t.size());
}

/// Checks that `action` throws an `Exception` with each of `parts` in its message.
template <class Exception = ValueError, std::invocable Action>
void check_throws(std::initializer_list<std::string> parts, const Action& action) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const Exception& error) {
    message = error.what();
  }
  for (const std::string& part : parts) {
    INFO(message, " | expected: ", part);
    CHECK(message.find(part) != std::string::npos);
  }
}

/// Pearson's test of `outcomes` against `weights`, which a fair sampler fails about once in a
/// million. An outcome of weight zero fails it too.
inline bool fits(const std::vector<index_t>& outcomes, const std::vector<double>& weights) {
  std::vector<double> counts(weights.size());
  for (const index_t outcome : outcomes) ++counts.at(static_cast<std::size_t>(outcome));
  double total = 0;
  for (const double weight : weights) total += weight;
  double statistic = 0;
  double freedom = -1;
  for (std::size_t i = 0; i != weights.size(); ++i) {
    if (weights[i] == 0 && counts[i] != 0) return false;
    if (weights[i] == 0) continue;
    const double expected = static_cast<double>(outcomes.size()) * (weights[i] / total);
    statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
    ++freedom;
  }
  // The cube root of a chi-squared variable is close to normal.
  const double variance = 2 / (9 * freedom);
  return std::cbrt(statistic / freedom) < 1 - variance + 4.75 * std::sqrt(variance);
}

}  // namespace weft::test
