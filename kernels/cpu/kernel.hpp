// The contract between a vector loop, which is instantiated in the user's file, and the compiled
// code that feeds it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/kernels/token.hpp>

namespace weft::detail {

/// The most elements that a kernel handles in one step.
inline constexpr index_t max_step = 64;

/// Where a kernel reads or writes one array. Every access is to consecutive elements.
struct Cursor {
  std::byte* base;
  /// Bytes from `base` for each element before the first; 0 for a buffer that is used again.
  std::int16_t skip;
  /// Bytes to advance for each element; 0 for a broadcast value, of which `base` holds a step's
  /// worth.
  std::int16_t advance;
  /// Whether to store past the caches.
  bool streams;
  /// Bytes from one row of a tile to the next.
  index_t pitch = 0;

  /// The address of element `begin`.
  [[nodiscard]] std::byte* at(index_t begin) const { return base + begin * skip; }
};

/// Memory that a kernel asks for a little at each step. Requests in a burst would be more than the
/// CPU can have under way, and it would wait for them instead of computing.
struct Fetch {
  const std::byte* next = nullptr;
  index_t bytes_per_step = 0;

  /// Asks for the share of some steps. It may lie past an array's end: a prefetch cannot fault.
  WEFT_HOST_INLINE void step(index_t steps = 1) {
    const index_t bytes = steps * bytes_per_step;
    for (index_t byte = 0; byte < bytes; byte += cache_line) {
      __builtin_prefetch(next + byte, 0, 2);
    }
    next += bytes;
  }
};

/// What a kernel is given besides its cursors and its range.
struct KernelArguments {
  const int* ports;  ///< For each input and then the output, the index of its cursor.
  const Word* constants;
  Fetch fetch{};
};

/// One vector loop.
struct Kernel {
  /// Computes `count` elements from `begin` on. Reads and writes up to a whole number of steps.
  void (*run)(const Cursor* cursors, const KernelArguments& arguments, index_t begin,
              index_t count);
  int step;           ///< Elements in one turn of the loop; a power of two.
  int lanes;          ///< Elements in one instruction on its widest type.
  int work;           ///< Roughly, instructions for those lanes.
  bool counts_lanes;  ///< Whether it treats padding apart, and so may not see an element twice.
  int inputs;
  int constants;
  const Token* formula;
  const char* pack;
  const char* instructions;
  bool takes_run = false;  ///< Whether its first input may be a `run_address`.
  bool fetches = false;    ///< Whether it makes the `Fetch` of its arguments.
};

/// Rows of consecutive values, and the consecutive totals that they are folded into.
struct FoldPlane {
  const std::byte* values = nullptr;
  index_t pitch = 0;  ///< The elements from one row to the next.
  index_t rows = 0;
  index_t columns = 0;
  std::byte* results = nullptr;
  std::byte* extras = nullptr;
  index_t position = 0;       ///< Of the first value, among those that are reduced together.
  index_t position_step = 0;  ///< Along the axis that is reduced.
};

/// The loops of one reducer. They touch nothing outside the plane and its totals.
struct FoldKernel {
  void (*along)(const FoldPlane& plane);   ///< One total for each row.
  void (*across)(const FoldPlane& plane);  ///< One total for each column.
  void (*merge)(const FoldPlane& plane, const FoldPlane& other, index_t totals);
  int lanes;
  ElementType result;
  ElementType extra;
  bool has_extra;
  bool has_positions;
  const void* empty_result;
  const void* empty_extra;
  const char* name;
};

/// A kernel together with the sum of each row of its results, which are then never stored.
struct RowSumKernel {
  const Kernel* replaces;
  /// Adds the rows of `plane`, which are at least a step long. Its values come from the cursors.
  void (*run)(const Cursor* cursors, const KernelArguments& arguments, const FoldPlane& plane);
  int step;
};

}  // namespace weft::detail
