// The parameter of a function that is no template, and yet takes any expression.
#pragma once

#include <concepts>

#include <weft/tensor.hpp>

namespace weft {

/// A read-only view of its argument. A tensor or a view of `T` is not copied; any other expression
/// is evaluated into a buffer that this keeps alive. Throws `ShapeError` if a static extent
/// differs.
template <element T, index_t... Extents>
class Ref : public View<const T, Extents...> {
  using Base = View<const T, Extents...>;

 public:
  /// As an empty `View`.
  Ref() = default;

  /// Explicit where it would drop fractions, as a `Tensor`'s is.
  template <expression E, class = detail::ThisTarget>
    requires(detail::residence_of<E> != detail::Residence::device &&
             std::constructible_from<Shape<Extents...>, typename E::shape_type>)
  explicit(detail::drops_fractions<E, T>) Ref(const E& e) : Base(in_memory(e)) {}

 private:
  template <expression E, class = detail::ThisTarget>
  static Base in_memory(const E& e) {
    if constexpr (std::constructible_from<Base, const E&>) {
      return Base(e);
    } else {
      return Base(Tensor<T, Extents...>(e));
    }
  }
};

}  // namespace weft
