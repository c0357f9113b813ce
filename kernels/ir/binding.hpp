// The axes of a nest. A long axis gets a loop. A short one has a small static extent and gets none:
// a value holds one pack for each index along it, so work on it is straight-line code.
#pragma once

#include <array>
#include <cstdint>

#include <weft/kernels/config.hpp>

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

/// How many axes `binding` has.
constexpr int rank_of(Binding binding) {
  int rank = 0;
  for (; binding != 0; binding >>= 8U) rank += axis_at(binding, 0) != 0 ? 1 : 0;
  return rank;
}

/// The axis at `position` among those that `binding` has.
constexpr Axis nth_axis(Binding binding, int position) {
  while (binding != 0 && (axis_at(binding, 0) == 0 || position-- != 0)) binding >>= 8U;
  return axis_at(binding, 0);
}

/// The elements in the short axes that come after `axis`.
constexpr int width_after(Binding binding, Axis axis) {
  while (binding != 0 && axis_at(binding, 0) != axis) binding >>= 8U;
  return width_of(binding >> 8U);
}

}  // namespace weft::detail::nest
