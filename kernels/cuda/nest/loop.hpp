// A loop of a nest: how a thread finds its tiles.
#pragma once

#include <weft/kernels/cuda/nest/tile.hpp>

namespace weft::detail::cuda {

/// What a thread's tiles in one loop have in common.
struct Pace {
  int stride;  ///< The vectors from one step to the next.
  int last;    ///< The last vector.
  int end;     ///< The count of vectors; 0 if the thread is past the end of a loop around this one.
};

/// The loop over the axes in `Order`, outermost first, which computes `Stages` for each tile. Where
/// values are kept in registers, it takes `Groups` tiles in each turn.
template <Binding Order, class Counts, int Groups, class... Stages>
struct NestLoop {
  using Shape = Counts;
  static constexpr Binding order = Order;
  static constexpr int rank = nest::rank_of(Order);

  Walk walk;
  /// Along the last axis it counts vectors; along either axis of a patch, patches.
  SmallDivider extents[rank + (rank == 0 ? 1 : 0)];
  Fields<Stages...> stages;

  /// Calls `visit(tile)` for each of the thread's tiles in one split, once its stages have run. All
  /// threads of a block take as many turns.
  template <class Outer, class Context, class Visit>
  WEFT_INLINE void run(const Outer& outer, Context& context, int split, const Visit& visit) const {
    const int last = pinned(walk.last);
    const Pace pace{pinned(walk.team.count), last, pinned(outer.has_step(0) ? last + 1 : 0)};
    const int span = Shape::steps * pace.stride;
    const int member = pinned(context.thread.id() >> walk.team.shift & (pace.stride - 1));
    int base = split * walk.per_split;
    int turns = walk.turns;
    WEFT_NO_UNROLL
    do {
      WEFT_UNROLL
      for (int group = 0; group != Groups; ++group, base += span) {
        if (group != 0 && base > pace.last) return;
        Tile<Shape> tile = inside(outer);
        tile.group = group;
        if (Shape::may_transpose && walk.patch_axis != 0) {
          read_late(*this).locate_patch(tile, base / (Shape::steps * block_size), pinned(member));
        } else {
          locate(tile, base + member, pace);
        }
        run_stages(tile, context);
        visit(tile);
      }
    } while (--turns != 0);
  }

  template <class Context>
  WEFT_INLINE void run_stages([[maybe_unused]] const Tile<Shape>& tile,
                              [[maybe_unused]] Context& context) const {
    stages.apply([&](const Stages&... stage) WEFT_INLINED { (stage.run(tile, context), ...); });
  }

  /// Makes `tile` the steps from the vector `first` on.
  WEFT_INLINE void locate(Tile<Shape>& tile, int first, Pace pace) const {
    tile.first = first;
    tile.stride = pace.stride;
    tile.end = pace.end;
    WEFT_UNROLL
    for (int step = 0; step != Shape::steps; ++step) {
      decompose(least(first + step * pace.stride, pace.last), tile.index[step]);
    }
    const int last = first + (Shape::steps - 1) * tile.stride;
    tile.is_full = last < walk.full_end;
    if constexpr (Shape::has_own_lanes) tile.last_vector = last;
  }

 private:
  template <class Outer>
  WEFT_INLINE Tile<Shape> inside(const Outer& outer) const {
    Tile<Shape> tile{};
    WEFT_UNROLL
    for (int i = 0; i != Shape::steps * max_rank; ++i) {
      tile.index[i / max_rank][1 + i % max_rank] = outer.index[0][1 + i % max_rank];
    }
    tile.walk = Shape::has_own_lanes ? &walk : outer.walk;
    tile.last_vector = outer.last_vector;
    return tile;
  }

  WEFT_INLINE void decompose([[maybe_unused]] int number, [[maybe_unused]] int* index) const {
    if constexpr (rank != 0) {
      WEFT_UNROLL
      for (int position = rank - 1; position != 0; --position) {
        index[nest::axis_at(Order, position)] = extents[position].take_digit(number);
      }
      index[nest::axis_at(Order, 0)] = number;
    }
  }

  WEFT_INLINE void locate_patch(Tile<Shape>& tile, int patch, int member) const {
    int digits[max_rank + 1]{};
    decompose(patch, digits);
    const int column =
        (digits[Shape::lane_axis] * patch_vectors + member % patch_vectors) * Shape::lanes;
    tile.first = member / patch_vectors;
    WEFT_UNROLL
    for (int position = 0; position < rank - 1; ++position) {
      const Axis axis = nest::axis_at(Order, position);
      if (axis == walk.patch_axis) tile.first += digits[axis] * Shape::steps * patch_lines;
    }
    tile.stride = patch_lines;
    tile.end = column < walk.columns ? walk.lines : 0;
    tile.last_vector = column / Shape::lanes;
    WEFT_UNROLL
    for (int step = 0; step != Shape::steps; ++step) {
      const int line = tile.first + step * patch_lines;
      WEFT_UNROLL
      for (int position = 0; position < rank - 1; ++position) {
        const Axis axis = nest::axis_at(Order, position);
        tile.index[step][axis] =
            axis == walk.patch_axis ? least(line, walk.lines - 1) : digits[axis];
      }
      tile.index[step][Shape::lane_axis] = least(column, walk.columns - 1) / Shape::lanes;
    }
  }
};

/// The position of a lane among all the elements of its loop, in row-major order.
template <Binding Order, class Shape, int Groups, class... Stages>
WEFT_INLINE int position_of(const NestLoop<Order, Shape, Groups, Stages...>& loop,
                            const Tile<Shape>& tile, int step, int lane) {
  int position = 0;
  WEFT_UNROLL
  for (int i = 0; i != nest::rank_of(Order); ++i) {
    const Axis axis = nest::axis_at(Order, i);
    position = axis == Shape::lane_axis
                   ? position * loop.walk.columns + tile.column(step, lane)
                   : position * loop.extents[i].divisor() + tile.index[step][axis];
  }
  return position;
}

}  // namespace weft::detail::cuda
