// The shapes of matrix products and of other sums over pairs of axes.
#pragma once

#include <span>

#include <weft/engine/shape/broadcast.hpp>

namespace weft::detail::products {

/// The axes before a matrix's two.
constexpr Extents batch_of(Extents extents) {
  return extents.first(extents.size() > 2 ? extents.size() - 2 : 0);
}

/// The length of the sums, by the right side.
constexpr index_t terms_of(Extents b) { return extent_from_end(b, b.size() > 1 ? 1 : 0); }

/// Its columns; 1 for a vector.
constexpr index_t columns_of(Extents b) { return b.size() > 1 ? b.back() : 1; }

/// Whether two static extents are equal, for some values of the `dyn`s.
constexpr bool may_equal(index_t a, index_t b) { return a == b || a == dyn || b == dyn; }

/// The extents of the product of operands that fit, whether those are static ones or not.
constexpr StaticExtents product_extents(Extents a, Extents b) {
  StaticExtents result;
  const Extents left = batch_of(a);
  const Extents right = batch_of(b);
  for (std::size_t back = left.size() > right.size() ? left.size() : right.size(); back-- != 0;) {
    const index_t x = extent_from_end(left, back);
    const index_t y = extent_from_end(right, back);
    result.push_back(x == 1 || (x == dyn && y != 1) ? y : x);
  }
  if (a.size() > 1) result.push_back(extent_from_end(a, 1));
  if (b.size() > 1) result.push_back(b.back());
  return result;
}

template <any_shape A, any_shape B>
struct ProductRule {
  static constexpr StaticExtents value = product_extents(A::static_extents, B::static_extents);
};

/// Throws the `ShapeError` for operands of `matmul` that do not fit together.
[[noreturn]] void throw_unfit_factors(Extents a, Extents b);

/// Throws the `ShapeError` for operands that are summed over axes of the extents `x` and `y`.
[[noreturn]] void throw_unequal_terms(const char* operation, Extents a, Extents b, index_t x,
                                      index_t y);

/// Throws `ShapeError` unless operands of these shapes can be multiplied.
template <any_shape A, any_shape B>
WEFT_HOST_INLINE void check_factors([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
  if constexpr (!is_static<A> || !is_static<B>) {
    if (a.extents().back() != terms_of(b.extents()) ||
        !may_broadcast(batch_of(a.extents()), batch_of(b.extents()))) {
      throw_unfit_factors(a.extents(), b.extents());
    }
  }
}

/// The shape of their product.
template <any_shape A, any_shape B>
auto product_shape(const A& a, const B& b) {
  using S = shape_from_t<ProductRule<A, B>>;
  const StaticExtents result = product_extents(a.extents(), b.extents());
  AxisArray<S> extents{};
  for (std::size_t axis = 0; axis != extents.size(); ++axis) extents[axis] = result.extents[axis];
  return S(extents);
}

}  // namespace weft::detail::products
