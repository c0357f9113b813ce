// The extents, strides and index maps of rearranged arrays, and the errors for bad arguments.
#pragma once

#include <cstddef>
#include <span>

#include <weft/engine/shape/index_map.hpp>

namespace weft::detail {

/// Reverses the axes in `slots`.
Reindexing flipping(Extents extents, unsigned slots);

/// The elements `(i, i + k, ...)`, with `i` as the last axis.
Reindexing diagonal_map(Extents extents, index_t k);

/// Throws a `ShapeError` unless each axis in `slots` has extent 1.
void check_squeezable(Extents extents, unsigned slots);

/// Works out an extent of -1 in `target`. Throws a `ShapeError` unless that then has the size of
/// `extents`.
void resolve_reshape(Extents extents, std::span<index_t> target);

/// Writes the strides that give the elements of an array, in row-major order, the extents `target`.
/// Returns false if there are none.
bool reshape_strides(Extents extents, Extents strides, Extents target, std::span<index_t> result);

/// The `ShapeError` for that.
[[noreturn]] void throw_needs_copy(Extents extents, Extents strides, Extents target);

/// Whether an array of `size` elements is better read in `count` regions, whose rows have `run`
/// elements, than copied.
constexpr bool are_large_regions(index_t size, index_t count, index_t run) {
  return count > 0 && size / count >= index_t{1} << 14U && run >= 256;
}

/// The extent of an axis that is repeated `times`. Throws `ValueError` if that is negative, and
/// `ShapeError` if the extent overflows.
index_t repeated_extent(const char* operation, Extents extents, std::size_t axis, index_t times);

/// How many windows an axis has. Throws `ValueError` for a size that it cannot hold, or a step
/// below 1.
index_t window_count(Extents extents, std::size_t axis, index_t size, index_t step);

}  // namespace weft::detail
