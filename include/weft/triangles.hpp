// Matrices that are zero on one side of a diagonal, or on both. All are lazy.
#pragma once

#include <weft/creation.hpp>
#include <weft/operators.hpp>

namespace weft {
namespace detail {

/// The lazy sequence 0, 1, ... along the axis that is `Back` before the last of a matrix.
template <int Back, any_shape S>
auto matrix_indices(const S& shape) {
  constexpr index_t known = extent_from_end(S::static_extents, Back);
  const Shape<known> length(extent_from_end(shape.extents(), Back));
  if constexpr (Back == 0) {
    return wrap_node(Counter<Shape<known>>{length});
  } else {
    return wrap_node(Counter<Shape<known>>{length})(all, newaxis);
  }
}

/// For each element of the last two axes, the number of its diagonal.
template <any_shape S>
auto diagonal_numbers(const S& shape) {
  static_assert(S::rank >= 2, "weft: tril and triu need two axes");
  return matrix_indices<0>(shape) - matrix_indices<1>(shape);
}

}  // namespace detail

/// `e` on and below diagonal `k` of its last two axes, and 0 above. A positive `k` is further up.
template <expression E>
[[nodiscard]] auto tril(const E& e, index_t k = 0) {
  return where(detail::diagonal_numbers(e.shape()) <= k, e, typename E::value_type{});
}

/// `e` on and above diagonal `k` of its last two axes, and 0 below.
template <expression E>
[[nodiscard]] auto triu(const E& e, index_t k = 0) {
  return where(detail::diagonal_numbers(e.shape()) >= k, e, typename E::value_type{});
}

/// The matrix that is 1 on diagonal `k`, and 0 elsewhere.
template <element T, detail::extent Rows, detail::extent Columns>
[[nodiscard]] auto eye(Rows rows, Columns columns, index_t k = 0) {
  return cast<T>(detail::diagonal_numbers(weft::shape(rows, columns)) == k);
}

/// The identity matrix.
template <element T, detail::extent N>
[[nodiscard]] auto eye(N n) {
  return weft::eye<T>(n, n);
}

}  // namespace weft
