// How a loop's vectors are numbered, and how its arrays are reached.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include <weft/engine/cuda/nest/geometry.hpp>
#include <weft/kernels/cuda/nest/transposition.hpp>

namespace weft::detail::cuda {
namespace {

/// A patch with a side shorter than this would be mostly empty.
constexpr index_t shortest_patch_side = 16;

/// Whether the tuples of consecutive lanes lie end to end, and each run of them is aligned.
bool allows_wide_access(const OperandRecord& operand, const LoopOutline& loop) {
  const int tuple = tuple_of(operand.binding, loop.lane_axis);
  const int alignment = wide_bytes(loop.lanes * tuple * operand.bytes);
  const int* const lane = operand.find_stride(loop.lane_axis);
  if (alignment == 0 || lane == nullptr || *lane != tuple * operand.bytes) return false;
  index_t distances = operand.start->address;
  const int* stride = operand.strides;
  for (Binding rest = operand.binding; rest != 0; rest >>= 8U) {
    if (nest::axis_at(rest, 0) == 0) continue;
    if (stride > lane && tuple != 1) {
      if (*stride != nest::width_of(rest >> 8U) * operand.bytes) return false;
    } else if (stride != lane) {
      distances |= *stride;
    }
    ++stride;
  }
  return (distances & (alignment - 1)) == 0;
}

class WalkPlanner {
 public:
  WalkPlanner(Geometry& geometry, int number)
      : geometry_(geometry), number_(number), loop_(geometry.loops[number]) {
    for (OperandRecord& operand : geometry.operands) {
      if (!geometry.is_inside(operand, number)) continue;
      operands_.push_back(&operand);
      draws_ = draws_ || operand.kind == OperandKind::draws;
    }
  }

  void arrange_axes() {
    if (loop_.rank < 2) return;
    if (!draws_ && !loop_.outline->has_positions) order_axes();
    for (int inner = loop_.rank - 1, outer = inner - 1; outer >= 0; --outer) {
      if (loop_.extents[outer] != 1 && !merge(outer, inner)) inner = outer;
    }
  }

  bool write_walk() {
    if (loop_.rank == 0) return true;
    Walk& walk = *loop_.walk;
    const int lanes = loop_.outline->has_own_lanes() ? loop_.outline->lanes : 1;
    index_t counts[max_rank];
    std::copy_n(loop_.extents, max_rank, counts);
    walk.columns = static_cast<int>(counts[last()]);
    walk.vector_step = lanes;
    counts[last()] = ceil_div(walk.columns, lanes);
    index_t vectors = 1;
    for (int position = 0; position != loop_.rank; ++position) {
      vectors *= counts[position];
      walk.elements *= loop_.extents[position];
      if (vectors > largest_index) return false;
    }
    walk.vectors = walk.full_end = static_cast<int>(vectors);
    if (loop_.outline->has_own_lanes()) {
      choose_access(counts);
      if (!count_strides_in_vectors()) return false;
    }
    walk.last = walk.vectors - 1;
    for (int position = 1; position != loop_.rank; ++position) {
      if (counts[position] != 1)
        loop_.dividers[position] = SmallDivider(static_cast<int>(counts[position]));
    }
    return !loop_.outline->has_positions || walk.elements <= largest_index;
  }

 private:
  [[nodiscard]] int last() const { return loop_.rank - 1; }

  /// Exchanges axes that the largest array has the other way round, where every operand's type has
  /// both or neither.
  void order_axes() {
    const OperandRecord* const lead = geometry_.largest_in(number_);
    if (lead == nullptr) return;
    for (int outer = 0; outer != last(); ++outer) {
      for (int inner = outer + 1; inner != loop_.rank; ++inner) {
        const index_t stride = std::abs(lead->stride(loop_.axis(outer)));
        if (stride != 0 && stride < std::abs(lead->stride(loop_.axis(inner))))
          exchange(outer, inner);
      }
    }
  }

  void exchange(int outer, int inner) {
    const auto strides_of = [&](const OperandRecord* operand) {
      return std::pair(operand->find_stride(loop_.axis(outer)),
                       operand->find_stride(loop_.axis(inner)));
    };
    for (const OperandRecord* operand : operands_) {
      const auto [a, b] = strides_of(operand);
      if ((a == nullptr) != (b == nullptr)) return;
    }
    for (const OperandRecord* operand : operands_) {
      if (const auto [a, b] = strides_of(operand); a != nullptr) std::swap(*a, *b);
    }
    std::swap(loop_.extents[outer], loop_.extents[inner]);
    loop_.is_reordered = true;
  }

  /// Has the axis at `inner` take over the one at `outer`, if every operand allows it.
  bool merge(int outer, int inner) {
    const Axis from = loop_.axis(outer);
    const Axis to = loop_.axis(inner);
    const index_t extent = loop_.extents[inner];
    const auto allows = [&](const OperandRecord* operand) {
      if (extent != 1) return operand->stride(from) == operand->stride(to) * extent;
      return operand->stride(from) == 0 || operand->find_stride(to) != nullptr;
    };
    if (extent * loop_.extents[outer] > largest_index || !std::ranges::all_of(operands_, allows))
      return false;
    for (const OperandRecord* operand : operands_) {
      int* const stride = operand->find_stride(from);
      if (stride == nullptr || *stride == 0) continue;
      if (extent == 1) *operand->find_stride(to) = *stride;
      *stride = 0;
    }
    loop_.extents[inner] *= std::exchange(loop_.extents[outer], 1);
    return true;
  }

