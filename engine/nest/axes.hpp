// Gives the slots of a shape their axes in a nest.
#pragma once

#include <weft/engine/shape/index_map.hpp>
#include <weft/kernels/ir/binding.hpp>

namespace weft::detail::nest {

/// The static extents of `S`, by slots. nvcc cannot always read a variable template at this point.
template <any_shape S>
constexpr PerAxis static_slots() {
  constexpr auto extents = S::static_extents;
  return in_slots(extents, 1);
}

constexpr Binding slots_that_vary(PerAxis extents) {
  Binding mask = 0;
  for (int slot = 0; slot != max_rank; ++slot) {
    if (extents[static_cast<std::size_t>(slot)] != 1) mask |= in_slot(0xff, slot);
  }
  return mask;
}

/// All ones in each slot along which `S` may have more than one element.
template <any_shape S>
inline constexpr Binding varying_slots = slots_that_vary(static_slots<S>());

/// Whether a node of this shape is likely to be a column: it has two axes or more, the lanes run
/// along the last, and that has a dynamic extent, which may be 1.
template <any_shape S>
constexpr bool may_be_column(Binding binding, Axis lane_axis) {
  int axes = 0;
  int last = 0;
  for (int slot = 0; slot != max_rank; ++slot) {
    if (axis_at(binding, slot) == 0) continue;
    ++axes;
    last = slot;
  }
  return axes > 1 && axis_at(binding, last) == lane_axis &&
         static_slots<S>()[static_cast<std::size_t>(last)] == dyn;
}

/// The first axis of this kind that `taken` does not have, counting on from the one before `slot`.
/// Two subtrees of one type thus get the same axes wherever they can, which is how the nest sees
/// that they may be the same.
constexpr Axis unused_axis(Binding taken, int slot, int extent) {
  unsigned used = 0;
  int number = 1;
  for (int other = 0; other != max_rank; ++other) {
    const Axis axis = axis_at(taken, other);
    if (axis == 0 || (short_extent(axis) == 0) != (extent == 0)) continue;
    used |= 1U << (axis & 15);
    if (other < slot) number = axis & 15;
  }
  while ((used >> number & 1U) != 0) number = number % max_rank + 1;
  return extent << 4 | number;
}

/// New axes, besides those `taken`, for the `slots` in which `extents` is not 1. Those in
/// `short_slots` are short.
constexpr Binding new_axes(Binding taken, const PerAxis& extents, unsigned slots,
                           unsigned short_slots) {
  Binding added = 0;
  for (int slot = 0; slot != max_rank; ++slot) {
    const index_t extent = extents[static_cast<std::size_t>(slot)];
    if ((slots >> slot & 1U) == 0 || extent == 1) continue;
    const bool is_short = (short_slots >> slot & 1U) != 0;
    added |=
        in_slot(unused_axis(taken | added, slot, is_short ? static_cast<int>(extent) : 0), slot);
  }
  return added;
}

/// Those of `slots` that can be short together, with the last ones taken first. An extent of 1 can.
constexpr unsigned short_slots_of(const PerAxis& extents, unsigned slots) {
  unsigned chosen = 0;
  index_t elements = 1;
  for (int slot = max_rank - 1; slot >= 0; --slot) {
    const index_t extent = extents[static_cast<std::size_t>(slot)];
    if ((slots >> slot & 1U) == 0 || extent < 1 || extent > most_short_extent) continue;
    if (elements * extent > most_short_elements) continue;
    elements *= extent;
    chosen |= 1U << slot;
  }
  return chosen;
}

/// The axes of a reduction over `slots`. They are all short or all long, since consecutive long
/// ones can often be walked as one.
constexpr Binding folded_axes(Binding kept, const PerAxis& extents, unsigned slots) {
  return new_axes(kept, extents, slots, short_slots_of(extents, slots) == slots ? slots : 0);
}

}  // namespace weft::detail::nest
