// The axes of a nest. A long axis gets a loop. A short one has a small static extent and gets none:
// a value holds one pack for each index along it, so work on it is straight-line code.
#pragma once

#include <array>
#include <cstdint>

#include <weft/engine/shape/index_map.hpp>

namespace weft::detail::nest {

/// An axis as one byte: its number, from 1, in the low half, and its extent in the high half if it
/// is short. Long and short axes are numbered apart. 0 is no axis.
using Axis = int;
/// A bit for each long axis.
using AxisSet = unsigned;
/// For each slot of a node, a byte with the `Axis` that it stands for. It is an integer because
/// g++ 12 crashes on some template arguments of class type.
using Binding = std::uint64_t;

/// The largest extent of a short axis.
inline constexpr index_t most_short_extent = 9;
/// The most elements in the short axes of one destination, or of one reduction.
inline constexpr index_t most_short_elements = 16;
/// The most packs in one value.
inline constexpr int most_width = 64;

constexpr Axis axis_at(Binding binding, int slot) {
  return static_cast<Axis>(binding >> 8 * slot & 0xffU);
}

/// `axis` in one slot, and no axis in the others.
constexpr Binding in_slot(Axis axis, int slot) { return static_cast<Binding>(axis) << 8 * slot; }

/// The extent of a short axis; 0 for a long one.
constexpr int short_extent(Axis axis) { return axis >> 4; }

constexpr bool is_long(Axis axis) { return axis != 0 && short_extent(axis) == 0; }

constexpr AxisSet set_of(Axis axis) { return is_long(axis) ? 1U << axis : 0; }

constexpr AxisSet long_axes(Binding binding) {
  AxisSet set = 0;
  for (; binding != 0; binding >>= 8U) set |= set_of(axis_at(binding, 0));
  return set;
}

/// The long axis in the last slot that has one, or 0.
constexpr Axis last_long_axis(Binding binding) {
  Axis last = 0;
  for (; binding != 0; binding >>= 8U) {
    if (is_long(axis_at(binding, 0))) last = axis_at(binding, 0);
  }
  return last;
}

/// `binding` with only the long axes in `set`.
constexpr Binding only(Binding binding, AxisSet set) {
  Binding kept = 0;
  for (int slot = 0; slot != max_rank; ++slot) {
    if ((set_of(axis_at(binding, slot)) & set) != 0) kept |= in_slot(axis_at(binding, slot), slot);
  }
  return kept;
}

/// `binding` without the long axes in `set`.
constexpr Binding without(Binding binding, AxisSet set) { return binding ^ only(binding, set); }

/// The elements in the short axes, which are numbered in row-major order.
constexpr int width_of(Binding binding) {
  int width = 1;
  for (; binding != 0; binding >>= 8U) {
    if (const int extent = short_extent(axis_at(binding, 0))) width *= extent;
  }
  return width;
}

/// The index along the short axis `axis` of an element, or -1 if `binding` has no such axis.
constexpr int index_along(Binding binding, int element, Axis axis) {
  for (int slot = max_rank - 1; slot >= 0; --slot) {
    const int extent = short_extent(axis_at(binding, slot));
    if (axis_at(binding, slot) == axis) return element % extent;
    if (extent != 0) element /= extent;
  }
  return -1;
}

/// For each element of `Result`, and each of its terms along `Folded`, the element of `Source` that
/// it reads.
template <Binding Source, Binding Result, Binding Folded = 0>
inline constexpr auto elements_read = [] {
  constexpr int terms = width_of(Folded);
  std::array<std::uint8_t, most_width> elements{};
  for (int at = 0; at != width_of(Result) * terms; ++at) {
    int element = 0;
    for (int slot = 0; slot != max_rank; ++slot) {
      const Axis axis = axis_at(Source, slot);
      if (short_extent(axis) == 0) continue;
      const int index = index_along(Folded, at % terms, axis);
      element = element * short_extent(axis) +
                (index >= 0 ? index : index_along(Result, at / terms, axis));
    }
    elements[static_cast<std::size_t>(at)] = static_cast<std::uint8_t>(element);
  }
  return elements;
}();

/// The static extents of `S`, by slots.
template <any_shape S>
inline constexpr PerAxis static_slots = in_slots(S::static_extents, 1);

/// All ones in each slot along which `S` may have more than one element.
template <any_shape S>
inline constexpr Binding varying_slots = [] {
  Binding mask = 0;
  for (int slot = 0; slot != max_rank; ++slot) {
    if (static_slots<S>[static_cast<std::size_t>(slot)] != 1) mask |= in_slot(0xff, slot);
  }
  return mask;
}();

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
         static_slots<S>[static_cast<std::size_t>(last)] == dyn;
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
