// Sorting and selection on the CPU.
#pragma once

#include <cstdint>

#include <weft/kernels/ir/ordering.hpp>

namespace weft::detail {

/// The vector loops of `topk`, which the user's compiler makes. Keys are those of `OrderKeys`.
struct TopFilter {
  /// The counts of elements that they are given are multiples of this.
  static constexpr index_t step = 64;

  /// Writes the least key of each of `groups` groups. Element `i` is in group `i % groups`.
  void (*find_least)(const Ordering& ordering, const void* line, index_t count, index_t groups,
                     void* least) = nullptr;

  /// Appends the positions from `next` to `end` whose keys are at most `bound`, and advances
  /// `next`. It stops after the step that reaches `full`, and returns the end of the positions.
  index_t* (*collect)(const Ordering& ordering, const void* line, index_t& next, index_t end,
                      std::uint64_t bound, index_t* positions, const index_t* full) = nullptr;
};

/// How an ordering runs.
struct OrderingCourse {
  const char* method;
  int threads;
  index_t scratch_bytes;
};

/// Only the goal `top` needs the filter.
void run_ordering(const Ordering& ordering, const TopFilter& filter, int most_threads);

OrderingCourse course_of(const Ordering& ordering, int most_threads);

}  // namespace weft::detail
