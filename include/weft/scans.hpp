// Running values along one axis, which is the last by default, and the differences that undo a
// running sum. All are lazy.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <weft/detail/folds.hpp>
#include <weft/detail/one_axis.hpp>
#include <weft/engine/passes/scan.hpp>

namespace weft {
namespace detail {

/// The running value of `Combine` over `e` as `T`.
template <class Combine, element T, int N, expression E>
auto scanned(const char* name, const E& e) {
  using Axis = OneAxis<N, E::rank>;
  if constexpr (!Axis::exists) {
    return stand_in(e);
  } else if constexpr (std::same_as<T, bool>) {
    return cast<bool>(scanned<Combine, std::uint8_t, N>(name, e));
  } else {
    const auto terms = node_as<T>(e);
    return typed_like<typename E::value_type>(
        wrap_node(computed_by<T>(Scan<Combine, Axis::slot>{name}, terms.shape, terms)));
  }
}

}  // namespace detail

/// The running sum. Integers widen to 64 bits, and floats are added in `double`, in order.
template <expression E, int N = -1>
[[nodiscard]] auto cumsum(const E& e, detail::Axes<N> /*axis*/ = {}) {
  return detail::scanned<detail::Add, detail::total_t<detail::lane_type_t<E>>, N>("cumsum", e);
}

/// The running product, in the same types.
template <expression E, int N = -1>
[[nodiscard]] auto cumprod(const E& e, detail::Axes<N> /*axis*/ = {}) {
  return detail::scanned<detail::Multiply, detail::total_t<detail::lane_type_t<E>>, N>("cumprod",
                                                                                       e);
}

/// The largest element so far; NaN from the first NaN on.
template <expression E, int N = -1>
[[nodiscard]] auto cummax(const E& e, detail::Axes<N> /*axis*/ = {}) {
  return detail::scanned<detail::Maximum, detail::lane_type_t<E>, N>("cummax", e);
}

/// The smallest element so far; NaN from the first NaN on.
template <expression E, int N = -1>
[[nodiscard]] auto cummin(const E& e, detail::Axes<N> /*axis*/ = {}) {
  return detail::scanned<detail::Minimum, detail::lane_type_t<E>, N>("cummin", e);
}

/// `log(cumsum(exp(e)))` without overflow.
template <expression E, int N = -1>
[[nodiscard]] auto logcumsumexp(const E& e, detail::Axes<N> /*axis*/ = {}) {
  return detail::scanned<detail::LogAddExp, detail::real_t<E>, N>("logcumsumexp", e);
}

/// Each element less the one before it along an axis; for `bool`, whether they differ.
template <expression E, int N = -1>
[[nodiscard]] auto diff(const E& e, detail::Axes<N> /*axis*/ = {}) {
  using Axis = detail::OneAxis<N, E::rank>;
  if constexpr (Axis::exists) {
    const auto part = [&e](const Range& indices) {
      return detail::wrap_node(detail::sliced_along<Axis::number>(detail::node_of(e), indices));
    };
    if constexpr (std::same_as<typename E::value_type, bool>) {
      return part(range(1, {})) != part(range(0, -1));
    } else {
      return part(range(1, {})) - part(range(0, -1));
    }
  } else {
    return detail::stand_in(e);
  }
}

}  // namespace weft
