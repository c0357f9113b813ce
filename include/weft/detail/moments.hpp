// The mean and the spread of rows. A spread takes a second pass, so that a large mean cancels
// before anything is squared.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>

#include <weft/detail/folds.hpp>
#include <weft/kernels/ops/moments.hpp>

namespace weft::detail {

/// An expression whose reductions give `float`, so that `double` has digits and range to spare.
template <class E>
concept narrow_reals = expression<E> && std::same_as<real_t<E>, float>;

/// The mean over `Slots`, in double.
template <unsigned Slots, expression E>
WEFT_HOST_INLINE auto precise_mean(const E& e) {
  using T = lane_type_t<E>;
  const double count = count_of<Slots>(e);
  // `IntegerMean` and `DoubleSum` divide by the count themselves, but they never run on no
  // elements, so the NaN for an empty mean comes from this factor.
  const double nan_if_empty = count == 0 ? std::numeric_limits<double>::quiet_NaN() : 1;
  if constexpr (narrow_reals<E>) {
    return reusable(fold_slots<WideSum<T>, Slots>(as_type<T>(e))) / count;
  } else if constexpr (wide_integers<E>) {
    return fold_slots<IntegerMean<T>, Slots>(e) * nan_if_empty;
  } else {
    return fold_slots<DoubleSum<true>, Slots>(as_type<double>(e)) * nan_if_empty;
  }
}

/// The same without a division, for a result that is then rounded to the type of a mean.
template <unsigned Slots, expression E>
WEFT_HOST_INLINE auto mean_of(E&& e) {
  using T = lane_type_t<E>;
  if constexpr (narrow_reals<E>) {
    const double share = 1 / count_of<Slots>(e);
    return own_product(
        as_type<double>(fold_slots<WideSum<T>, Slots>(as_type<T>(std::forward<E>(e)))), share);
  } else {
    return precise_mean<Slots>(e);
  }
}

/// Rows of doubles that have been multiplied by a power of two, less their means.
template <expression Deviations, expression Factor>
struct Centred {
  Deviations deviations;
  Factor factor;

