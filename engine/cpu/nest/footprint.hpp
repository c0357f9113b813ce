// The memory that an array spans, for the guard's tests of overlap.
#pragma once

#include <cstddef>
#include <utility>

#include <weft/engine/nest/sites.hpp>

namespace weft::detail::nest {

/// The addresses from `first` up to `last`.
struct Footprint {
  Word first;
  Word last;

  [[nodiscard]] WEFT_HOST_INLINE bool meets(const Footprint& other) const {
    return first < other.last && other.first < last;
  }

  [[nodiscard]] WEFT_HOST_INLINE Word bytes() const { return last - first; }
};

/// The extent of an axis, as a constant where the type has it.
template <any_shape S>
WEFT_HOST_INLINE index_t extent_of(const S& shape, std::size_t axis) {
  constexpr auto known = S::static_extents;
  return known[axis] != dyn ? known[axis] : shape.extents()[axis];
}

/// The footprint of an array that is not reversed.
template <element T, any_shape S>
WEFT_HOST_INLINE Footprint footprint_of(const Stored<T, S>& array) {
  constexpr std::size_t rank = S::rank;
  index_t span = 1;
  WEFT_UNROLLED
  for (std::size_t axis = 0; axis != rank; ++axis) {
    span += (extent_of(array.shape, axis) - 1) * array.strides[axis];
  }
  return {address_of(array.data), address_of(array.data) + static_cast<Word>(span) * sizeof(T)};
}

/// Whether any stride is negative.
template <element T, any_shape S>
WEFT_HOST_INLINE bool is_reversed(const Stored<T, S>& array) {
  constexpr std::size_t rank = S::rank;
  index_t bits = 0;
  WEFT_UNROLLED
  for (std::size_t axis = 0; axis != rank; ++axis) bits |= array.strides[axis];
  return bits < 0;
}

/// Whether an array of a static shape is dense.
template <element T, any_shape S>
WEFT_HOST_INLINE bool has_static_strides(const Stored<T, S>& array) {
  constexpr std::size_t rank = S::rank;
  constexpr auto dense = dense_strides(S{});
  index_t differences = 0;
  WEFT_UNROLLED
  for (std::size_t axis = 0; axis != rank; ++axis) {
    if (extent_of(array.shape, axis) != 1) differences |= array.strides[axis] ^ dense[axis];
  }
  return differences == 0;
}

/// Whether an axis has one element several times, as after `broadcast_to`.
template <element T, any_shape S>
WEFT_HOST_INLINE bool repeats_elements(const Stored<T, S>& array) {
  constexpr std::size_t rank = S::rank;
  bool repeats = false;
  WEFT_UNROLLED
  for (std::size_t axis = 0; axis != rank; ++axis) {
    repeats = repeats || (array.strides[axis] == 0 && extent_of(array.shape, axis) > 1);
  }
  return repeats;
}

/// Whether each axis steps forwards, past all that the later ones span.
template <element T, any_shape S>
WEFT_HOST_INLINE bool is_in_row_order(const Stored<T, S>& array) {
  constexpr std::size_t rank = S::rank;
  index_t span = 0;
  bool is_in_order = true;
  WEFT_UNROLLED
  for (std::size_t back = 0; back != rank; ++back) {
    const std::size_t axis = rank - 1 - back;
    const index_t steps = extent_of(array.shape, axis) - 1;
    is_in_order = is_in_order && (steps == 0 || array.strides[axis] > span);
    span += steps * array.strides[axis];
  }
  return is_in_order;
}

}  // namespace weft::detail::nest
