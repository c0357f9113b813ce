// The Poisson and binomial distributions, in the form that their samplers need. A *law* is a class
// template on the number of lanes. It takes any parameters, since padding and unchecked data can be
// anything.
#pragma once

#include <concepts>
#include <numbers>

#include <weft/kernels/math/exp.hpp>
#include <weft/kernels/math/gamma.hpp>

namespace weft::detail {

/// The largest rate and number of trials. With it every draw is an `int32_t`.
inline constexpr double largest_count_parameter = 2e9;

/// A smaller mean is drawn by inversion, and any other by rejection.
inline constexpr double least_rejection_mean = 16;

/// The probability of 0, and that of `k` over that of `k - 1`, which is `rise / k - fall`.
template <math::double_lanes V>
struct CountRecurrence {
  V first;
  V rise;
  V fall;
};

/// A probability as `exp(exponent) / sqrt(2 pi spread)`.
template <float_lanes V>
struct CountMass {
  V exponent;
  V spread;
};

/// The Poisson probability of `k`, which is `gap` above the rate. No large terms cancel.
template <float_lanes V>
WEFT_INLINE CountMass<V> poisson_mass(V k, V gap, V inverse_rate) {
  const V next = k + V(1);
  const V t = (gap + V(1)) * inverse_rate;
  // The series starts above 2.
  const V excess =
      select(k < V(2), select(k < V(1), V(0.08106146679532726), V(0.04134069595540929)),
             math::stirling_excess(next));
  return {-mul_add(k, math::log1p_excess(t), mul_add(t, gap, excess)), next};
}

inline namespace WEFT_PACK_NAMESPACE {

template <int N>
class PoissonLaw {
  using V = Pack<double, N>;

 public:
  static constexpr std::size_t parameters = 1;

  WEFT_INLINE explicit PoissonLaw(V rate)
      : rate_(smaller(larger(rate, V(0)), V(largest_count_parameter))) {}

  [[nodiscard]] WEFT_INLINE V mean() const { return rate_; }
  [[nodiscard]] WEFT_INLINE V variance() const { return rate_; }
  /// The chance of one trial, of which there are infinitely many.
  [[nodiscard]] WEFT_INLINE V chance() const { return V(0); }
  /// No draw is above this.
  [[nodiscard]] WEFT_INLINE V most() const { return V(0x7fffffff); }
  /// The draw for a count of this law.
  [[nodiscard]] WEFT_INLINE V result(V count) const { return count; }

  /// This law where `mask` is set, and elsewhere one with the given mean.
  [[nodiscard]] WEFT_INLINE PoissonLaw where(typename V::mask_type mask, double mean) const {
    return PoissonLaw(select(mask, rate_, V(mean)));
  }

  /// For a small mean.
  [[nodiscard]] WEFT_INLINE CountRecurrence<V> recurrence() const {
    return {math::moderate_exp(-rate_), rate_, V(0)};
  }

  /// The probability of `k` for a large mean, computed in `T`.
  template <std::floating_point T>
  [[nodiscard]] WEFT_INLINE auto mass(V k) const {
    return poisson_mass(convert<T>(k), convert<T>(k - rate_), Pack<T, N>(1) / convert<T>(rate_));
  }

 private:
  V rate_;
};

/// It counts the rarer outcome.
template <int N>
class BinomialLaw {
  using V = Pack<double, N>;

 public:
  static constexpr std::size_t parameters = 2;

  WEFT_INLINE BinomialLaw(V n, V p)
      : n_(floor(smaller(larger(n, V(0)), V(largest_count_parameter)))),
        p_(larger(smaller(p, V(1) - p), V(0))),
        counts_failures_(V(0.5) < p) {}

  [[nodiscard]] WEFT_INLINE V mean() const { return n_ * p_; }
  [[nodiscard]] WEFT_INLINE V variance() const { return mean() * (V(1) - p_); }
  [[nodiscard]] WEFT_INLINE V chance() const { return p_; }
  [[nodiscard]] WEFT_INLINE V most() const { return n_; }
  [[nodiscard]] WEFT_INLINE V result(V count) const {
    return select(counts_failures_, n_ - count, count);
  }

  [[nodiscard]] WEFT_INLINE BinomialLaw where(typename V::mask_type mask, double mean) const {
    BinomialLaw law = *this;
    law.n_ = select(mask, n_, V(2 * mean));
    law.p_ = select(mask, p_, V(0.5));
    return law;
  }

  [[nodiscard]] WEFT_INLINE CountRecurrence<V> recurrence() const {
    const V odds = p_ / (V(1) - p_);
    return {math::moderate_exp(n_ * (math::log1p_excess(-p_) - p_)), (n_ + V(1)) * odds, odds};
  }

  /// That of two Poisson counts, given that their sum is `n`.
  template <std::floating_point T>
  [[nodiscard]] WEFT_INLINE auto mass(V k) const {
    using U = Pack<T, N>;
    const U n = convert<T>(n_);
    const U gap = convert<T>(k - mean());
    const auto hits = poisson_mass(convert<T>(k), gap, U(1) / convert<T>(mean()));
    const auto misses = poisson_mass(convert<T>(n_ - k), -gap, U(1) / convert<T>(n_ - mean()));
    return CountMass<U>{hits.exponent + misses.exponent + math::stirling_excess(n),
                        hits.spread * misses.spread / n};
  }

 private:
  V n_;
  V p_;
  typename V::mask_type counts_failures_;
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
