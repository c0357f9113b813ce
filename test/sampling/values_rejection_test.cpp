// The samplers that retry, against their description in docs/sampling.md in plain scalar code.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include <doctest/doctest.h>

#include <weft/weft.hpp>

#include "sampling/reference.hpp"

namespace weft::test {
namespace {

using Long = long double;
constexpr index_t many = 3001;

/// The words of one element's attempts in order, where each takes `per_attempt`.
class Attempts {
 public:
  Attempts(const PlainStream& stream, index_t i, unsigned per_attempt, unsigned first_plane = 0)
      : stream_(stream), i_(i), per_attempt_(per_attempt), first_plane_(first_plane) {}

  std::uint32_t next() {
    const unsigned j = taken_++;
    if (j < per_attempt_) return stream_.word(i_, first_plane_ + j);
    return stream_.own_block(i_, first_plane_ + 8 + (j - per_attempt_) / 4)[(j - per_attempt_) % 4];
  }

  template <class T>
  Fraction next_fraction() {
    const std::uint32_t high = next();
    return Fraction::of<T>(joined(sizeof(T) == 8 ? next() : 0, high));
  }

 private:
  PlainStream stream_;
  index_t i_;
  unsigned per_attempt_;
  unsigned first_plane_;
  unsigned taken_ = 0;
};

/// The logarithm of a draw, and the error that rounding may give it.
struct LogDraw {
  Long value;
  Long error;
};

template <class T>
LogDraw plain_log_gamma(const PlainStream& stream, index_t i, Long a, unsigned first_plane = 0) {
  constexpr unsigned words = sizeof(T) / 2;
  const Long d = a + (a < 1 ? 1 : 0) - 1.0L / 3;
  const Long depth =
      a < 1 ? Attempts(stream, i, 2, first_plane + words).next_fraction<T>().exponential() / a : 0;
  for (Attempts attempts(stream, i, words, first_plane);;) {
    const Long z = attempts.next_fraction<T>().normal();
    const Long e = attempts.next_fraction<T>().exponential();
    const Long t = z / std::sqrt(9 * d);
    if (t > -1 && e + z * z / 2 + d * (3 * std::log1p(t) - t * (3 + t * (3 + t))) > 0) {
      return {std::log(d) + 3 * std::log1p(t) - depth,
              std::numeric_limits<T>::epsilon() * (4 + 4 * depth + 12 * std::abs(t) / (1 + t))};
    }
  }
}

/// Whether `x` is within a relative `error` of `expected`, once that is at least the least normal.
template <class T>
bool is_near(T x, Long expected, Long error) {
  const Long wanted = std::max<Long>(expected, std::numeric_limits<T>::min());
  return std::abs(x - wanted) <= error * wanted;
}

/// `values` over and over, so that each pack has all of them.
template <class T>
Tensor<T, dyn> cycled(std::initializer_list<double> values) {
  auto result = empty<T>(many);
  for (index_t i = 0; i != many; ++i) {
    result(i) = static_cast<T>(values.begin()[static_cast<std::size_t>(i) % values.size()]);
  }
  return result;
}

TEST_CASE_TEMPLATE("gamma, its logarithm and beta follow their description", T, float, double) {
  const auto a = cycled<T>({1e-3, 0.3, 0.999, 1, 1, 2.5, 1e9});
  const auto b = cycled<T>({1e-3, 0.5, 1, 40, 1});
  Generator gen(11);
  const auto draws = eval(gamma<T>(gen, a, shape(many)));
  const auto logarithms = eval(detail::log_gamma_draws<T>(gen, a, shape(many)));
  const auto shares = eval(beta<T>(gen, a, b, shape(many)));
  CHECK(gen.position() == 3);
  index_t wrong = 0;
  for (index_t i = 0; i != many; ++i) {
    const LogDraw draw = plain_log_gamma<T>(PlainStream(11), i, a(i));
    wrong += is_near(draws(i), std::exp(draw.value), draw.error) ? 0 : 1;

    const LogDraw logarithm = plain_log_gamma<T>(PlainStream(11, 0, 1), i, a(i));
    wrong += std::abs(logarithms(i) - logarithm.value) < 4 * logarithm.error ? 0 : 1;

    const LogDraw x = plain_log_gamma<T>(PlainStream(11, 0, 2), i, a(i));
    const LogDraw y = plain_log_gamma<T>(PlainStream(11, 0, 2), i, b(i), 1U << 31U);
    wrong += is_near(shares(i), 1 / (1 + std::exp(y.value - x.value)), x.error + y.error) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

/// A Poisson distribution is one with `p` 0 and no `trials`.
struct PlainCounts {
  double mean;
  double p = 0;
  double trials = std::numeric_limits<double>::infinity();

  [[nodiscard]] Long mass(Long k) const {
    if (k < 0 || k > trials) return 0;
    if (mean == 0) return k == 0 ? 1 : 0;
    if (p == 0) return std::exp(k * std::log(Long{mean}) - mean - std::lgamma(k + 1));
    return std::exp(std::lgamma(trials + 1.0L) - std::lgamma(k + 1) - std::lgamma(trials - k + 1) +
                    k * std::log(Long{p}) + (trials - k) * std::log1p(-Long{p}));
  }

  [[nodiscard]] index_t inverted(const PlainStream& stream, index_t i) const {
    Long rest = Fraction::of<double>(stream.bits(i)).u;
    for (index_t k = 0;; ++k) {
      rest -= mass(static_cast<Long>(k));
      if (rest <= 0) return k;
    }
  }

  [[nodiscard]] index_t accepted(const PlainStream& stream, index_t i) const {
    const Long b = 1.15L + 2.53L * std::sqrt(mean * (1 - Long{p}));
    const Long a = 0.0248L * b + 0.01L * p - 0.0873L;
    for (Attempts attempts(stream, i, 2);;) {
      const std::uint32_t first = attempts.next();
      const std::uint32_t second = attempts.next();
      const Long u = (first + (second % 4096 + 0.5L) / 4096) / 0x1p32L - 0.5L;
      const Long s = 0.5L - std::abs(u);
      const Long k = std::floor(mean + 0.5L + (2 * a / s + b) * u);
      if ((second + 0.5L) / 0x1p32L * (1.13L + 1.6L / b) < mass(k) * (a / (s * s) + b)) {
        return static_cast<index_t>(k);
      }
    }
  }

  [[nodiscard]] index_t draw(const PlainStream& stream, index_t i) const {
    return mean < 16 ? inverted(stream, i) : accepted(stream, i);
  }
};

index_t plain_binomial(const PlainStream& stream, index_t i, double trials, double p) {
  const double rarer = std::min(p, 1 - p);
  const index_t count = PlainCounts{trials * rarer, rarer, trials}.draw(stream, i);
  return p > 0.5 ? static_cast<index_t>(trials) - count : count;
}

TEST_CASE("poisson follows its description, with one rate and with all in each pack") {
  const PlainStream plain(12);
  const auto rates = cycled<double>({0, 1e-300, 0.2, 3, 15.999, 16, 30, 1000.5, 1e9, 2e9, 7});
  const auto draws_for = [](const auto& rate) {
    Generator gen(12);
    return eval(poisson(gen, rate, shape(many)));
  };
  CHECK(mismatches(draws_for(rates),
                   [&](index_t i) { return PlainCounts{rates(i)}.draw(plain, i); }) == 0);
  for (index_t j = 0; j != 10; ++j) {
    const double rate = rates(j);
    CAPTURE(rate);
    CHECK(mismatches(draws_for(rate),
                     [&](index_t i) { return PlainCounts{rate}.draw(plain, i); }) == 0);
  }
}

TEST_CASE("binomial follows its description, with one law and with all in each pack") {
  const PlainStream plain(13);
  const auto trials = cycled<double>({0, 1, 20, 31, 32, 54, 1000, 2e9});
  const auto chances = cycled<double>({0, 1e-9, 0.3, 0.5, 0.7, 0.99, 1});
  const auto draws_for = [](const auto& count, const auto& p) {
    Generator gen(13);
    return eval(binomial(gen, count, p, shape(many)));
  };
  CHECK(mismatches(draws_for(trials, chances), [&](index_t i) {
          return plain_binomial(plain, i, trials(i), chances(i));
        }) == 0);
  for (index_t j = 0; j != 56; ++j) {
    const double count = trials(j);
    const double p = chances(j);
    CAPTURE(count);
    CAPTURE(p);
    CHECK(mismatches(eval(draws_for(count, p)(range(0, 300))),
                     [&](index_t i) { return plain_binomial(plain, i, count, p); }) == 0);
  }
}

TEST_CASE("where the first word leaves an inversion open, the second decides") {
  const Long u = Fraction::of<double>(PlainStream(14).bits(70)).u;
  // The probability of 0 is just above `u`, and then just below it.
  for (const auto& [shift, count] : {std::pair{1e-12L, 0}, std::pair{-1e-12L, 1}}) {
    Generator gen(14);
    CHECK(eval(poisson(gen, static_cast<double>(-std::log(u + shift)), shape(200)))(70) == count);
  }
}

TEST_CASE("an inversion ends for the largest words, within the range of its law") {
  using V = detail::Pack<double, 1>;
  const detail::Words<1> ones(~0U);
  index_t wrong = 0;
  for (int step = 1; step != 500; ++step) {
    const double mean = step * 0.032;
    wrong += invert_counts(detail::PoissonLaw<1>(V(mean)), ones, ones).part[0] < 60 ? 0 : 1;
    for (const double extra : {0.0, 1.0, 9.0, 1e3, 1e9}) {
      const double trials = std::ceil(2 * mean) + extra;
      const detail::BinomialLaw<1> law(V(trials), V(mean / trials));
      wrong += invert_counts(law, ones, ones).part[0] <= std::min(trials, 60.0) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace weft::test
