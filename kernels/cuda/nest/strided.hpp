// The addresses of an array's elements in a tile.
#pragma once

#include <weft/kernels/cuda/memory.hpp>
#include <weft/kernels/cuda/nest/tile.hpp>

namespace weft::detail::cuda {

/// An array with the axes `B`, and a stride for each of them.
template <Binding B>
struct alignas(16) Strided {
  static constexpr int rank = nest::rank_of(B);

  ArrayStart start;
  int strides[rank + (rank == 0 ? 1 : 0)]{};

  /// The address of an element in the first lane of a step.
  template <class Shape, int Position = rank>
  [[nodiscard]] WEFT_INLINE index_t at([[maybe_unused]] const Tile<Shape>& tile,
                                       [[maybe_unused]] int step,
                                       [[maybe_unused]] int element) const {
    if constexpr (Position == 0) {
      return start.address;
    } else {
      constexpr Axis axis = nest::nth_axis(B, Position - 1);
      const index_t outer = at<Shape, Position - 1>(tile, step, element);
      if constexpr (nest::is_long(axis)) {
        return advanced(outer, tile.index[step][axis], strides[Position - 1]);
      } else {
        constexpr int inner = nest::width_after(B, axis);
        const int index = element / inner % nest::short_extent(axis);
        return index == 0 ? outer : advanced(outer, index, strides[Position - 1]);
      }
    }
  }

  /// The address of each element in each lane.
  template <class Shape>
  [[nodiscard]] WEFT_INLINE auto addresses(const Tile<Shape>& tile) const {
    using Out = values_t<index_t, Shape, B>;
    Out out;
    WEFT_UNROLL
    for (int i = 0; i != Out::steps * Out::width; ++i) {
      const int step = i / Out::width;
      const index_t first = out.at[step][0][i % Out::width] = at(tile, step, i % Out::width);
      WEFT_UNROLL
      for (int lane = 1; lane < Out::lanes; ++lane) {
        out.at[step][lane][i % Out::width] =
            advanced(first, tile.lane_offset(step, lane), start.column_stride);
      }
    }
    return out;
  }

  /// Whether a tile's lanes lie end to end, and are aligned for wide accesses.
  template <class Shape>
  [[nodiscard]] WEFT_INLINE bool is_wide(const Tile<Shape>& tile) const {
    return tile.last_vector < start.wide_end;
  }
};

}  // namespace weft::detail::cuda
