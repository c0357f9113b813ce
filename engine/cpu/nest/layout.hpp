// How a step reaches the elements of an array, from the origin and the strides in its record.
#pragma once

#include <cstddef>
#include <utility>

#include <weft/engine/nest/sites.hpp>
#include <weft/engine/nest/subtree_facts.hpp>

namespace weft::detail::nest {

/// The axes of an array in the order of its strides, where the lanes run along a given axis.
struct AxisList {
  int rank = 0;
  Axis axes[max_rank]{};
  int slots[max_rank]{};
  /// For each, the elements in the short axes after it.
  int inner[max_rank]{};
  int lane = -1;  ///< The position of the lanes' axis; -1 if the array lacks it.
  /// Whether a long axis follows that one, so that no layout makes the lanes consecutive.
  bool is_crossed = false;
};

constexpr AxisList list_axes(Binding binding, Axis lane_axis) {
  AxisList list;
  for (int slot = 0; slot != max_rank; ++slot) {
    const Axis axis = axis_at(binding, slot);
    if (axis == 0) continue;
    list.is_crossed = list.is_crossed || (list.lane >= 0 && is_long(axis));
    if (axis == lane_axis) list.lane = list.rank;
    list.axes[list.rank] = axis;
    list.slots[list.rank] = slot;
    list.inner[list.rank++] = width_of(binding >> 8 * slot >> 8U);
  }
  return list;
}

template <Binding B, Axis LaneAxis, class = std::make_integer_sequence<int, strided_words(B) - 1>>
struct Layout;

/// An array with the axes `B`. Its strides are in elements, and 0 where it is broadcast.
template <Binding B, Axis LaneAxis, int... J>
struct Layout<B, LaneAxis, std::integer_sequence<int, J...>> {
  static constexpr AxisList list = list_axes(B, LaneAxis);
  static constexpr int rank = list.rank;
  static constexpr bool has_lanes = list.lane >= 0;
  static constexpr bool is_crossed = list.is_crossed;
  /// The elements for each lane that are consecutive if the array is dense.
  static constexpr int tuple = has_lanes && !is_crossed ? list.inner[list.lane] : 1;

  template <int I>
  static constexpr Axis axis = list.axes[I];
  template <int I>
  static constexpr int slot = list.slots[I];
  /// The stride that the guard demands, or 0.
  template <int I>
  static constexpr int dense_stride =
      has_lanes && !is_crossed && I >= list.lane ? list.inner[I] : 0;

  /// Writes the strides of an array with this shape.
  template <any_shape S>
  static WEFT_HOST_INLINE void write([[maybe_unused]] const S& shape,
                                     [[maybe_unused]] const AxisArray<S>& given,
                                     [[maybe_unused]] Word* strides) {
    ((strides[J] = static_cast<Word>(stretched<J>(shape) ? 0 : given[place<S, J>])), ...);
  }

  /// Whether a node of this shape has an extent of 1 along all these axes.
  template <any_shape S>
  static WEFT_HOST_INLINE bool has_one_element(const S& shape) {
    return (stretched<J>(shape) && ...);
  }

  /// Whether the strides from position `first` on are those that a step takes for granted.
  static WEFT_HOST_INLINE bool is_dense([[maybe_unused]] const Word* strides, int first = 0) {
    return ((J < first || dense_stride<J> == 0 || strides[J] == dense_stride<J>) && ...);
  }

  static WEFT_HOST_INLINE index_t lane_stride(const Word* strides) {
    return static_cast<index_t>(strides[list.lane]);
  }

  /// The stride along a long axis; 0 if the array lacks it.
  template <Axis Along>
  static WEFT_HOST_INLINE index_t stride_along([[maybe_unused]] const Word* strides) {
    return static_cast<index_t>((Word{0} + ... + (axis<J> == Along ? strides[J] : 0)));
  }

  /// The part of `offset` that stays the same along a row of lanes.
  template <class Step>
  static WEFT_HOST_INLINE index_t row_offset([[maybe_unused]] const Step& step,
                                             [[maybe_unused]] const Word* strides,
                                             [[maybe_unused]] int element) {
    return (index_t{0} + ... +
            (dense_stride<J> != 0 ? 0 : index<J>(step.index, element) * stride<J>(strides)));
  }

  /// The rest of it.
  template <class Step>
  static WEFT_HOST_INLINE index_t offset_in_row([[maybe_unused]] const Step& step,
                                                [[maybe_unused]] int element) {
    return (index_t{0} + ... + (index<J>(step.index, element) * dense_stride<J>));
  }

  /// The offset of the first lane of one element of the short axes.
  template <class Step>
  static WEFT_HOST_INLINE index_t offset([[maybe_unused]] const Step& step,
                                         [[maybe_unused]] const Word* strides,
                                         [[maybe_unused]] int element) {
    return (index_t{0} + ... + (index<J>(step.index, element) * stride<J>(strides)));
  }

  /// The extent of axis `I` in a node of this shape.
  template <int I, any_shape S>
  static WEFT_HOST_INLINE index_t extent(const S& shape) {
    constexpr index_t known = S::static_extents[place<S, I>];
    return known != dyn ? known : shape.extents()[place<S, I>];
  }

 private:
  template <any_shape S, int I>
  static constexpr std::size_t place = static_cast<std::size_t>(slot<I>) - first_slot(S::rank);

  template <int I, any_shape S>
  static WEFT_HOST_INLINE bool stretched(const S& shape) {
    return extent<I>(shape) == 1;
  }

  template <int I>
  static WEFT_HOST_INLINE index_t index([[maybe_unused]] const index_t* indices,
                                        [[maybe_unused]] int element) {
    if constexpr (is_long(axis<I>)) {
      return indices[axis<I>];
    } else {
      constexpr int inner = list.inner[I];
      constexpr int count = short_extent(axis<I>);
      return element / inner % count;
    }
  }

  template <int I>
  static WEFT_HOST_INLINE index_t stride([[maybe_unused]] const Word* strides) {
    if constexpr (dense_stride<I> != 0) {
      return dense_stride<I>;
    } else {
      return static_cast<index_t>(strides[I]);
    }
  }
};

}  // namespace weft::detail::nest
