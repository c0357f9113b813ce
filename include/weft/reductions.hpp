// Reductions. Each is lazy and is called as `f(e)`, `f(e, axis<-1>)` or `f(e, axes<0, 2>)`, with
// `keepdims` optionally last.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <weft/detail/log_sums.hpp>
#include <weft/detail/moments.hpp>
#include <weft/kernels/ops/product.hpp>

namespace weft {
namespace detail {

/// What converting `e` to double leaves out.
template <expression E>
auto lost_digits(const E& e) {
  if constexpr (wide_integers<E>) {
    return combine_operands<double>(RoundingError<double>{}, node_of(e));
  } else {
    return 0.0;
  }
}

/// Whether `a` is within the tolerance of a finite `b`. No digit of a 64-bit integer is lost before
/// the subtraction, and huge values are halved so that their difference stays in range.
template <expression A, expression B>
auto is_near(const A& a, const B& b, double rtol, double atol) {
  const auto x = as_type<double>(a);
  const auto y = as_type<double>(b);
  const auto is_within = [&](const auto& difference, const auto& scale) {
    return abs(difference) <= maximum(atol * scale + rtol * (abs(y) * scale), 0);
  };
  if constexpr (wide_integers<A> || wide_integers<B>) {
    return is_within((x - y) + (lost_digits(a) - lost_digits(b)), 1);
  } else if constexpr (std::same_as<lane_type_t<A>, double>) {
    const auto scale = where(abs(y) > 0x1p900, 0.5, 1.0);
    return is_within(x * scale - y * scale, scale);
  } else {
    return is_within(x - y, 1);
  }
}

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

/// The variance, which divides by the number of elements.
template <expression E, class... Options>
inline auto var(const E& e, Options... /*options*/) {
  constexpr unsigned slots = detail::reduced_slots<E::rank, Options...>();
  return detail::reduction_of<E, slots, Options...>(
      detail::as_type<detail::real_t<E>>(detail::spread_of<false, slots>(e)));
}

/// The square root of `var`.
template <expression E, class... Options>
inline auto stddev(const E& e, Options... /*options*/) {
  constexpr unsigned slots = detail::reduced_slots<E::rank, Options...>();
  return detail::reduction_of<E, slots, Options...>(
      detail::as_type<detail::real_t<E>>(detail::spread_of<true, slots>(e)));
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

/// `log(sum(exp(e)))` without overflow; -inf over nothing, or over only -inf.
template <expression E, class... Options>
auto logsumexp(const E& e, Options... /*options*/) {
  constexpr unsigned slots = detail::reduced_slots<E::rank, Options...>();
  const auto given = detail::reusable(e);
  const auto x = detail::shift_invariant<slots>(given);
  const auto peak = detail::reusable(detail::peak_of<slots>(x));
  const auto total = detail::log_of_total<slots>(x - detail::finite_shift(peak)) + peak;
  if constexpr (detail::wide_integers<E>) {
    return detail::reduction_of<E, slots, Options...>(total + detail::largest_of<slots>(given));
  } else {
    return detail::reduction_of<E, slots, Options...>(total);
  }
}

inline namespace WEFT_PACK_NAMESPACE {

/// Whether `abs(a - b) <= atol + rtol * abs(b)` everywhere, as in NumPy: an infinity is close to
/// itself only, and NaN to nothing. 64-bit integers are subtracted exactly.
template <detail::value A, detail::operands<A> B>
[[nodiscard]] bool allclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) {
  if constexpr (detail::shapes_broadcast<detail::shape_t<A>, detail::shape_t<B>>) {
    const auto x = detail::reusable(detail::wrap_node(detail::node_of(a)));
    const auto y = detail::reusable(detail::wrap_node(detail::node_of(b)));
    const auto reference = detail::as_type<double>(y);
    const auto is_near = detail::is_near(x, y, rtol, atol);
    return weft::all_of(where(isfinite(reference), is_near, x == reference)).item();
  } else {
    static_assert(detail::shapes_broadcast<detail::shape_t<A>, detail::shape_t<B>>,
                  "weft: cannot broadcast these shapes");
    return false;
  }
}

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft
