// The body of the kernel that writes elements at positions that come from data. Threads run in any
// order, but each element must get its values in one. There are three ways to that:
// - One thread takes all the values of a line in order.
// - For `Replace`, each value bids for its element with its number, and the highest is written.
// - The values of a line are sorted by position, so that those of each element form a *run*, and
// one
//   thread folds each run. So that a long run takes few steps, each aligned *group* of 32, 32^2 ...
//   sorted values that lies within one run is folded beforehand, level by level.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/thread.hpp>
#include <weft/kernels/line.hpp>
#include <weft/kernels/ops/scatter.hpp>

namespace weft::detail::cuda {

/// A group of level `n` has `2^(n * scatter_group_bits)` values.
inline constexpr int scatter_group_bits = 5;
inline constexpr int scatter_levels = 12;

/// The addresses of one index in the three arrays, and the number of its line's first key.
struct ScatterPlace {
  index_t to = 0;
  index_t position = 0;
  index_t value = 0;
  index_t key = 0;
};

/// Some axes of a scatter, from the innermost. None has extent 1.
struct ScatterAxes {
  int count = 0;
  Divider extents[max_rank];
  ScatterPlace strides[max_rank];

  /// `place`, moved on to the index of these axes that has this row-major number.
  [[nodiscard]] WEFT_INLINE ScatterPlace moved(ScatterPlace place, index_t number) const {
    for (int axis = 0; axis != count; ++axis) {
      const index_t outer = axis + 1 == count ? 0 : extents[axis].quotient(number);
      const index_t index = number - outer * extents[axis].divisor();
      place.to += index * strides[axis].to;
      place.position += index * strides[axis].position;
      place.value += index * strides[axis].value;
      place.key += index * strides[axis].key;
      number = outer;
    }
    return place;
  }
};

struct ScatterArguments {
  enum class Phase : std::uint8_t {
    in_order,
    clear_bids,
    bid,
    write_if_highest,
    write_keys,
    fold_groups,
    fold_runs
  };

  Phase phase = Phase::in_order;
  bool lines_are_adjacent = false;  ///< If so, neighbouring threads take different lines.
  int level = 0;  ///< The highest whose groups are folded, by now or by this phase.
  ScatterPlace first;
  ScatterAxes of_lines;
  ScatterAxes of_values;  ///< Those along which the values of one line lie.
  Divider lines;
  Divider length;
  Divider tasks_in_line;
  index_t line_stride = 0;
  index_t line_extent = 0;
  void* scratch = nullptr;  ///< The phase's bids, keys, or totals of groups.
  const index_t* keys = nullptr;
  const index_t* order = nullptr;

  /// How many groups one line has in the levels from 1 up to `level`.
  static WEFT_INLINE index_t totals_before(index_t length, int level) {
    index_t count = 0;
    for (int lower = 1; lower < level; ++lower) count += length >> lower * scatter_group_bits;
    return count;
  }
};

/// One line of a scatter of `Value`s into elements of `T`.
template <class Combine, element T, element Value>
class ScatterLine {
 public:
  WEFT_INLINE ScatterLine(const ScatterArguments& arguments, index_t number)
      : arguments_(arguments),
        number_(number),
        start_(arguments.of_lines.moved(arguments.first, number)) {}

  WEFT_INLINE void take_in_order() const {
    for (index_t i = 0; i != length(); ++i) {
      const ScatterPlace place = place_of(i);
      combine_into<Combine, T, Value, 1>(element_at(position_at(place)), value_at(place));
    }
  }

  /// Does the phase's step of bidding for value `i`.
  WEFT_INLINE void bid(index_t i) const {
    using Phase = ScatterArguments::Phase;
    const ScatterPlace place = place_of(i);
    const index_t position = position_at(place);
    auto* const highest =
        static_cast<long long*>(arguments_.scratch) + slot_of(position, arguments_.line_extent);
    if (arguments_.phase == Phase::clear_bids) *highest = 0;
    if (arguments_.phase == Phase::bid) raise(highest, i);
    if (arguments_.phase == Phase::write_if_highest && *highest == i) {
      combine_into<Combine, T, Value, 1>(element_at(position), value_at(place));
    }
  }

  WEFT_INLINE void write_key(index_t i) const {
    static_cast<index_t*>(arguments_.scratch)[start_.key + i] = position_at(place_of(i));
  }

  /// Folds one group of the phase's level, if it lies within a run.
  WEFT_INLINE void fold_group(index_t group) const {
    const int level = arguments_.level;
    const index_t first = group * group_size(level);
    if (!is_in_run(first, level, key(first))) return;
    Total total = total_of(first, level - 1);
    for (index_t part = 1; part != group_size(1); ++part) {
      total = Combine{}(total, total_of(first + part * group_size(level - 1), level - 1));
    }
    kept_total(first, level) = total.part[0];
  }

