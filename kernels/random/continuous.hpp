// Random words to floating values. A `float` takes one word and a `double` two, the first being the
// more significant. They stand for the middle `u` of one of 2^32 or 2^64 equal parts of (0, 1), and
// each sampler is the inverse of its distribution function at `u`.
#pragma once

#include <cstdint>

#include <weft/kernels/math/log.hpp>
#include <weft/kernels/random/stream.hpp>
#include <weft/kernels/simd/half_lanes.hpp>

namespace weft::detail {

/// Words below 2^31 as `T`. Every target converts signed integers in one instruction.
template <std::floating_point T, word_lanes W>
WEFT_INLINE Pack<T, W::size> small_words_as(W word) {
  return convert<T>(bits_of(word));
}

/// `2 u`, for `u` below 1/2.
template <word_lanes W>
WEFT_INLINE Pack<float, W::size> doubled_fraction(W word) {
  using V = Pack<float, W::size>;
  return mul_add(small_words_as<float>(word), V(0x1p-31), V(0x1p-32));
}

template <word_lanes W>
WEFT_INLINE Pack<double, W::size> doubled_fraction(W high, W low) {
  using V = Pack<double, W::size>;
  const V centred = convert<double>(bits_of(low ^ W(0x80000000U)));
  const V rest = mul_add(centred, V(0x1p-63), V(0x1p-32 + 0x1p-64));
  return mul_add(small_words_as<double>(high), V(0x1p-31), rest);
}

/// All ones where `u` is above 1/2. An exclusive or with that gives the words of `min(u, 1 - u)`,
/// which has the full precision of a float at both ends.
template <word_lanes W>
WEFT_INLINE W above_half(W high) {
  return bits_as<std::uint32_t>(bits_of(high) >> 31);
}

/// `-log(u)`, which is positive and finite.
template <word_lanes W, std::same_as<W>... Low>
WEFT_INLINE auto minus_log_fraction(W high, Low... low) {
  const W flip = above_half(high);
  const auto doubled = doubled_fraction(high ^ flip, (low ^ flip)...);
  using V = std::remove_const_t<decltype(doubled)>;
  const V nearer_end = doubled * V(0.5);
  const auto is_upper = mask_for<V>(typename W::mask_type{bits_of(flip)});
  const auto [k, f] = math::factor_normal(select(is_upper, V(1) - nearer_end, nearer_end));
  // Near 1, the factor is known better than the rounded `u` gives it.
  return -math::BaseE::log<V>({k, select(k == V(0), -nearer_end, f)});
}

/// The leading 24 or 53 bits, as a fraction in [0, 1).
struct UnitUniform : SamplingOp {
  static constexpr const char* name = "uniform";

  template <word_lanes W>
  WEFT_INLINE auto operator()(W word) const {
    return small_words_as<float>(word >> 8) * Pack<float, W::size>(0x1p-24);
  }

  template <word_lanes W>
  WEFT_INLINE auto operator()(W high, W low) const {
    using V = Pack<double, W::size>;
    const V rest = small_words_as<double>(((high & W(1)) << 21) | (low >> 11)) * V(0x1p-53);
    return mul_add(small_words_as<double>(high >> 1), V(0x1p-31), rest);
  }
};

/// A fraction in [0, 1) to a value in [low, high).
struct StretchUniform : FloatingOp<Cost::low> {
  static constexpr const char* name = "stretch";

  template <float_lanes V>
  WEFT_INLINE V operator()(V fraction, V low, V high) const {
    // Halved, the distance between two finite ends is finite.
    const auto fits = high - low < V(math::infinity<lane_t<V>>);
    const V shrink = select(fits, V(1), V(0.5));
    const V start = low * shrink;
    const V value = (start + (high * shrink - start) * fraction) * select(fits, V(1), V(2));
    // Rounding to nearest makes each end half as likely as an inner value. `high` must not be
    // drawn, so its draws go to `low`.
    return select(value < high, value, low);
  }

  static constexpr int slopes[]{0};
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<1> /*by*/, V fraction, Unused /*low*/, Unused /*high*/) {
    return V(1) - fraction;
  }
  template <float_lanes V>
  static WEFT_INLINE V derivative(By<2> /*by*/, V fraction, Unused /*low*/, Unused /*high*/) {
    return fraction;
  }
};

/// The largest value of `T` that is not above a `float` in its range.
template <half T>
struct RoundDown : FloatingOp<Cost::low> {
  static constexpr const char* name = "round_down";

  template <float_lanes V>
  WEFT_INLINE V operator()(V x) const {
    using Bits = HalfBits<V::size>;
    const Bits nearest = narrow_halves<T>(x);
    // Encodings count away from zero, so the one below is one more for a negative value.
    const Bits below = nearest + ((nearest >> 15) << 1) - Bits(1);
    return widen_halves<T>(select(mask_for<Bits>(x < widen_halves<T>(nearest)), below, nearest));
  }

  static constexpr int slopes[]{1};
};

/// `sqrt(2) erfinv(2 u - 1)`. Complementary words give exactly opposite values.
struct StandardNormal : SamplingOp {
  static constexpr const char* name = "normal";

  template <word_lanes W, std::same_as<W>... Low>
  WEFT_INLINE auto operator()(W high, Low... low) const {
    const W flip = above_half(high);
    const auto tails = doubled_fraction(high ^ flip, (low ^ flip)...);
    using V = std::remove_const_t<decltype(tails)>;
    // This is 1 - tails, but keeps its precision near 0.
    const V centre = doubled_fraction(high ^ flip ^ W(0x7fffffffU), ~(low ^ flip)...);
    const auto sign = convert<signed_t<sizeof(lane_t<V>)>>(bits_of(~high));
    const V signed_centre = times_sign(centre, bits_as<lane_t<V>>(sign));
    const V gap = mul_add(tails, centre, tails);  // 1 - centre^2
    V ratio = math::normal_ratio(sqrt(gap));
    if (const auto is_far = gap < V(far_gap); any_lane(is_far)) [[unlikely]] {
      ratio = select(is_far, tail_ratio(gap), ratio);
    }
    return signed_centre * ratio;
  }

 private:
  /// e^-8, where the two approximations meet. One draw in 6000 is beyond it.
  static constexpr double far_gap = 3.3546262790251185e-4;

  template <float_lanes V>
  static WEFT_INLINE V tail_ratio(V gap) {
    const V depth = magnitude(math::BaseE::log(math::factor_normal(gap)));
    return math::normal_tail_series(sqrt(depth) - V(4.5));
  }
};

/// `-log(1 - u)`.
struct StandardExponential : SamplingOp {
  static constexpr const char* name = "exponential";

  template <word_lanes... W>
  WEFT_INLINE auto operator()(W... words) const {
    return minus_log_fraction(~words...);
  }
};

/// `-log(-log(u))`.
struct StandardGumbel : SamplingOp {
  static constexpr const char* name = "gumbel";

  template <word_lanes... W>
  WEFT_INLINE auto operator()(W... words) const {
    return -math::BaseE::log(math::factor_normal(minus_log_fraction(words...)));
  }
};

}  // namespace weft::detail
