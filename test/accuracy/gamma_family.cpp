// The bounds that docs/distributions.md states for the gamma family, against the textbook formulas
// in MPFR.
#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include <doctest/doctest.h>

#include "accuracy/hard_rows.hpp"

namespace weft::test {
namespace {

/// Seeded parameters and outcomes, most of them where the textbook formulas cancel.
class HardParameters {
 public:
  long double between(long double low, long double high) {
    return low * std::pow(high / low, std::uniform_real_distribution<long double>()(bits_));
  }
  long double concentration() {
    const auto kind = bits_() % 8;
    return kind == 0 ? 1 : kind < 3 ? between(0.3L, 8) : between(1e-3L, 1e9L);
  }
  long double rate() { return bits_() % 2 == 0 ? between(0.1L, 10) : between(1e-20L, 1e20L); }

  /// `x`, moved by a factor of up to `exp(3 reach)`; or else by far more or far less.
  long double near(long double x, long double reach) {
    const auto kind = bits_() % 4;
    const long double scale = kind == 0 ? between(1e-12L, 1) : kind == 1 ? between(1, 1e5L) : 1;
    const long double steps = std::uniform_real_distribution<long double>(-3, 3)(bits_);
    return x * std::exp(steps * std::min(reach * scale, 8.0L));
  }
  /// The same for a value that a concentration of `a` holds in place.
  long double around(long double x, long double a) { return near(x, 1 / std::sqrt(a)); }
  /// A second concentration beside `a`.
  long double partner(long double a) {
    return bits_() % 4 == 0 ? concentration() : std::clamp(around(a, a), 1e-3L, 1e9L);
  }