  /// Folds the run that starts at this sorted value, if one does, by the largest groups that fit.
  WEFT_INLINE void fold_run(index_t next) const {
    const index_t position = key(next);
    if (next != 0 && key(next - 1) == position) return;
    Total total = load_as<Bin, T, 1>(element_at(position));
    do {
      int level = 0;
      while (level != arguments_.level && (next & (group_size(level + 1) - 1)) == 0 &&
             is_in_run(next, level + 1, position)) {
        ++level;
      }
      total = Combine{}(total, total_of(next, level));
      next += group_size(level);
    } while (is_in_run(next, 0, position));
    to_memory<T>(total).store(element_at(position));
  }

 private:
  using Bin = computed_t<bin_t<Combine, T>>;
  using Total = Pack<Bin, 1>;

  [[nodiscard]] WEFT_INLINE index_t length() const { return arguments_.length.divisor(); }

  [[nodiscard]] WEFT_INLINE ScatterPlace place_of(index_t i) const {
    return arguments_.of_values.moved(start_, i);
  }

  static WEFT_INLINE index_t position_at(const ScatterPlace& place) {
    return *pointer_at<const index_t>(place.position);
  }

  // Told nothing of its alignment, nvcc would reach an element byte by byte.
  static WEFT_INLINE const void* value_at(const ScatterPlace& place) {
    return __builtin_assume_aligned(pointer_at<const void>(place.value), sizeof(Value));
  }

  [[nodiscard]] WEFT_INLINE void* element_at(index_t position) const {
    return __builtin_assume_aligned(pointer_at<void>(start_.to + position * arguments_.line_stride),
                                    sizeof(T));
  }

  /// Where item `i` of this line is, in scratch that has `count` for each.
  [[nodiscard]] WEFT_INLINE index_t slot_of(index_t i, index_t count) const {
    return arguments_.lines_are_adjacent ? i * arguments_.lines.divisor() + number_
                                         : number_ * count + i;
  }

  static WEFT_INLINE void raise(long long* bid, long long value) {
#ifdef __CUDA_ARCH__
    atomicMax(bid, value);
#else
    *bid = std::max(*bid, value);
#endif
  }

  static WEFT_INLINE index_t group_size(int level) {
    return index_t{1} << level * scatter_group_bits;
  }

  /// The position of a sorted value.
  [[nodiscard]] WEFT_INLINE index_t key(index_t sorted) const {
    return arguments_.keys[start_.key + arguments_.order[start_.key + sorted]];
  }

  /// Whether the run of `position`, which has reached `first`, has the group that starts there.
  [[nodiscard]] WEFT_INLINE bool is_in_run(index_t first, int level, index_t position) const {
    const index_t last = first + group_size(level) - 1;
    return last < length() && key(last) == position;
  }

  [[nodiscard]] WEFT_INLINE Bin& kept_total(index_t first, int level) const {
    const int shift = level * scatter_group_bits;
    const index_t lower = ScatterArguments::totals_before(length(), level);
    Bin* const totals = static_cast<Bin*>(arguments_.scratch) + lower * arguments_.lines.divisor();
    return totals[slot_of(first >> shift, length() >> shift)];
  }

  /// The total of a group that has been folded; at level 0, one value.
  [[nodiscard]] WEFT_INLINE Total total_of(index_t first, int level) const {
    if (level != 0) return Total(kept_total(first, level));
    return load_as<Bin, Value, 1>(value_at(place_of(arguments_.order[start_.key + first])));
  }

  const ScatterArguments& arguments_;
  index_t number_;
  ScatterPlace start_;
};

template <class Combine, element T, element Value>
struct ScatterBody {
  using Arguments = ScatterArguments;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const ScatterArguments& arguments, const Thread& thread) {
    const bool by_lines = arguments.lines_are_adjacent;
    const Divider& inner = by_lines ? arguments.lines : arguments.tasks_in_line;
    const index_t tasks = arguments.lines.divisor() * arguments.tasks_in_line.divisor();
    for (index_t task = thread.block() * thread.threads() + thread.id(); task < tasks;
         task += thread.blocks() * thread.threads()) {
      const index_t slow = inner.quotient(task);
      const index_t fast = task - slow * inner.divisor();
      run_task(arguments.phase, {arguments, by_lines ? fast : slow}, by_lines ? slow : fast);
    }
  }

 private:
  using Phase = ScatterArguments::Phase;

  static WEFT_INLINE void run_task(Phase phase, const ScatterLine<Combine, T, Value>& line,
                                   index_t i) {
    if (phase == Phase::in_order) {
      line.take_in_order();
    } else if constexpr (std::same_as<Combine, Replace>) {
      line.bid(i);
    } else {
      if (phase == Phase::write_keys) line.write_key(i);
      if (phase == Phase::fold_groups) line.fold_group(i);
      if (phase == Phase::fold_runs) line.fold_run(i);
    }
  }
};

}  // namespace weft::detail::cuda