  Centred(Deviations from_mean, Factor power_of_two)
      : deviations(std::move(from_mean)), factor(std::move(power_of_two)) {}
};

/// `e` as `Centred` rows over `Slots`. No type is wider than `double`, so a first pass finds the
/// magnitude of each row and a point near its values, from which the mean is then measured.
template <unsigned Slots, expression E>
auto centred(const E& e) {
  const auto x = shift_invariant<Slots>(e);
  const auto less_mean = [count = count_of<Slots>(e)](const auto& y) {
    return y - total_of<Slots>(y) / count;
  };
  if constexpr (wide_integers<E>) {
    return Centred(less_mean(x), wrap_node(Scalar<double>{1}));
  } else {
    const auto reference = reusable(fold_slots<ReferencePoint, Slots>(x));
    const auto factor = apply_operation<RangeFactor<double>>(reference);
    return Centred(
        less_mean(apply_operation<Deviation>(x, factor, apply_operation<Pivot>(reference))),
        factor);
  }
}

/// The mean of the squares of `e` over `Slots`.
template <unsigned Slots, expression E>
auto mean_square(const E& e) {
  return total_of<Slots>(square(e)) / count_of<Slots>(e);
}

/// The divisor of a variance that has no correction.
struct AllElements {};

/// A `variance` over `count` elements, with `divisor` in place of that count.
template <expression E, class Divisor>
auto redivided(E&& variance, [[maybe_unused]] double count, [[maybe_unused]] Divisor divisor) {
  if constexpr (std::same_as<Divisor, AllElements>) {
    return std::forward<E>(variance);
  } else {
    const double factor = divisor == 0 ? std::numeric_limits<double>::infinity() : count / divisor;
    return own_product(std::forward<E>(variance), factor);
  }
}

/// The variance over `Slots`, or else its root, in double.
template <bool IsRoot, unsigned Slots, expression E, class Divisor>
auto spread_of(const E& e, Divisor divisor) {
  const double count = count_of<Slots>(e);
  if constexpr (narrow_reals<E>) {
    const auto x = reusable(e);
    const auto mean = precise_mean<Slots>(x);
    const auto variance = [&](const auto& about_rounded_mean) {
      return redivided(apply_operation<CorrectedVariance>(about_rounded_mean, mean), count,
                       divisor);
    };
    // A deviation or a square that leaves the range of `float` matters only under the root.
    if constexpr (IsRoot) {
      return sqrt(variance(mean_square<Slots>(x - as_type<double>(as_type<float>(mean)))));
    } else {
      return variance(fold_slots<SumOfSquares, Slots>(as_type<float>(x) - as_type<float>(mean)) /
                      count);
    }
  } else {
    const auto rows = centred<Slots>(e);
    const auto variance = redivided(mean_square<Slots>(rows.deviations), count, divisor);
    if constexpr (IsRoot) {
      return sqrt(variance) / rows.factor;
    } else {
      return variance / rows.factor / rows.factor;
    }
  }
}

/// What a normalisation gives: its values, or else the one number by which it scales each row.
enum class Normed : std::uint8_t { values, scale };

/// `(e - mean) / sqrt(variance + eps)` over `Slots`.
template <unsigned Slots, Normed What = Normed::values, expression E>
auto standardised(const E& e, double eps) {
  const auto rows = centred<Slots>(e);
  auto scale = apply_operation<InverseSpread<double>>(mean_square<Slots>(rows.deviations),
                                                      rows.factor, eps, std::sqrt(std::abs(eps)));
  if constexpr (What == Normed::scale) {
    return reusable(std::move(scale)) * rows.factor;
  } else {
    return own_product(rows.deviations, std::move(scale));
  }
}

/// The same for rows of floats that have been multiplied by `factor`. Deviations are halved, so
/// that none overflows.
template <unsigned Slots, Normed What, expression E, value Factor>
WEFT_HOST_INLINE auto standardised_floats(const E& x, const Factor& factor, double eps) {
  const auto centre = precise_mean<Slots>(x) * 0.5;
  const auto deviations = apply_operation<Deviation>(x, 0.5, as_type<float>(centre));
  auto scale = apply_operation<InverseSpread<float>>(
      apply_operation<CorrectedVariance>(
          fold_slots<SumOfSquares, Slots>(deviations) / count_of<Slots>(x), centre),
      factor, eps / 4, std::sqrt(std::abs(eps / 4)));
  if constexpr (What == Normed::scale) {
    return as_type<float>(std::move(scale) * factor * 0.5);
  } else {
    return apply_operation<OwnProduct>(
        deviations - as_type<float>(apply_operation<RoundingError<float>>(centre)),
        as_type<float>(std::move(scale)));
  }
}

/// The same in `float`, for speed. Deviations that underflow matter only beside a tiny `eps`, which
/// alone pays for a pass to scale each row.
template <unsigned Slots, Normed What = Normed::values, narrow_reals E>
auto standardised(const E& e, double eps) {
  const auto given = shift_invariant<Slots>(e);
  return usually(standardised_floats<Slots, What>(given, 1.0, eps), eps < 0x1p-40, [&] {
    const auto factor = reusable(apply_operation<RangeFactor<float>>(peak_of<Slots>(abs(given))));
    return standardised_floats<Slots, What>(given * factor, factor, eps);
  });
}

/// `x / sqrt(mean(square(x)) + eps)` over `Slots`, for rows that have been multiplied by `factor`.
template <unsigned Slots, Normed What, expression E, value Factor>
auto over_root_mean_square(const E& x, const Factor& factor, double eps) {
  using T = real_t<E>;
  const auto squares = [&] {
    if constexpr (narrow_reals<E>) {
      return fold_slots<SumOfSquares, Slots>(x) / count_of<Slots>(x);
    } else {
      return mean_square<Slots>(x);
    }
  };
  auto scale = apply_operation<InverseSpread<T>>(squares(), factor, eps, std::sqrt(std::abs(eps)));
  if constexpr (What == Normed::scale) {
    return as_type<T>(std::move(scale) * factor);
  } else {
    return own_product(x, as_type<T>(std::move(scale)));
  }
}

/// The same for any rows. A pass to scale each is needed for doubles, and for floats only where a
/// square that underflows would matter beside `eps`.
template <unsigned Slots, Normed What = Normed::values, expression E>
auto of_unit_mean_square(const E& e, double eps) {
  const auto x = as_type<real_t<E>>(reusable(e));
  const auto scaled = [&] {
    const auto factor = reusable(apply_operation<RangeFactor<real_t<E>>>(peak_of<Slots>(abs(x))));
    return over_root_mean_square<Slots, What>(own_product(x, factor), factor, eps);
  };
  if constexpr (narrow_reals<E>) {
    return usually(over_root_mean_square<Slots, What>(x, 1.0, eps), eps < 0x1p-40, scaled);
  } else {
    return scaled();
  }
}

}  // namespace weft::detail
