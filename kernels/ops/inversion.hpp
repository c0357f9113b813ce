// Drawing a category by inverting the running sums of its row's weights.
#pragma once

#include <concepts>

#include <weft/kernels/line.hpp>
#include <weft/kernels/ops/cast.hpp>

namespace weft::detail {

inline constexpr index_t long_inversion_block = 256;

/// How many categories each stored running sum covers. Long blocks are summed with vector
/// instructions, but each draw must then scan one block, so they pay only for few draws.
constexpr index_t inversion_block(index_t categories, index_t draws) {
  return draws <= categories / (long_inversion_block / 2) ? long_inversion_block : 1;
}

/// The running sum at the end of each block of a line, in double. Indices alone fix the order of
/// the additions, so neither the layout nor the width of a register changes a bit.
template <std::floating_point T>
struct RunningSums {
  using input_t = T;
  using result_t = double;
  static constexpr const char* name = "running_sums";
  static constexpr int work = 4;
  static constexpr int ways = 16;

  static constexpr index_t result_length(index_t size, index_t block) {
    return ceil_div(size, block);
  }

  WEFT_PER_TARGET static void run(StridedLine<T> line, index_t block, double* sums) {
    double sum = 0;
    if (block == 1) {
      for (index_t i = 0; i != line.size; ++i) sums[i] = sum += static_cast<double>(line[i]);
      return;
    }
    for (index_t first = 0; first < line.size; first += block) {
      *sums++ = sum += block_sum(line, first, block);
    }
  }

  /// Element `i` goes to partial sum `i % ways`, and those are added in pairs.
  WEFT_PER_TARGET static WEFT_INLINE double block_sum(StridedLine<T> line, index_t first,
                                                      index_t block) {
    const index_t last = line.size - first < block ? line.size : first + block;
#ifdef __CUDA_ARCH__
    LaneArray<double, ways> partial{};
#else
    Pack<double, ways> whole(0);
    for (; line.is_dense() && first + ways <= last; first += ways) {
      whole = whole + convert<double>(Pack<T, ways>::load(&line[first]));
    }
    auto partial = spill(whole);
#endif
    for (; first < last; first += ways) {
      for (int i = 0; i != ways; ++i) {
        if (first + i < last) partial.lane[i] += static_cast<double>(line[first + i]);
      }
    }
    return in_pairs(partial);
  }

  WEFT_PER_TARGET static WEFT_INLINE double in_pairs(LaneArray<double, ways> partial) {
    for (int half = ways / 2; half != 0; half /= 2) {
      for (int i = 0; i != half; ++i) partial.lane[i] += partial.lane[i + half];
    }
    return partial.lane[0];
  }
};

/// The first category whose running sum exceeds `uniform` times the total. A zero weight does not
/// raise the sum, so it is never that one. Whatever the data, the result is a category.
template <std::floating_point T>
struct FindCategory : Op<Domain::values, Cost::high> {
  static constexpr const char* name = "find_category";
  static constexpr bool counts_lanes = true;

  /// `sums` and `weights` are the addresses of lines; the stride is that of the weights.
  template <integer_lanes V, float_lanes U>
  WEFT_INLINE V operator()(int count, V stride, V categories, V block, V sums, V weights,
                           U uniform) const {
    const index_t size = spill(categories).lane[0];
    const index_t length = spill(block).lane[0];
    const auto sum_lines = spill(sums);
    auto targets = spill(uniform);
    auto found = find_blocks(count, sum_lines, (size + length - 1) / length, targets);
    if (length == 1) return V::load(found.lane);

    const auto weight_lines = spill(weights);
    for (int i = 0; i < count; ++i) {
      const index_t index = found.lane[i];
      const double before = index == 0 ? 0 : pointer_at<double>(sum_lines.lane[i])[index - 1];
      found.lane[i] = scan({weight_lines.lane[i], spill(stride).lane[0], size}, index * length,
                           length, targets.lane[i] - before);
    }
    return V::load(found.lane);
  }

  /// The same for one row that has a sum for each long block. `weights_of(block)` gives a line.
  template <std::invocable<index_t> Weights>
  static WEFT_INLINE index_t in_one_row(const double* sums, index_t blocks, double uniform,
                                        const Weights& weights_of) {
    LaneArray<double, 1> target{{uniform}};
    const LaneArray<index_t, 1> line{{reinterpret_cast<std::intptr_t>(sums)}};
    const index_t found = find_blocks(1, line, blocks, target).lane[0];
    return found * long_inversion_block + scan(weights_of(found), 0, long_inversion_block,
                                               target.lane[0] - (found == 0 ? 0 : sums[found - 1]));
  }

 private:
  /// Scales each target by its row's total, and finds its block by bisection. All the lanes bisect
  /// together and without a branch, so that their loads overlap.
  template <int N, class = ThisTarget>
  static WEFT_INLINE LaneArray<index_t, N> find_blocks(int count, const LaneArray<index_t, N>& sums,
                                                       index_t blocks,
                                                       LaneArray<double, N>& targets) {
    LaneArray<index_t, N> found{};
    for (int i = 0; i < count; ++i) {
      // A plain product could be contracted with the difference that follows, on some targets.
      targets.lane[i] = ScalarRegister<double>::multiply(
          targets.lane[i], pointer_at<double>(sums.lane[i])[blocks - 1]);
    }
    for (index_t span = blocks; span > 1; span -= span / 2) {
      for (int i = 0; i < count; ++i) {
        const double middle = pointer_at<double>(sums.lane[i])[found.lane[i] + span / 2 - 1];
        found.lane[i] += span / 2 * static_cast<index_t>(middle <= targets.lane[i]);
      }
    }
    return found;
  }

  /// Finds the category within one block. These sums round differently from the block's stored sum,
  /// so they may never pass the target; the block's last positive weight is then drawn.
  static WEFT_INLINE index_t scan(StridedLine<T> weights, index_t first, index_t length,
                                  double target) {
    index_t last = weights.size - first < length ? weights.size - 1 : first + length - 1;
    double sum = 0;
    for (index_t i = first; i <= last; ++i) {
      sum += static_cast<double>(weights[i]);
      if (sum > target) return i;
    }
    while (last != first && weights[last] == 0) --last;
    return last;
  }
};

}  // namespace weft::detail
