// Logarithms. Each splits its argument into 2^k (1 + f) and takes log(1 + f) from a series.
#pragma once

#include <numbers>

#include <weft/kernels/math/constants.hpp>
#include <weft/kernels/math/extended.hpp>
#include <weft/kernels/math/series.hpp>

namespace weft::detail::math {

/// The number 2^k (1 + f), where 1 + f is between sqrt(1/2) and sqrt(2).
template <float_lanes V>
struct Factored {
  V k;
  V f;
};

/// The factors of a positive normal `x`.
template <float_lanes V>
WEFT_INLINE Factored<V> factor_normal(V x) {
  using T = lane_t<V>;
  const Word<V> lowest = word_of(V(std::numbers::sqrt2 / 2));
  // The sum carries into the exponent just where the significand reaches sqrt(2).
  const Word<V> moved = word_of(x) + (word_of(V(1)) - lowest);
  const V field = bits_as<T>((moved >> fraction_bits<T>) | word_of(V(rounder<T>)));
  const V significand = bits_as<T>((moved & Word<V>((1ULL << fraction_bits<T>)-1)) + lowest);
  return {field - V(rounder<T> + exponent_bias<T>), significand - V(1)};
}

/// The factors of a positive finite `x`.
template <float_lanes V>
WEFT_INLINE Factored<V> factor(V x) {
  const auto subnormal = x < V(smallest_normal<lane_t<V>>);
  const auto [k, f] = factor_normal(select(subnormal, x * V(0x1p54), x));
  return {k - zero_unless(subnormal, V(54)), f};
}

/// `log(1 + f) - f + addend`. With s = f / (2 + f), log(1 + f) is 2 atanh(s) and 2 s is f - s f, so
/// the rounding error of s reaches only this small part.
template <float_lanes V>
WEFT_INLINE V log_excess(V f, V addend) {
  const V s = f / (V(2) + f);
  const V z = s * s;
  return mul_add(s, mul_add(z, log_series(z), -f), addend);
}

/// The natural logarithm of a factored number.
struct BaseE {
  template <float_lanes V>
  static WEFT_INLINE V log(Factored<V> x) {
    using T = lane_t<V>;
    if constexpr (has_fma) {
      return fma(x.k, V(std::numbers::ln2), log_excess(x.f, x.f));
    } else {
      return x.k * V(ln2_0<T>) + (x.f + log_excess(x.f, x.k * V(ln2_1<T>)));
    }
  }
};

/// `whole + log(1 + f) * unit`. The leading terms are exact, so powers of the base come out whole.
template <float_lanes V>
WEFT_INLINE V rebased_log(Extended<V> whole, V f, Extended<V> unit) {
  const V f_high = upper_half(f);
  const V rest = mul_add(log_excess(f, f - f_high), unit.high + unit.low, f_high * unit.low);
  const auto [high, low] = ordered_sum(whole.high, f_high * unit.high);
  return high + (rest + (low + whole.low));
}

/// The binary logarithm of a factored number.
struct Base2 {
  template <float_lanes V>
  static WEFT_INLINE V log(Factored<V> x) {
    using T = lane_t<V>;
    return rebased_log<V>({x.k, V(0)}, x.f, {V(log2_e_0<T>), V(log2_e_1<T>)});
  }
};

/// The decimal logarithm of a factored number.
struct Base10 {
  template <float_lanes V>
  static WEFT_INLINE V log(Factored<V> x) {
    using T = lane_t<V>;
    return rebased_log<V>({x.k * V(log10_2_0<T>), x.k * V(log10_2_1<T>)}, x.f,
                          {V(log10_e_0<T>), V(log10_e_1<T>)});
  }
};

/// `result` where `x` is positive and finite, and elsewhere what any logarithm of `x` is.
template <float_lanes V>
WEFT_INLINE V with_log_edges(V x, V result) {
  using T = lane_t<V>;
  const V not_positive = select(x == V(0), V(-infinity<T>), V(not_a_number<T>));
  return select(x > V(0), select(x < V(infinity<T>), result, x), not_positive);
}

/// Set only in lanes that are positive and normal. One comparison does: a step up in the exponent
/// field carries infinity and NaN into the sign bit.
template <float_lanes V>
WEFT_INLINE auto is_ordinary_for_log(V x) {
  using T = lane_t<V>;
  return bits_as<T>(word_of(x) + word_of(V(smallest_normal<T>))) >= V(2 * smallest_normal<T>);
}

/// The logarithm of any `x`.
template <class Base, float_lanes V>
WEFT_OUT_OF_LINE V unusual_log(V x) {
  return with_log_edges(x, Base::log(factor(x)));
}

/// The logarithm of `x` to `BaseE`, `Base2` or `Base10`.
template <class Base = BaseE, float_lanes V>
WEFT_INLINE V log(V x) {
  if (!all_lanes(is_ordinary_for_log(x))) [[unlikely]] {
    return unusual_log<Base>(x);
  }
  return Base::log(factor_normal(x));
}

/// log(1 + x): the logarithm of the rounded sum, corrected to first order for that rounding.
template <float_lanes V>
WEFT_INLINE V log1p(V x) {
  using T = lane_t<V>;
  const V sum = V(1) + x;
  const V correction = (x - (sum - V(1))) / sum;
  const auto [k, f] = factor_normal(sum);
  const V result = mul_add(k, V(ln2_0<T>), f + log_excess(f, mul_add(k, V(ln2_1<T>), correction)));
  return with_log_edges(sum, with_sign(result, x));
}

/// `log(1 + x) - x` for a finite `x` above -1, without cancellation near 0.
template <float_lanes V>
WEFT_INLINE V log1p_excess(V x) {
  const auto [k, rounded] = factor_normal(V(1) + x);
  const V f = select(k == V(0), x, rounded);
  return log_excess(f, mul_add(k, V(std::numbers::ln2), f - x));
}

/// x log(y), but 0 where `x` is 0 and `y` is not NaN.
template <float_lanes V>
WEFT_INLINE V xlogy(V x, V y) {
  const auto counts = (x != V(0)) | is_nan(y);
  // Replacing y keeps the usual 0 log(0) of an entropy off the rare path.
  return zero_unless(counts, x * math::log(select(counts, y, V(1))));
}

}  // namespace weft::detail::math
