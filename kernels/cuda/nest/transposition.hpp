// Reads an array that is contiguous along the lines of a block's patch. The block copies the patch
// to shared memory with neighbouring threads on neighbouring lines, and then reads it by columns.
#pragma once

#include <bit>

#include <weft/kernels/cuda/memory.hpp>
#include <weft/kernels/cuda/nest/strided.hpp>

namespace weft::detail::cuda {

/// Whether an array with these axes has lines to be contiguous along.
constexpr bool can_transpose(Binding binding, Axis lane_axis) {
  const AxisSet axes = nest::long_axes(binding);
  return nest::width_of(binding) == 1 && std::popcount(axes) > 1 &&
         (axes & nest::set_of(lane_axis)) != 0;
}

/// The elements from one column of a patch to the next. It is odd, so that neither a warp's writes
/// nor its reads meet in one bank.
constexpr int patch_pitch(int steps) { return steps * patch_lines + 1; }

/// One direction of a patch in memory.
struct PatchSide {
  int last;  ///< The last index that is in the array, counted from the patch's corner.
  int stride;

  [[nodiscard]] WEFT_INLINE index_t from(index_t address, int index) const {
    return advanced(address, least(index, last), stride);
  }
};

template <class Unit, int Steps, int Lanes, gpu_thread Thread>
WEFT_OUT_OF_LINE void copy_patch(Thread thread, index_t corner, PatchSide lines,
                                 PatchSide columns) {
  Unit* const patch = reinterpret_cast<Unit*>(thread.shared());
  const int line = thread.id() % patch_lines;
  // Others may still be reading the patch before, or writing this array in an earlier store.
  thread.barrier();
  // Few columns at a time, since the caller's values take most of the registers.
  constexpr int at_once = Steps * sizeof(Unit) > 8 ? 1 : 2;
  WEFT_NO_UNROLL
  for (int first = thread.id() / patch_lines; first < Lanes * patch_vectors;
       first += at_once * patch_vectors) {
    Unit units[at_once * Steps];
    WEFT_UNROLL
    for (int i = 0; i != at_once * Steps; ++i) {
      const index_t top = columns.from(corner, first + i / Steps * patch_vectors);
      units[i] = load_global<Unit>(lines.from(top, line + i % Steps * patch_lines));
    }
    WEFT_UNROLL
    for (int i = 0; i != at_once * Steps; ++i) {
      patch[(first + i / Steps * patch_vectors) * patch_pitch(Steps) + line +
            i % Steps * patch_lines] = units[i];
    }
  }
  thread.barrier();
}

/// Copies the patch that `tile` is part of, and gives the tile's first element in that copy.
template <class Unit, Binding B, class Shape, gpu_thread Thread>
WEFT_INLINE const Unit* transposed_patch(const Strided<B>& array, const Tile<Shape>& tile,
                                         const Thread& thread) {
  const int id = pinned(thread.id());
  const int line = id / patch_vectors;
  const int first_line = tile.first - line;
  const int first_column = tile.column(0, 0) & -(patch_vectors * Shape::lanes);
  const PatchSide lines{tile.walk->lines - 1 - first_line, array.start.line_stride};
  const PatchSide columns{tile.walk->columns - 1 - first_column, array.start.column_stride};
  const index_t corner = array.at(tile, 0, 0) - lines.from(0, line) -
                         columns.from(0, tile.column(0, 0) - first_column);
  copy_patch<Unit, Shape::steps, Shape::lanes>(thread, corner, lines, columns);
  const int column = id % patch_vectors * Shape::lanes;
  return reinterpret_cast<const Unit*>(thread.shared()) + column * patch_pitch(Shape::steps) + line;
}

}  // namespace weft::detail::cuda