 private:
  std::mt19937_64 bits_{7};
};

template <std::invocable<HardParameters&> Make>
HardRows hard_cases(int count, const Make& make) {
  HardParameters parameters;
  HardRows rows;
  for (int i = 0; i != count; ++i) rows.push_back({"", make(parameters)});
  return rows;
}

/// In `double`, the error over the larger of 1 and the result.
struct Allowance {
  long double relative;
  long double floor = 1;
};

/// Checks `results` of each row against `exact(row)`. A `float` is a `double` that has been
/// rounded.
template <element T, expression E, std::invocable<PreciseRow> Exact,
          std::invocable<PreciseRow> Allow>
void check_family(const std::string& what, const Table<T>& table, const E& results,
                  const Exact& exact, const Allow& allowance) {
  static_assert(std::same_as<typename E::value_type, T>);
  const auto actual = by_row(results);
  for (std::size_t i = 0; i != actual.size(); ++i) {
    const PreciseRow row = table.row(i);
    const Precise value = exact(row);
    const auto [relative, floor] = allowance(row);
    const long double size = std::abs(value.rounded());
    const long double rounding = std::same_as<T, float> ? size * format_of<float>.epsilon / 2 : 0;
    const long double bound = rounding + relative * std::max(size, floor);
    std::ostringstream text;
    text.precision(17);
    text << what << " of";
    for (const Precise& x : row) text << ' ' << x.rounded();
    check_bounded(actual[i], {{value, bound}}, format_of<T>, text.str());
  }
}

auto within(long double relative, long double floor = 1) {
  return [=](const PreciseRow& /*row*/) { return Allowance{relative, floor}; };
}

/// Where a quotient of rates, or `1 - x`, is rounded on the way.
Allowance with_rounded_operand(const Precise& concentration) {
  return {3e-14L + 4e-16L * sqrt(concentration).rounded()};
}

Precise log_beta(const PreciseRow& a) {
  return total(each(a, [](const Precise& x) { return lgamma(x); })) - lgamma(total(a));
}

Precise dirichlet_log_prob(const PreciseRow& a, const PreciseRow& x) {
  Precise result = 0 - log_beta(a);
  for (std::size_t i = 0; i != a.size(); ++i) result = result + (a[i] - 1) * log(x[i] / total(x));
  return result;
}

Precise dirichlet_cross_entropy(const PreciseRow& p, const PreciseRow& q) {
  const Precise whole = digamma(total(p));
  Precise result = log_beta(q);
  for (std::size_t i = 0; i != p.size(); ++i)
    result = result - (q[i] - 1) * (digamma(p[i]) - whole);
  return result;
}

Precise gamma_cross_entropy(const Precise& a, const Precise& b, const Precise& c,
                            const Precise& d) {
  return lgamma(c) - c * log(d) - (c - 1) * (digamma(a) - log(b)) + d * a / b;
}

constexpr int family_cases = 1500;

TEST_CASE_TEMPLATE("Gamma keeps its bounds", T, float, double) {
  const Table<T> table(hard_cases(family_cases, [](HardParameters& hard) {
    const long double a = hard.concentration();
    const long double b = hard.rate();
    const long double c = hard.partner(a);
    // The divisor keeps the second rate within the range of float.
    return std::vector{a, b, c, hard.around(b * c / a, c) / std::max(1.0L, c / a / 1e5L),
                       hard.around(std::clamp(a / b, 1e-25L, 1e25L), a)};
  }));
  const auto x = table.view(true);
  const Gamma p(x(all, 0), x(all, 1));
  const Gamma q(x(all, 2), x(all, 3));
  const auto log_prob = [](const PreciseRow& r) {
    return r[0] * log(r[1]) + (r[0] - 1) * log(r[4]) - r[1] * r[4] - lgamma(r[0]);
  };
  const auto entropy = [](const PreciseRow& r) {
    return gamma_cross_entropy(r[0], r[1], r[0], r[1]);
  };
  const auto kl = [&](const PreciseRow& r) {
    return gamma_cross_entropy(r[0], r[1], r[2], r[3]) - entropy(r);
  };
  check_family("log_prob", table, p.log_prob(x(all, 4)), log_prob, within(3e-14L));
  check_family("entropy", table, p.entropy(), entropy, within(3e-14L));
  check_family("KL", table, kl_divergence(p, q), kl,
               [](const PreciseRow& r) { return with_rounded_operand(r[2]); });
}

TEST_CASE_TEMPLATE("Beta keeps its bounds", T, float, double) {
  const Table<T> table(hard_cases(family_cases, [](HardParameters& hard) {
    const long double a = hard.concentration();
    const long double b = hard.partner(a);
    const long double odds = hard.around(a / b, std::min(a, b));
    return std::vector{a, b, hard.partner(a), hard.partner(b),
                       std::min(odds / (1 + odds), 1 - format_of<T>.epsilon)};
  }));
  const auto x = table.view(true);
  const Beta p(x(all, 0), x(all, 1));
  const Beta q(x(all, 2), x(all, 3));
  const auto log_prob = [](const PreciseRow& r) {
    return dirichlet_log_prob({r[0], r[1]}, {r[4], 1 - r[4]});
  };
  const auto entropy = [](const PreciseRow& r) {
    return dirichlet_cross_entropy({r[0], r[1]}, {r[0], r[1]});
  };
  const auto kl = [&](const PreciseRow& r) {
    return dirichlet_cross_entropy({r[0], r[1]}, {r[2], r[3]}) - entropy(r);
  };
  check_family("log_prob", table, p.log_prob(x(all, 4)), log_prob,
               [](const PreciseRow& r) { return with_rounded_operand(r[0]); });
  check_family("entropy", table, p.entropy(), entropy, within(3e-14L));
  check_family("KL", table, kl_divergence(p, q), kl, within(3e-12L));
}

TEST_CASE_TEMPLATE("Dirichlet keeps its bounds", T, float, double) {
  for (const index_t k : {2, 3, 9, 130}) {
    const auto count = static_cast<std::size_t>(k);
    const Table<T> table(hard_cases(family_cases / static_cast<int>(k), [=](HardParameters& hard) {
      std::vector<long double> row(3 * count);
      const long double first = hard.concentration();
      long double mass = 0;
      for (std::size_t i = 0; i != count; ++i) {
        row[i] = hard.partner(first);
        row[count + i] = hard.partner(row[i]);
        mass += row[2 * count + i] = hard.around(row[i], row[i]);
      }
      // Some points are as far off the simplex as they may be.
      mass *= 1 + hard.between(1e-20L, 9e-5L);
      for (std::size_t i = 0; i != count; ++i) row[2 * count + i] /= mass;
      return row;
    }));
    const auto part = [=](const PreciseRow& r, index_t n) {
      return PreciseRow(r.begin() + n * k, r.begin() + (n + 1) * k);
    };
    const auto log_prob = [&](const PreciseRow& r) {
      return dirichlet_log_prob(part(r, 0), part(r, 2));
    };
    const auto entropy = [&](const PreciseRow& r) {
      return dirichlet_cross_entropy(part(r, 0), part(r, 0));
    };
    const auto kl = [&](const PreciseRow& r) {
      return dirichlet_cross_entropy(part(r, 0), part(r, 1)) - entropy(r);
    };
    const auto x = table.view(k == 3);
    const Dirichlet p(x(all, range(0, k)));
    const Dirichlet q(x(all, range(k, 2 * k)));
    check_family("log_prob", table, p.log_prob(x(all, range(2 * k, 3 * k))), log_prob,
                 within(3e-14L, k));
    check_family("entropy", table, p.entropy(), entropy, within(3e-14L, k));
    check_family("KL", table, kl_divergence(p, q), kl, within(3e-12L));
  }
}

TEST_CASE_TEMPLATE("Poisson keeps its bounds", T, float, double) {
  const Table<T> table(hard_cases(family_cases, [](HardParameters& hard) {
    const long double rate = hard.between(1e-6L, 1e9L);
    return std::vector{rate, hard.around(rate, rate), std::round(hard.around(rate, rate))};
  }));
  const auto x = table.view(true);
  const Poisson p(x(all, 0));
  const auto log_prob = [](const PreciseRow& r) {
    return r[2] * log(r[0]) - r[0] - lgamma(r[2] + 1);
  };
  const auto kl = [](const PreciseRow& r) { return r[0] * log(r[0] / r[1]) + r[1] - r[0]; };
  check_family("log_prob", table, p.log_prob(x(all, 2)), log_prob, within(1e-14L, 0));
  check_family("KL", table, kl_divergence(p, Poisson(x(all, 1))), kl, within(1e-14L, 1e-300L));
}

}  // namespace
}  // namespace weft::test
