// The terms of the gamma family's densities, entropies and divergences. The textbook formulas
// subtract terms of size x log(x), which these have cancelled beforehand, as in Loader, "Fast and
// accurate computation of binomial probabilities" (2000).
#pragma once

#include <numbers>

#include <weft/kernels/math/gamma.hpp>
#include <weft/kernels/ops/op.hpp>

namespace weft::detail {
namespace math {

/// How a product `m` compares with a positive `k`.
template <double_lanes V>
struct Proportion {
  V gap;        ///< `m - k`, in which `m` has not been rounded.
  V log_ratio;  ///< `log(m / k)`.
  V excess;     ///< Where `is_near`, `log_ratio - gap / k`.
  typename V::mask_type is_near;
};

/// `log(rate * x / k)`, where the product or the quotient is out of range.
template <double_lanes V>
WEFT_OUT_OF_LINE V unusual_log_ratio(V k, V rate, V x) {
  return unusual_log<BaseE>(rate) + unusual_log<BaseE>(x) - unusual_log<BaseE>(k);
}

/// `rate * x` in proportion to `k`.
template <double_lanes V>
WEFT_INLINE Proportion<V> proportion(V k, V rate, V x) {
  const auto [m, m_low] = extended_product(rate, x);
  const V gap = (m - k) + m_low;
  // The reach of the logarithm's series, which then takes the relative gap as it is.
  const auto is_near = (m > k * V(0.71)) & (m < k * V(1.41));
  const V ratio = select(is_near, gap, m) / k;
  const auto factors = factor_normal(ratio);
  const V f = select(is_near, ratio, factors.f);
  const V excess = log_excess(f, V(0));
  V log_ratio = mul_add(zero_unless(!is_near, factors.k), V(std::numbers::ln2), f + excess);
  const auto is_usual = is_near | (is_ordinary_for_log(m) & is_ordinary_for_log(ratio));
  if (!all_lanes(is_usual)) [[unlikely]] {
    log_ratio = select(is_usual, log_ratio, unusual_log_ratio(k, rate, x));
  }
  return {gap, log_ratio, excess, is_near};
}

// A divergence has many calls of the next two. Inlined, they would be slow to compile.

/// What `FactorialRest` gives.
template <double_lanes V>
WEFT_OUT_OF_LINE V factorial_rest(V x) {
  const V positive = select(x > V(0), x, V(1));
  const V logarithm = math::log(positive);
  const V large = mul_add(logarithm, V(0.5), stirling_excess(positive) + V(stirling_offset + 0.5));
  const auto is_large = x >= V(stirling_start);
  if (all_lanes(is_large)) return large;
  // Below the asymptotic series, x! is gamma(2 + t) times 1 / (1 + x), 1 or x.
  const auto is_first = x < V(0.5);
  const auto is_third = x >= V(1.5);
  const V t = select(is_first, x, x - select(is_third, V(2), V(1)));
  V log_factor = zero_unless(is_third, logarithm);
  if (any_lane(is_first))
    log_factor = select(is_first, -BaseE::log(factor_normal(V(1) + x)), log_factor);
  const V log_factorial = lgamma_near_two(t, {-log_factor, V(0)});
  return select(is_large, large, mul_add(x, V(1) - logarithm, log_factorial));
}

/// What `FactorialRestSlope` gives.
template <double_lanes V>
WEFT_OUT_OF_LINE V factorial_rest_slope(V x) {
  const V inverse = V(1) / x;
  const V large = inverse - digamma_shortfall(x);
  const auto is_large = x >= V(stirling_start);
  if (all_lanes(is_large)) return large;
  // From 3/2 on, digamma(x + 1) is digamma(x) + 1 / x.
  const auto is_low = x < V(1.5);
  const V near = digamma_near_root(x, zero_unless(is_low, V(1))) + zero_unless(!is_low, inverse);
  return select(is_large, large, near - math::log(x));
}

}  // namespace math

/// `k log(k / m) + m - k` for `m = rate * x`, where none of them is negative. It is at least 0, and
/// keeps its digits where `m` is nearly `k`.
struct Deviance : FloatingOp<Cost::high> {
  static constexpr const char* name = "deviance";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V k, V rate, V x) const {
    const V m = rate * x;
    const auto is_zero = k <= V(0);
    const auto [gap, log_ratio, excess, is_near] =
        math::proportion(select(is_zero, V(1), k), rate, x);
    const V result = select(is_near, V(0) - k * excess, gap - k * log_ratio);
    return select(is_zero | (m == V(math::infinity<double>)), m, result);
  }

  template <int I, math::double_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V k, V rate, V x) {
    if constexpr (I == 0) return select(k == V(0), V(0), -math::proportion(k, rate, x).log_ratio);
    return select(k == V(0), I == 1 ? x : rate, fma(rate, x, -k) / (I == 1 ? rate : x));
  }
};

/// The part of a gamma distribution's log-density that depends on `x`: `(k - 1) log(m / k) - m + k`
/// for `m = rate * x`. At 0 it is the limit, and below 0 it is -inf.
struct GammaExponent : FloatingOp<Cost::high> {
  static constexpr const char* name = "gamma_exponent";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V k, V rate, V x) const {
    const V infinity(math::infinity<double>);
    const auto [gap, log_ratio, excess, is_near] = math::proportion(k, rate, x);
    const V power = (k - V(1)) * math::zero_unless(k != V(1), log_ratio);
    const V result = select(is_near, k * excess - log_ratio, power - gap);
    return select((x < V(0)) | (rate * x == infinity), -infinity, result);
  }

  template <int I, math::double_lanes V>
  static WEFT_INLINE V derivative(By<I> /*by*/, V k, V rate, V x) {
    const V slope = I == 0 ? math::proportion(k, rate, x).log_ratio + V(1) / k
                           : -Deviance::derivative(By < I == 1 ? 1 : 2 > {}, k - V(1), rate, x);
    return select(x < V(0), V(0), slope);
  }
};

/// `log(x!) - (x log(x) - x)` for a finite `x >= 0`: 0 at 0, and near `log(2 pi x) / 2` further up.
struct FactorialRest : FloatingOp<Cost::high> {
  static constexpr const char* name = "factorial_rest";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::factorial_rest(x);
  }

  template <math::double_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return select(x > V(0), math::factorial_rest_slope(x), V(0));
  }
};

/// The derivative of `FactorialRest`, `digamma(x + 1) - log(x)`, for a finite `x > 0`.
struct FactorialRestSlope : FloatingOp<Cost::high> {
  static constexpr const char* name = "factorial_rest_slope";

  template <math::double_lanes V>
  WEFT_INLINE V operator()(V x) const {
    return math::factorial_rest_slope(x);
  }

  template <math::double_lanes V>
  static WEFT_INLINE V derivative(V x) {
    return math::trigamma_rest(x);
  }
};

}  // namespace weft::detail
