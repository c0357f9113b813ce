// Slices, permutations and broadcasts, all as one kind of map between indices.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <weft/engine/shape/shape.hpp>

namespace weft::detail {

// The engine keeps the axes of an array of any rank in the last of `max_rank` positions, called
// slots, since that is how broadcasting aligns them.

/// The slot of the first axis of an array of this rank.
constexpr std::size_t first_slot(std::size_t rank) { return max_rank - rank; }

/// `values` in the last slots, after copies of `fill`.
constexpr PerAxis in_slots(Extents values, index_t fill) {
  PerAxis slots{};
  const std::size_t first = first_slot(values.size());
  for (std::size_t slot = 0; slot != slots.size(); ++slot) {
    slots[slot] = slot < first ? fill : values[slot - first];
  }
  return slots;
}

/// The values in the last `Rank` slots.
template <std::size_t Rank>
constexpr std::array<index_t, Rank> from_slots(const PerAxis& slots) {
  std::array<index_t, Rank> values{};
  for (std::size_t axis = 0; axis != Rank; ++axis) values[axis] = slots[first_slot(Rank) + axis];
  return values;
}

/// One index of a source as `start + step * i[slot]`, where `i` indexes the result.
struct AxisMap {
  index_t start = 0;
  index_t step = 0;  ///< 0 where the index is fixed.
  std::size_t slot = 0;

  friend bool operator==(const AxisMap&, const AxisMap&) = default;
};

/// For each slot of a source, its index in terms of the result's indices.
using IndexMap = std::array<AxisMap, max_rank>;

/// The map that changes nothing in an array with these extents.
IndexMap identity_map(const PerAxis& extents);

/// `inner` leads from an array to its source, and `outer` from a result to that array: the map from
/// the result to the source.
IndexMap compose(const IndexMap& inner, const IndexMap& outer);

/// Where an array's elements lie for each index of a result.
struct Layout {
  index_t offset = 0;
  PerAxis strides{};

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// The layout of an array under `map`. An axis of extent 1 is broadcast, whatever `map` says of it.
Layout layout_under(const IndexMap& map, Extents extents, Extents strides);

/// A result's extents, and how it indexes its source.
struct Reindexing {
  PerAxis extents{};
  IndexMap map{};
};

/// One argument of a slicing call.
struct Subscript {
  enum class Kind : std::uint8_t { index, all, range, new_axis, ellipsis };

  Kind kind = Kind::all;
  bool has_start = false;
  bool has_stop = false;
  index_t start = 0;  ///< Or the index.
  index_t stop = 0;
  index_t step = 1;
};

/// The indices that a range takes from an axis.
struct Taken {
  index_t start;
  index_t count;
};

/// Python's rule: a negative bound counts from the end, and both are then clipped to the axis.
WEFT_HOST_INLINE Taken taken_by(const Subscript& range, index_t extent) {
  const bool forward = range.step > 0;
  const index_t low = forward ? 0 : -1;
  const index_t high = forward ? extent : extent - 1;
  const auto clipped = [&](index_t bound) WEFT_INLINED {
    bound = bound < 0 ? bound + extent : bound;
    return bound < low ? low : (bound > high ? high : bound);
  };
  const index_t start = range.has_start ? clipped(range.start) : (forward ? low : high);
  const index_t stop = range.has_stop ? clipped(range.stop) : (forward ? high : low);
  const bool is_empty = forward ? stop <= start : stop >= start;
  return {start, is_empty ? 0 : (stop - start + (forward ? -1 : 1)) / range.step + 1};
}

/// NumPy's basic slicing, for a result of rank `rank`. Throws `IndexError` for an index out of
/// range.
Reindexing slicing(Extents extents, std::span<const Subscript> subscripts, std::size_t rank);

/// In a list of the axes of a source, this stands for a new axis of extent 1.
inline constexpr index_t new_axis = -1;

/// Stretches `extents` to `target`, or throws `ShapeError`.
Reindexing stretching(Extents extents, Extents target);

[[noreturn]] void throw_bad_index(index_t index, std::size_t axis, Extents extents);

/// `index` counted from the start of `axis`. Throws `IndexError` if it is out of range.
inline index_t checked_index(index_t index, std::size_t axis, Extents extents) {
  const index_t extent = extents[axis];
  if (index < -extent || index >= extent) throw_bad_index(index, axis, extents);
  return index < 0 ? index + extent : index;
}

/// The same for a shape. The error gets a copy, so that an array need not be in memory.
template <std::size_t Axis, any_shape S>
WEFT_HOST_INLINE index_t checked_index(index_t index, const S& shape) {
  constexpr index_t known = S::static_extents[Axis];
  const index_t extent = known != dyn ? known : shape.extents()[Axis];
  // In this form the compiler drops the test from a loop over that extent, and can vectorise it.
  if (index >= 0 ? index >= extent : index < -extent)
    throw_bad_index(index, Axis, S(shape).extents());
  return index >= 0 ? index : index + extent;
}

}  // namespace weft::detail
