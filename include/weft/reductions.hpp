// Reductions. Each is lazy and is called as `f(e)`, `f(e, axis<-1>)` or `f(e, axes<0, 2>)`, with
// `keepdims` optionally last.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/closeness.hpp>
#include <weft/detail/log_sums.hpp>
#include <weft/detail/moments.hpp>
#include <weft/kernels/ops/product.hpp>

namespace weft {

/// The last option of `var` and `stddev`: they divide by the number of elements less this, or by 0
/// if that is negative.
struct Correction {
  double value;

  template <detail::scalar S>
  constexpr explicit Correction(S degrees_of_freedom)
      : value(static_cast<double>(degrees_of_freedom)) {}
};

namespace detail {

/// The variance over `Slots`, or else its root.
template <bool IsRoot, unsigned Slots, class Divisor>
struct SpreadOver {
  Divisor divisor;

  template <expression E>
  auto operator()(const E& e) const {
    return as_type<real_t<E>>(spread_of<IsRoot, Slots>(e, divisor));
  }
};

/// `logsumexp` over `Slots`.
template <unsigned Slots>
struct LogSumExp {
  template <expression E>
  auto operator()(const E& e) const {
    const auto given = reusable(e);
    const auto x = shift_invariant<Slots>(given);
    const auto peak = reusable(peak_of<Slots>(x));
    auto total = log_of_total<Slots>(x - finite_shift(peak)) + peak;
    if constexpr (wide_integers<E>) {
      return total + largest_of<Slots>(given);
    } else {
      return total;
    }
  }
};

/// `var`, or else `stddev`. It takes the options one by one, to find a `Correction` at their end.
template <bool IsRoot, class... Options>
struct Spread {
  template <expression E>
  static auto of(const E& e) {
    return divided_by(e, AllElements{});
  }

  template <expression E>
  static auto of(const E& e, Correction correction) {
    const double count = count_of<slots<E>>(e);
    return divided_by(e, count == 0 || count < correction.value ? 0 : count - correction.value);
  }

  template <expression E, class Next, class... Rest>
  static auto of(const E& e, Next /*next*/, Rest... rest) {
    if constexpr (std::same_as<Next, Correction>) {
      static_assert(never<Next>, "weft: a Correction comes last: var(e, axis<0>, Correction{1})");
      return of(e, rest...);
    } else {
      return Spread<IsRoot, Options..., Next>::of(e, rest...);
    }
  }

 private:
  template <expression E>
  static constexpr unsigned slots = reduced_slots<E::rank, Options...>();

  template <expression E, class Divisor>
  static auto divided_by(const E& e, Divisor divisor) {
    return reduction_of<E, slots<E>, Options...>(
        called(SpreadOver<IsRoot, slots<E>, Divisor>{divisor}, e));
  }
};

}  // namespace detail

/// The sum; 0 over nothing. Integers widen to 64 bits. Floats are as accurate as a pairwise sum
/// along every axis, and have the same bits at any thread count.
template <expression E, class... Options>
inline auto sum(E&& e, Options... /*options*/) {
  using T = detail::lane_type_t<E>;
  return detail::reduce_with<detail::SumOf<T>, detail::total_t<T>, Options...>(std::forward<E>(e));
}

/// The product; 1 over nothing. Integers widen to 64 bits.
template <expression E, class... Options>
inline auto prod(E&& e, Options... /*options*/) {
  using T = detail::lane_type_t<E>;
  return detail::reduce_with<detail::ProductOf<T>, detail::total_t<T>, Options...>(
      std::forward<E>(e));
}

/// The mean; NaN over nothing.
template <expression E, class... Options>
inline auto mean(E&& e, Options... /*options*/) {
  constexpr unsigned slots = detail::reduced_slots<detail::rank_of<E>, Options...>();
  return detail::reduction_of<E, slots, Options...>(
      detail::as_type<detail::real_t<E>>(detail::mean_of<slots>(std::forward<E>(e))));
}

/// The variance, which divides by the number of elements unless a `Correction` comes last.
template <expression E, class... Options>
inline auto var(const E& e, Options... options) {
  return detail::Spread<false>::of(e, options...);
}

/// The square root of `var`.
template <expression E, class... Options>
inline auto stddev(const E& e, Options... options) {
  return detail::Spread<true>::of(e, options...);
}

/// The smallest element; NaN propagates. Throws `ShapeError` over nothing.
template <expression E, detail::reduction_option... Options>
inline auto min(E&& e, Options... /*options*/) {
  return detail::select_with<detail::Extreme<detail::lane_type_t<E>, false>, Options...>(
      std::forward<E>(e));
}

/// The largest element; NaN propagates. Throws `ShapeError` over nothing.
template <expression E, detail::reduction_option... Options>
inline auto max(E&& e, Options... /*options*/) {
  return detail::select_with<detail::Extreme<detail::lane_type_t<E>, true>, Options...>(
      std::forward<E>(e));
}

/// The position of the first NaN, or else of the first smallest element, counted in row-major order
/// over the reduced axes. Throws `ShapeError` over nothing.
template <expression E, class... Options>
inline auto argmin(E&& e, Options... /*options*/) {
  return detail::select_with<detail::ArgExtreme<detail::lane_type_t<E>, false>, Options...>(
      std::forward<E>(e));
}

/// As `argmin`, for the largest element.
template <expression E, class... Options>
inline auto argmax(E&& e, Options... /*options*/) {
  return detail::select_with<detail::ArgExtreme<detail::lane_type_t<E>, true>, Options...>(
      std::forward<E>(e));
}

/// Whether any element is true or nonzero; false over nothing.
template <expression E, class... Options>
auto any_of(E&& e, Options... /*options*/) {
  return detail::reduce_with<detail::Extreme<bool, true>, bool, Options...>(
      detail::as_type<bool>(std::forward<E>(e)));
}

/// Whether every element is true or nonzero; true over nothing.
template <expression E, class... Options>
auto all_of(E&& e, Options... /*options*/) {
  return detail::reduce_with<detail::Extreme<bool, false>, bool, Options...>(
      detail::as_type<bool>(std::forward<E>(e)));
}

/// How many elements are true or nonzero, as NaN is.
template <expression E, class... Options>
auto count_nonzero(E&& e, Options... options) {
  return weft::sum(detail::as_type<bool>(std::forward<E>(e)), options...);
}

/// `log(sum(exp(e)))` without overflow; -inf over nothing, or over only -inf.
template <expression E, class... Options>
auto logsumexp(const E& e, Options... /*options*/) {
  constexpr unsigned slots = detail::reduced_slots<E::rank, Options...>();
  return detail::reduction_of<E, slots, Options...>(detail::called(detail::LogSumExp<slots>{}, e));
}

inline namespace WEFT_PACK_NAMESPACE {

/// Whether `isclose` holds everywhere. It is evaluated at once.
template <detail::value A, detail::operands<A> B>
[[nodiscard]] bool allclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) {
  return weft::all_of(weft::isclose(a, b, rtol, atol)).item();
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