  void choose_access(index_t* counts) {
    List<ArrayStart*, 16> wide;
    bool has_narrow = false;
    for (const OperandRecord* operand : operands_) {
      if (operand->kind == OperandKind::offsets) continue;
      const bool is_wide =
          operand->kind != OperandKind::masked && allows_wide_access(*operand, *loop_.outline);
      if (is_wide) wide.push_back(operand->start);
      has_narrow = has_narrow || (!is_wide && operand->is_in_memory() && is_large(*operand));
    }
    const bool has_patches = has_narrow && loop_.outline->may_transpose && take_patches(counts);
    const int end =
        has_patches ? loop_.walk->columns / loop_.outline->lanes : space_lanes(has_narrow);
    for (ArrayStart* start : wide) start->wide_end = end;
  }

  /// Returns false if such a stride is too long.
  bool count_strides_in_vectors() {
    return std::ranges::all_of(operands_, [&](const OperandRecord* operand) {
      int* const stride = operand->find_stride(loop_.outline->lane_axis);
      if (stride == nullptr) return true;
      const index_t of_vector = index_t{*stride} * loop_.walk->vector_step;
      operand->start->column_stride = std::exchange(*stride, static_cast<int>(of_vector));
      return std::abs(of_vector) <= largest_index;
    });
  }

  /// Chooses the columns of each vector, and gives `ArrayStart::wide_end`.
  [[nodiscard]] int space_lanes(bool has_narrow) const {
    Walk& walk = *loop_.walk;
    const int lanes = loop_.outline->lanes;
    const auto in_line = static_cast<int>(ceil_div(walk.columns, lanes));
    const bool is_even = walk.columns % lanes == 0;
    const bool is_one_line = in_line == walk.vectors;
    // Narrow accesses are fast only if a warp's are neighbours. But lanes that are not neighbours
    // would each need a block of Philox.
    const bool interleaves = !draws_ && (has_narrow || !(is_even || is_one_line));
    if (interleaves) {
      walk.vector_step = 1;
      walk.lane_step = in_line;
    }
    const int full = interleaves ? walk.columns - (lanes - 1) * in_line : walk.columns / lanes;
    if (!is_even) walk.full_end = is_one_line ? full : 0;
    if (interleaves) return 0;
    return is_even ? std::numeric_limits<int>::max() : walk.full_end;
  }

  /// Whether an operand has another element at each index of this loop and of those around it.
  [[nodiscard]] bool is_large(const OperandRecord& operand) const {
    for (int number = number_; number >= 0; number = geometry_.loops[number].parent) {
      const LoopRecord& loop = geometry_.loops[number];
      for (int position = 0; position != loop.rank; ++position) {
        if (loop.extents[position] != 1 && operand.stride(loop.axis(position)) == 0) return false;
      }
    }
    return true;
  }

  /// The axis along which an array is better read than along the lanes; 0 if there is none.
  [[nodiscard]] Axis transposed_along(const OperandRecord& operand) const {
    const Axis lane_axis = loop_.outline->lane_axis;
    if (operand.kind != OperandKind::read || !can_transpose(operand.binding, lane_axis)) return 0;
    const Axis closest = geometry_.closest_axis(operand);
    // Overlapping windows are as close along both axes, and may have wide accesses.
    return std::abs(operand.stride(closest)) < std::abs(operand.stride(lane_axis)) ? closest : 0;
  }

  /// Has the blocks take patches, if an array is transposed. `counts` then counts those.
  bool take_patches(index_t* counts) {
    const auto found = std::ranges::find_if(
        operands_, [&](const OperandRecord* operand) { return transposed_along(*operand) != 0; });
    if (found == operands_.end()) return false;
    const Axis axis = transposed_along(**found);
    int position = 0;
    while (loop_.axis(position) != axis) ++position;
    Walk& walk = *loop_.walk;
    const index_t lines = loop_.extents[position];
    const index_t down = ceil_div(lines, index_t{loop_.outline->steps} * patch_lines);
    const index_t across = ceil_div(counts[last()], patch_vectors);
    const index_t patches = walk.vectors / lines / counts[last()] * down * across;
    const index_t vectors = patches * loop_.outline->steps * block_size;
    if (std::min<index_t>(lines, walk.columns) < shortest_patch_side || vectors > largest_index)
      return false;
    walk.patch_axis = axis;
    walk.lines = static_cast<int>(lines);
    walk.vectors = static_cast<int>(vectors);
    counts[position] = down;
    counts[last()] = across;
    for (const OperandRecord* operand : operands_) {
      if (transposed_along(*operand) == axis)
        operand->start->line_stride = static_cast<int>(operand->stride(axis));
    }
    return true;
  }

  Geometry& geometry_;
  int number_;
  LoopRecord& loop_;
  List<OperandRecord*, 16> operands_;  ///< Those inside the loop.
  bool draws_ = false;
};

}  // namespace

bool lay_out_walks(Geometry& geometry) {
  // Whether an access is aligned depends on the strides that the loops inside have left.
  for (int number = geometry.loops.count() - 1; number >= 0; --number) {
    if (geometry.loops[number].rank == 0) continue;
    WalkPlanner planner(geometry, number);
    planner.arrange_axes();
    if (!planner.write_walk()) return false;
  }
  return true;
}

}  // namespace weft::detail::cuda
