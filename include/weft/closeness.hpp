// Comparing within a tolerance.
#pragma once

#include <concepts>

#include <weft/detail/folds.hpp>
#include <weft/kernels/ops/moments.hpp>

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
    return abs(difference) <= maximum(atol * scale + own_product(rtol, abs(y) * scale), 0);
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

/// Where `abs(a - b) <= atol + rtol * abs(b)`, as in NumPy: an infinity is close to itself only,
/// and NaN to nothing. It is computed in `double`, and 64-bit integers are subtracted exactly.
template <detail::value A, detail::operands<A> B>
auto isclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) {
  if constexpr (detail::shapes_broadcast<detail::shape_t<A>, detail::shape_t<B>>) {
    const auto x = detail::reusable(detail::wrap_node(detail::node_of(a)));
    const auto y = detail::reusable(detail::wrap_node(detail::node_of(b)));
    const auto reference = detail::as_type<double>(y);
    return where(isfinite(reference), detail::is_near(x, y, rtol, atol), x == reference);
  } else {
    static_assert(detail::shapes_broadcast<detail::shape_t<A>, detail::shape_t<B>>,
                  "weft: cannot broadcast these shapes");
    return detail::as_type<bool>(detail::stand_in(a, b));
  }
}

}  // namespace weft
