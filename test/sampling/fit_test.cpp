// Goodness of fit. Each test also shows that its statistic rejects a sampler with a small fault.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

constexpr index_t n = index_t{1} << 20U;
using Sample = std::vector<double>;
using Function = double (*)(double);

template <class E>
Sample sample_of(const E& e) {
  const auto t = eval(e);
  return Sample(t.data(), t.data() + t.size());
}

template <class F>
Sample mapped(Sample sample, F f) {
  for (double& x : sample) x = f(x);
  return sample;
}

/// Pearson's test of whole numbers against their probabilities. It is two-sided, at five standard
/// deviations of the cube root, which is nearly normal.
bool fits_cells(const Sample& cells, const Sample& probabilities) {
  Sample counts(probabilities.size());
  for (const double cell : cells) ++counts.at(static_cast<std::size_t>(cell));
  double statistic = 0;
  for (std::size_t i = 0; i != counts.size(); ++i) {
    const double expected = probabilities[i] * static_cast<double>(cells.size());
    statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
  }
  const auto freedom = static_cast<double>(counts.size() - 1);
  const double variance = 2 / (9 * freedom);
  return std::abs(std::cbrt(statistic / freedom) - (1 - variance)) < 5 * std::sqrt(variance);
}

bool fits_equal_cells(const Sample& cells, std::size_t count) {
  return fits_cells(cells, Sample(count, 1 / static_cast<double>(count)));
}

/// Whether `cdf` of the sample is uniform, over cells that halve toward both ends.
bool fits_tails(const Sample& sample, Function cdf) {
  constexpr int deepest = 15;
  Sample probabilities;
  for (int depth = 1; depth <= deepest; ++depth) {
    probabilities.insert(probabilities.end(), 2, std::ldexp(1, -std::min(depth + 1, deepest)));
  }
  const auto cell = [cdf](double x) {
    const double u = cdf(x);
    const int depth =
        -1 - std::ilogb(std::clamp(std::min(u, 1 - u), std::ldexp(0.5, -deepest), 0.49));
    return 2 * (depth - 1) + (u < 0.5 ? 0 : 1);
  };
  return fits_cells(mapped(sample, cell), probabilities);
}

/// The same over equal cells.
bool fits_body(const Sample& sample, Function cdf) {
  return fits_equal_cells(mapped(sample, [cdf](double x) { return std::min(cdf(x) * 64, 63.0); }),
                          64);
}

/// The faults are a scale that is 3% off, and no values in the last 2^-13 of the distribution.
void check_fit(const Sample& sample, Function cdf) {
  CHECK(fits_body(sample, cdf));
  CHECK(fits_tails(sample, cdf));
  CHECK(!fits_body(mapped(sample, [](double x) { return 0.97 * x; }), cdf));
  CHECK(!fits_tails(mapped(sample, [&](double x) { return cdf(x) > 1 - 0x1p-13 ? sample[0] : x; }),
                    cdf));
}

/// Whether pairs of uniform values fill a grid evenly.
bool are_independent(std::span<const double> a, std::span<const double> b) {
  Sample cells(std::min(a.size(), b.size()));
  for (std::size_t i = 0; i != cells.size(); ++i) {
    cells[i] = 16 * std::floor(16 * a[i]) + std::floor(16 * b[i]);
  }
  return fits_equal_cells(cells, 256);
}

/// The fault is that one value in a hundred is shared.
void check_independent(std::span<const double> a, std::span<const double> b) {
  CHECK(are_independent(a, b));
  Sample leaky(b.begin(), b.end());
  for (std::size_t i = 0; i < leaky.size(); i += 100) leaky[i] = a[i];
  CHECK(!are_independent(a, leaky));
}

bool has_mean(const Sample& hits, double p) {
  const auto size = static_cast<double>(hits.size());
  return std::abs(std::reduce(hits.begin(), hits.end()) - size * p) <
         5 * std::sqrt(size * p * (1 - p));
}

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

TEST_CASE_TEMPLATE("the continuous samplers fit their distributions", T, float, double) {
  Generator gen(2024);
  check_fit(sample_of(uniform<T>(gen, shape(n))), [](double x) { return x; });
  check_fit(sample_of(normal<T>(gen, shape(n))), normal_cdf);
  check_fit(sample_of(exponential<T>(gen, shape(n))), [](double x) { return -std::expm1(-x); });
  check_fit(sample_of(gumbel<T>(gen, shape(n))), [](double x) { return std::exp(-std::exp(-x)); });
}

TEST_CASE("uniform and normal fit with parameters") {
  Generator gen(2025);
  check_fit(sample_of(uniform(gen, -3, 5, shape(n))), [](double x) { return (x + 3) / 8; });
  check_fit(sample_of(normal(gen, 2, 0.5, shape(n))),
            [](double x) { return normal_cdf((x - 2) / 0.5); });
}

TEST_CASE_TEMPLATE("gamma and beta fit their distributions", T, float, double) {
  Generator gen(2026);
  check_fit(sample_of(gamma<T>(gen, 0.5, shape(n))),
            [](double x) { return std::erf(std::sqrt(x)); });
  check_fit(sample_of(gamma<T>(gen, 1, shape(n))), [](double x) { return -std::expm1(-x); });
  check_fit(sample_of(gamma<T>(gen, 3, shape(n))),
            [](double x) { return 1 - std::exp(-x) * (1 + x + x * x / 2); });
  check_fit(sample_of(beta<T>(gen, 0.25, 1, shape(n))),
            [](double x) { return std::sqrt(std::sqrt(x)); });
  check_fit(sample_of(beta<T>(gen, 2, 2, shape(n))), [](double x) { return x * x * (3 - 2 * x); });
}

/// Whether counts fit the probabilities `exp(log_mass(k))`. Each end that is rare is one cell.
template <class F>
bool fits_counts(const Sample& counts, F log_mass) {
  constexpr double rare = 20.0 / n;
  double first = 0;
  Sample probabilities{std::exp(log_mass(first))};
  while (probabilities[0] < rare) probabilities[0] += std::exp(log_mass(++first));
  double last = first;
  double rest = 1 - probabilities[0];
  for (; rest > 4 * rare; rest -= probabilities.back()) {
    probabilities.push_back(std::exp(log_mass(++last)));
  }
  probabilities.back() += rest;
  return fits_cells(mapped(counts, [&](double k) { return std::clamp(k, first, last) - first; }),
                    probabilities);
}

/// The fault is a mean that is 0.02 standard deviations off.
TEST_CASE("poisson and binomial fit their distributions, on both sides of mean 16") {
  Generator gen(2027);
  for (const double mean : {3.0, 15.9, 16.2, 900.0}) {
    CAPTURE(mean);
    const double faulty = mean + 0.02 * std::sqrt(mean);
    const auto events = [](double rate) {
      return [rate](double k) { return k * std::log(rate) - rate - std::lgamma(k + 1); };
    };
    const Sample poissons = sample_of(poisson(gen, mean, shape(n)));
    CHECK(fits_counts(poissons, events(mean)));
    CHECK(!fits_counts(poissons, events(faulty)));

    const double trials = std::round(mean / 0.3);
    const auto hits = [trials](double p) {
      return [trials, p](double k) {
        return std::lgamma(trials + 1) - std::lgamma(k + 1) - std::lgamma(trials - k + 1) +
               k * std::log(p) + (trials - k) * std::log1p(-p);
      };
    };
    const Sample binomials = sample_of(binomial(gen, trials, 0.3, shape(n)));
    CHECK(fits_counts(binomials, hits(0.3)));
    CHECK(!fits_counts(binomials, hits(faulty / trials)));
  }
}

TEST_CASE("randint has none of the bias of a remainder") {
  Generator gen(5);
  CHECK(fits_equal_cells(sample_of(randint(gen, 0, 100, shape(n))), 100));
  const auto remainder = [](double modulus) {
    return [modulus](double x) { return std::fmod(x, modulus); };
  };
  CHECK(!fits_equal_cells(mapped(sample_of(randint(gen, 0, 1024, shape(n))), remainder(100)), 100));

  // Three quarters of a power of two is the worst count for a sampler with too few bits.
  for (const unsigned bits : {30U, 62U}) {
    const std::uint64_t third = std::uint64_t{1} << bits;
    const auto draws = eval(randint<std::uint64_t>(gen, 0, 3 * third, shape(n)));
    Sample cells;
    Sample starved;
    for (const std::uint64_t x : std::span(draws.data(), static_cast<std::size_t>(n))) {
      const std::uint64_t part = x / third;
      cells.push_back(static_cast<double>(3 * part + x % 3));
      // What multiplying a number with only two bits more than `third` would give.
      const std::uint64_t coarse = 3 * (x % 4) / 4;
      starved.push_back(static_cast<double>(3 * part + coarse));
    }
    CHECK(fits_equal_cells(cells, 9));
    CHECK(!fits_equal_cells(starved, 9));
  }
}

TEST_CASE("bernoulli hits as often as p says") {
  Generator gen(6);
  for (const double p : {1e-3, 0.1, 0.5, 0.9, 0.999}) {
    const double biased = p + 0.25 * std::min(p, 1 - p);
    CHECK(has_mean(sample_of(bernoulli(gen, p, shape(n))), p));
    CHECK(has_mean(sample_of(bernoulli(gen, full<double>(p, n))), p));
    CHECK(!has_mean(sample_of(bernoulli(gen, biased, shape(n))), p));
  }
}

TEST_CASE("streams, sequences, seeds and neighbours are independent") {
  const auto draws = [](Generator gen, std::uint64_t skipped = 0) {
    gen.discard(skipped);
    return sample_of(uniform<double>(gen, shape(n)));
  };
  const Sample first = draws(Generator(0));
  check_independent(first, draws(Generator(0), 1));
  check_independent(first, draws(Generator(0, 1)));
  check_independent(first, draws(Generator(1)));
  check_independent(draws(Generator(0, 1)), draws(Generator(0), 1));
  check_independent(draws(Generator(0, 1)), draws(Generator(1)));
  for (const std::size_t lag : {1U, 2U, 3U, 4U, 32U}) {
    check_independent(first, std::span(first).subspan(lag));
  }
  // The bits after the first 32 are the next plane.
  check_independent(first,
                    mapped(first, [](double u) { return u * 0x1p32 - std::floor(u * 0x1p32); }));
}

}  // namespace
}  // namespace weft::test
