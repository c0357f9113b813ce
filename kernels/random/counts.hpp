// Poisson and binomial draws. A small mean inverts the distribution function. A large one takes
// the hat of Hörmann, "The Generation of Binomial Random Variates", a little higher and with no
// squeeze. Each draw is what arithmetic in `double` gives; narrower lanes decide only clear cases.
#pragma once

#include <concepts>
#include <cstdint>
#include <numbers>

#include <weft/kernels/random/count_laws.hpp>
#include <weft/kernels/random/rejection.hpp>

namespace weft::detail {
inline namespace WEFT_PACK_NAMESPACE {

/// Words as `double`, less 2^31. Every target converts signed integers in one instruction.
template <word_lanes W>
WEFT_INLINE Pack<double, W::size> centred_words(W word) {
  return convert<double>(bits_of(word ^ W(0x80000000U)));
}

/// The method for a mean from `least_rejection_mean` on.
template <template <int> class Law, int N>
class TransformedRejection {
  using V = Pack<double, N>;
  using W = Words<N>;

 public:
  using value_type = std::int32_t;
  static constexpr unsigned words = 2;

  template <std::same_as<V>... Parameters>
  WEFT_INLINE explicit TransformedRejection(Parameters... parameters)
      : law_(with_large_mean(Law<N>(parameters...))),
        b_(mul_add(sqrt(law_.variance()), V(2.53), V(1.15))),
        a_(mul_add(b_, V(0.0248), mul_add(law_.chance(), V(0.01), V(-0.0873)))) {}

  [[nodiscard]] WEFT_INLINE Attempt<Pack<std::int32_t, N>> attempt(const W* random) const {
    // The low bits of the second word, which hardly matter to the test, refine the first.
    const V fine = convert<double>(bits_of(random[1] & W(0xfff)));
    const V u =
        mul_add(centred_words(random[0]), V(0x1p-32), mul_add(fine, V(0x1p-44), V(0x1p-45)));
    // At the limit a candidate is hundreds of standard deviations out, and is rejected.
    const V stretch = V(1) / larger(V(0.5) - magnitude(u), V(0x1p-12));
    const V offset = mul_add(mul_add(a_ + a_, stretch, b_), u, V(0.5));
    const V candidate = floor(law_.mean() + offset);
    const V k = math::confine(candidate, V(0), law_.most());
    const V slope = mul_add(a_ * stretch, stretch, b_);

    using Counts = Pack<std::int32_t, N>;
    const auto rough = margin<float>(k, slope, random[1]);
    auto is_under = Pack<float, N>(0) < rough;
    if (any_lane(magnitude(rough) < Pack<float, N>(float_tolerance))) [[unlikely]] {
      is_under = mask_for<W>(V(0) < margin<double>(k, slope, random[1]));
    }
    return {convert<std::int32_t>(law_.result(k)), is_under & mask_for<Counts>(k == candidate)};
  }

 private:
  /// Well above the error of a small `margin` in `float`.
  static constexpr float float_tolerance = 0x1p-12F;

  static WEFT_INLINE Law<N> with_large_mean(const Law<N>& law) {
    return law.where(V(least_rejection_mean) <= law.mean(), least_rejection_mean);
  }

  /// The logarithm of the probability of `k`, over a uniform share of the hat.
  template <std::floating_point T>
  [[nodiscard]] WEFT_INLINE Pack<T, N> margin(V k, V slope, W word) const {
    using U = Pack<T, N>;
    const auto [exponent, spread] = law_.template mass<T>(k);
    const U share = mul_add(convert<T>(bits_of(word >> 8)), U(0x1p-24),
                            mul_add(convert<T>(bits_of(word & W(0xff))), U(0x1p-32), U(0x1p-33)));
    const U b = convert<T>(b_);
    const U height = share * mul_add(b, U(1.13), U(1.6)) / (b * convert<T>(slope));
    const U ratio = height * sqrt(spread * U(2 * std::numbers::pi));
    return exponent - math::BaseE::log(math::factor_normal(ratio));
  }

  Law<N> law_;
  V b_;  ///< The width of the hat's centre.
  V a_;  ///< The weight of its tails.
};

/// The distribution function of a law with a small mean, at 0, 1, 2 and so on.
template <math::double_lanes V>
class CountSums {
 public:
  WEFT_INLINE explicit CountSums(CountRecurrence<V> recurrence)
      : recurrence_(recurrence), term_(recurrence.first * V(1 + surplus)), sum_(term_) {}

  [[nodiscard]] WEFT_INLINE V sum() const { return sum_; }

  WEFT_INLINE void advance() {
    k_ += 1;
    term_ = term_ * mul_add(recurrence_.rise, V(1 / k_), -recurrence_.fall);
    sum_ = sum_ + term_;
  }

 private:
  /// This outweighs all rounding, so the sums pass 1, and every search ends.
  static constexpr double surplus = 0x1p-44;

  CountRecurrence<V> recurrence_;
  V term_;
  V sum_;
  double k_ = 0;
};

/// The draws for a mean below `least_rejection_mean`, from the words of two planes.
template <class Law, word_lanes W>
WEFT_INLINE Pack<std::int32_t, W::size> invert_counts(const Law& any_law, W high, W low) {
  using V = Pack<double, W::size>;
  const Law law = any_law.where(any_law.mean() < V(least_rejection_mean), 0);
  const V u = mul_add(centred_words(high), V(0x1p-32), V(0.5)) +
              mul_add(centred_words(low), V(0x1p-64), V(0x1p-33 + 0x1p-65));
  V count(0);
  for (CountSums<V> sums(law.recurrence());; sums.advance()) {
    const auto is_beyond = sums.sum() < u;
    if (!any_lane(is_beyond)) return convert<std::int32_t>(law.result(count));
    count = count + math::zero_unless(is_beyond, V(1));
  }
}

/// The draw of one element.
template <template <int> class Law, class... V>
WEFT_OUT_OF_LINE Pack<std::int32_t, 1> draw_count(Draws<1> draws, V... parameters) {
  const Law<1> law(parameters...);
  if (any_lane(law.mean() < Pack<double, 1>(least_rejection_mean))) {
    return invert_counts(law, draws.words(), draws.further_words(1));
  }
  return first_accepted(TransformedRejection<Law, 1>(parameters...), draws);
}

#ifndef __CUDA_ARCH__

/// The draws of a batch.
template <template <int> class Law>
class CountBatch {
 public:
  using Parameters = BatchParameters<double, Law<1>::parameters>;

  static __attribute__((noinline)) void draw(DrawBatch batch, const Parameters& parameters,
                                             std::int32_t* counts) {
    const std::uint64_t large = with_large_mean(batch.count, parameters);
    if (large != 0) {
      draw_by_rejection<Method>(batch, parameters, large, counts);
    } else if (parameters.are_equal() && invert_one_law(batch, parameters, counts)) {
      return;
    }
    if (large != first_lanes(batch.count)) invert_each_law(batch, parameters, large, counts);
  }

 private:
  template <int N>
  using Method = TransformedRejection<Law, N>;
  using Counts = Pack<std::int32_t, method_lanes>;

  static WEFT_HOST_INLINE std::uint64_t with_large_mean(int count, const Parameters& parameters) {
    if (parameters.are_equal()) {
      const double mean = parameters.template method_at<Law, 1>(0).mean().part[0];
      return mean < least_rejection_mean ? 0 : first_lanes(count);
    }
    std::uint64_t large = 0;
    for (int i = 0; i != count; i += method_lanes) {
      const auto mean = parameters.template method_at<Law>(i).mean();
      large |= bit_set_of(decltype(mean)(least_rejection_mean) <= mean) << i;
    }
    return large;
  }

  /// Compares the first words with the leading bits of one law's sums. It gives up, and says so, in
  /// the rare batch where two of those are equal.
  static WEFT_HOST_INLINE bool invert_one_law(DrawBatch batch, const Parameters& parameters,
                                              std::int32_t* counts) {
    using Signed = Pack<std::int32_t, max_batch>;
    using Unsigned = Words<max_batch>;
    const Law<1> law = parameters.template method_at<Law, 1>(0);
    CountSums<Pack<double, 1>> sums(law.recurrence());
    BatchArray<std::uint32_t> plane;
    batch.fill<1>(&plane, 0);
    const Signed word = bits_of(Unsigned::load(&plane) ^ Unsigned(0x80000000U));
    std::uint32_t highest = 0;
    for (const std::uint32_t lane : plane.lane) highest = lane < highest ? highest : lane;
    Signed count(0);
    Unsigned nearest(~0U);
    for (;; sums.advance()) {
      const double scaled = sums.sum().part[0] * 0x1p32;
      const auto leading = static_cast<std::uint32_t>(scaled < 0x1p32 ? scaled : 0x1p32 - 1);
      const Signed limit(leading ^ 0x80000000U);
      nearest = smaller(nearest, bits_as<std::uint32_t>(word ^ limit));
      if (highest <= leading) break;
      count = count - (limit < word).bits;
    }
    if (any_lane(nearest == Unsigned(0))) return false;
    const double none = law.result(Pack<double, 1>(0)).part[0];
    const bool rises = none < law.result(Pack<double, 1>(1)).part[0];
    (rises ? count : Signed(none) - count).store(counts);
    return true;
  }

  /// Leaves the lanes whose bits are in `done` as they are.
  static __attribute__((noinline)) void invert_each_law(DrawBatch batch,
                                                        const Parameters& parameters,
                                                        std::uint64_t done, std::int32_t* counts) {
    BatchPlanes<2> planes;
    planes.fill(batch, 0);
    for (int i = 0; i != batch.count; i += method_lanes) {
      const auto law = parameters.template method_at<Law>(i);
      const auto words = planes.at(i);
      Counts drawn = invert_counts(law, words.plane[0], words.plane[1]);
      if (done != 0) {
        const auto is_small = law.mean() < Pack<double, method_lanes>(least_rejection_mean);
        drawn = select(mask_for<Counts>(is_small), drawn, Counts::load(counts + i));
      }
      drawn.store(counts + i);
    }
  }
};

#endif

/// Draws of `Law` as `T`, which holds them.
template <element T, template <int> class Law, int N, math::double_lanes... V>
WEFT_INLINE Pack<T, N> draw_counts(Draws<N> draws, V... parameters) {
  if constexpr (N == 1) {
    return convert<T>(draw_count<Law>(draws, parameters...));
  } else {
    LaneArray<std::int32_t, max_batch> counts;
#ifndef __CUDA_ARCH__
    using Batch = CountBatch<Law>;
    Batch::draw(as_batch(draws), typename Batch::Parameters(parameters...), counts.lane);
#endif
    return convert<T>(Pack<std::int32_t, N>::load(counts.lane));
  }
}

}  // namespace WEFT_PACK_NAMESPACE

/// Poisson draws as lanes of `T`.
template <element T>
struct PoissonCount : RetryingOp {
  static constexpr const char* name = "poisson";

  template <int N, float_lanes V>
  WEFT_INLINE auto operator()(Draws<N> draws, V rate) const {
    return draw_counts<T, PoissonLaw>(draws, convert<double>(rate));
  }

  static constexpr int slopes[]{0, 0};
};

/// Binomial draws as lanes of `T`.
template <element T>
struct BinomialCount : RetryingOp {
  static constexpr const char* name = "binomial";

  template <int N, float_lanes Trials, float_lanes V>
  WEFT_INLINE auto operator()(Draws<N> draws, Trials n, V p) const {
    return draw_counts<T, BinomialLaw>(draws, convert<double>(n), convert<double>(p));
  }

  static constexpr int slopes[]{0, 0, 0};
};

}  // namespace weft::detail
