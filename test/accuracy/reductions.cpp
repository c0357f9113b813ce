// The bounds that docs/numerics.md states for reductions and normalisations, against MPFR.
#include <cstdint>
#include <numeric>

#include <doctest/doctest.h>

#include "accuracy/hard_rows.hpp"

namespace weft::test {
namespace {

using Results = std::vector<Bounded>;
constexpr auto last = axis<-1>;

Precise length_of(const PreciseRow& row) { return static_cast<long double>(row.size()); }

Bounded within(const Precise& value, long double relative) {
  return {value, abs(value) * relative};
}

PreciseRow deviations(const PreciseRow& row) {
  const Precise mean = total(row) / length_of(row);
  return each(row, [&](const Precise& x) { return x - mean; });
}

Precise variance(const PreciseRow& row) {
  return total(each(deviations(row), [](const Precise& x) { return x * x; })) / length_of(row);
}

Results right_sum(const PreciseRow& row, const Format& format) {
  return {{total(row), total_magnitude(row) * (16 * format.epsilon)}};
}

Results right_mean(const PreciseRow& row, const Format& format) {
  const Bounded sum = right_sum(row, format)[0];
  return {{sum.value / length_of(row), sum.bound / length_of(row)}};
}

Results right_integer_mean(const PreciseRow& row, const Format& format) {
  return {within(total(row) / length_of(row), 2 * format.epsilon)};
}

Results right_prod(const PreciseRow& row, const Format& format) {
  const Precise product = std::accumulate(row.begin(), row.end(), Precise(1), std::multiplies<>());
  return {within(product, format.epsilon + length_of(row).rounded() * 0x1p-53L)};
}

Results right_var(const PreciseRow& row, const Format& format) {
  return {within(variance(row), 32 * format.epsilon)};
}

Results right_stddev(const PreciseRow& row, const Format& format) {
  return {within(sqrt(variance(row)), 16 * format.epsilon)};
}

Reference right_layer_norm(double eps) {
  return [eps](const PreciseRow& row, const Format& format) {
    const Precise spread = sqrt(variance(row) + eps);
    const PreciseRow scores = each(deviations(row), [&](const Precise& x) { return x / spread; });
    const Precise peak = largest(each(scores, [](const Precise& x) { return abs(x); }));
    // A constant row gives exact zeros.
    const long double floor = Precise(0) < peak ? format.smallest_normal : 0;
    Results results;
    for (const Precise& x : scores) results.push_back({x, peak * (32 * format.epsilon) + floor});
    return results;
  };
}

Reference right_rms_norm(double eps) {
  return [eps](const PreciseRow& row, const Format& format) {
    const Precise squares = total(each(row, [](const Precise& x) { return x * x; }));
    const Precise root = sqrt(squares / length_of(row) + eps);
    const Precise peak = largest(each(row, [](const Precise& x) { return abs(x); })) / root;
    Results results;
    for (const Precise& x : row) {
      results.push_back({x / root, peak * (16 * format.epsilon) + format.smallest_normal});
    }
    return results;
  };
}

Results right_sample_var(const PreciseRow& row, const Format& format) {
  return {within(variance(row) * length_of(row) / (length_of(row) - 1), 32 * format.epsilon)};
}

Results right_logsumexp(const PreciseRow& row, const Format& format) {
  const Precise rest = log_total(row);
  return {{largest(row) + rest, (abs(largest(row)) + rest) * (16 * format.epsilon)}};
}

/// An exponential's argument is rounded, and may be as large as the logarithm of the range.
long double exponential_error(const Format& format) {
  return format.epsilon == format_of<float>.epsilon ? 1e-5L : 1e-13L;
}

Results right_softmax(const PreciseRow& row, const Format& format) {
  Results results;
  for (const Precise& x : log_probabilities(row)) {
    results.push_back({exp(x), exp(x) * exponential_error(format) + format.smallest});
  }
  return results;
}

Results right_log_softmax(const PreciseRow& row, const Format& format) {
  Results results;
  for (const Precise& x : log_probabilities(row)) {
    results.push_back(within(x, exponential_error(format)));
  }
  return results;
}

template <element T>
void check_moments(const HardRows& rows) {
  check_rows<T>(rows, [](const auto& x) { return var(x, last); }, right_var);
  check_rows<T>(rows, [](const auto& x) { return stddev(x, last); }, right_stddev);
  check_rows<T>(rows, [](const auto& x) { return var(x, last, Correction{1}); }, right_sample_var);
  for (const double eps : {1e-5, 1e-12, 1e-100, 0.0}) {
    CAPTURE(eps);
    check_rows<T>(rows, [eps](const auto& x) { return layer_norm(x, eps); }, right_layer_norm(eps));
    check_rows<T>(rows, [eps](const auto& x) { return rms_norm(x, eps); }, right_rms_norm(eps));
  }
}

template <element T>
void check_exponentials(const HardRows& rows) {
  check_rows<T>(rows, [](const auto& x) { return logsumexp(x, last); }, right_logsumexp);
  check_rows<T>(rows, [](const auto& x) { return softmax(x); }, right_softmax);
  check_rows<T>(rows, [](const auto& x) { return log_softmax(x); }, right_log_softmax);
}

TEST_CASE_TEMPLATE("sums, means and products keep their bounds", T, float, double) {
  for (const index_t length : row_lengths) {
    const HardRows rows = hard_rows(format_of<T>, length);
    check_rows<T>(rows, [](const auto& x) { return sum(x, last); }, right_sum);
    check_rows<T>(rows, [](const auto& x) { return mean(x, last); }, right_mean);
    check_rows<T>(rows, [](const auto& x) { return nanmean(x, last); }, right_mean);
    check_rows<T>(rows, [](const auto& x) { return prod(x, last); }, right_prod);
    // These are added in the loop of their formula, and the second as a table of pairs.
    check_rows<T>(rows, [](const auto& x) { return sum(x * 1, last); }, right_sum);
    check_rows<T>(
        rows, [](const auto& x) { return sum(x(all, newaxis) * ones<T>(35, x.shape()[1]), last); },
        [](const PreciseRow& row, const Format& format) {
          return Results(35, right_sum(row, format)[0]);
        });
  }
}

TEST_CASE_TEMPLATE("spreads keep their bounds", T, float, double) {
  for (const index_t length : row_lengths) check_moments<T>(hard_rows(format_of<T>, length));
}

TEST_CASE_TEMPLATE("normalised exponentials keep their bounds", T, float, double) {
  for (const index_t length : row_lengths) check_exponentials<T>(hard_rows(format_of<T>, length));
}

TEST_CASE_TEMPLATE("a row that threads share keeps the bounds", T, float, double) {
  constexpr index_t length = 600'001;
  for (const HardRow& pattern : hard_rows(format_of<T>, 1001)) {
    if (pattern.kind != "huge halves" && pattern.kind != "shifted offset") continue;
    HardRow row{pattern.kind, {}};
    for (index_t i = 0; i != length; ++i) {
      row.values.push_back(pattern.values[static_cast<std::size_t>(i * 1001 / length)]);
    }
    check_rows<T>({row}, [](const auto& x) { return mean(x, last); }, right_mean);
    check_rows<T>({row}, [](const auto& x) { return stddev(x, last); }, right_stddev);
  }
}

TEST_CASE_TEMPLATE("wide integers keep their digits", T, std::int32_t, std::int64_t,
                   std::uint64_t) {
  using Limits = std::numeric_limits<T>;
  for (const index_t length : row_lengths) {
    const HardRows rows = hard_integer_rows(Limits::lowest(), Limits::max(), length);
    check_rows<T>(rows, [](const auto& x) { return mean(x, last); }, right_integer_mean);
    check_moments<T>(rows);
    if constexpr (std::same_as<T, std::int64_t>) check_exponentials<T>(rows);
  }
}

}  // namespace
}  // namespace weft::test
