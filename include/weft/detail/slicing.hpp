// The node for `e(subscripts...)`.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include <weft/engine/nodes/permuted.hpp>
#include <weft/engine/nodes/reindexed.hpp>
#include <weft/subscripts.hpp>

namespace weft::detail {

/// An array while its axes are being narrowed. They keep their places until all are done.
template <any_shape S>
struct Narrowed {
  const S& whole;
  AxisArray<S> extents;
  AxisArray<S> strides;
  index_t offset = 0;

  /// As in NumPy, an axis with fewer than two elements keeps the stride that it had, since other
  /// libraries check it all the same.
  template <std::size_t Axis, class Given>
  WEFT_HOST_INLINE void narrow([[maybe_unused]] const Given& given) {
    if constexpr (std::same_as<Given, Range>) {
      const Subscript range = to_subscript(given);
      const auto [start, count] = taken_by(range, extents[Axis]);
      offset += count > 0 ? start * strides[Axis] : 0;
      strides[Axis] *= count > 1 ? range.step : 1;
      extents[Axis] = count;
    } else if constexpr (extent<Given>) {
      offset += checked_index<Axis>(to_index(given), whole) * strides[Axis];
    }
  }
};

template <element T, any_shape S, Residence Place, std::size_t... I, class... Subscripts>
WEFT_HOST_INLINE auto sliced_array(const Stored<T, S, Place>& array,
                                   std::index_sequence<I...> /*places*/,
                                   const Subscripts&... subscripts) {
  using Result = shape_from_t<SlicingRule<S, Subscripts...>>;
  constexpr AxisOrder order = packed_order(slicing_order<S, Subscripts...>);
  constexpr std::make_index_sequence<Result::rank> axes;
  Narrowed<S> narrowed{array.shape, array.shape.extents(), array.strides};
  (narrowed.template narrow<subscript_axes<S, Subscripts...>[I]>(subscripts), ...);
  return Stored<T, Result, Place>{array.owner,
                                  array.data + (array.shape.size() == 0 ? 0 : narrowed.offset),
                                  Result(Trusted{}, in_order<order>(narrowed.extents, 1, axes)),
                                  in_order<order>(narrowed.strides, 0, axes)};
}

/// NumPy's basic slicing. Throws `IndexError` for an index out of range.
template <tree_node N, class... Subscripts>
WEFT_HOST_INLINE auto sliced(const N& node, const Subscripts&... subscripts) {
  using S = shape_of_t<N>;
  if constexpr (((!extent<Subscripts> && !std::same_as<Subscripts, Range>) && ...)) {
    return with_axes<slicing_order<S, Subscripts...>>(node);
  } else if constexpr (is_stored<N>) {
    return sliced_array(node, std::index_sequence_for<Subscripts...>{}, subscripts...);
  } else {
    using Result = shape_from_t<SlicingRule<S, Subscripts...>>;
    const std::array<Subscript, sizeof...(Subscripts)> list{to_subscript(subscripts)...};
    return reindex_node<Result>(node, slicing(node.shape.extents(), list, Result::rank));
  }
}

}  // namespace weft::detail
