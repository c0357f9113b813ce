// The contract between a kernel, which is a vector loop that is instantiated in the user's file,
// and the compiled engine that calls it. A batch is the elements of one iteration of that loop.
#pragma once

#include <cstddef>
#include <cstdint>

#include <weft/kernels/ir/token.hpp>

namespace weft::detail {

/// The most elements in one batch of any kernel.
inline constexpr index_t max_batch = 64;

/// Where a kernel reads or writes one operand. Every access is to consecutive elements.
struct Cursor {
  std::byte* base;
  /// A call that starts at element `begin` starts `begin * skip` bytes from `base`. This is 0 for a
  /// buffer that every call uses from its start.
  std::int16_t skip;
  /// The bytes from one element to the next. This is 0 for a broadcast value, and `base` then holds
  /// a whole batch of copies of it.
  std::int16_t advance;
  /// Whether to store past the caches.
  bool streams;
  /// Bytes from one row of a tile to the next.
  index_t pitch = 0;

  /// The address of element `begin`.
  [[nodiscard]] std::byte* at(index_t begin) const { return base + begin * skip; }
};

/// Memory that a kernel prefetches while it computes, a little with each batch. A burst of requests
/// would be more than the CPU can have under way, and it would wait for them instead of computing.
struct Prefetch {
  const std::byte* next = nullptr;
  index_t bytes_per_batch = 0;

  /// Prefetches the bytes for this many batches. They may lie past the end of an array, since a
  /// prefetch cannot fault.
  WEFT_HOST_INLINE void issue(index_t batches = 1) {
    const index_t bytes = batches * bytes_per_batch;
    for (index_t byte = 0; byte < bytes; byte += cache_line) {
      __builtin_prefetch(next + byte, 0, 2);
    }
    next += bytes;
  }
};

/// What a kernel is given besides its cursors and its range.
struct KernelArguments {
  const int* operands;  ///< For each input and then the output, the index of its cursor.
  const Word* constants;
  Prefetch prefetch{};
  /// There are several only if each is a whole number of batches, or if `overlaps` is set.
  index_t rows = 1;
  /// Whether the last batch of a row is moved back so that it ends with the row, and computes some
  /// elements twice. Otherwise it runs past the end, into padding that the caller provides.
  bool overlaps = false;
};

/// Computes `count` elements from `begin` on, of each row.
using KernelFunction = void(const Cursor* cursors, const KernelArguments& arguments, index_t begin,
                            index_t count);

/// One vector loop.
struct Kernel {
  KernelFunction* run;
  int batch;  ///< The elements in one iteration; a power of two.
  int lanes;  ///< Elements in one instruction on its widest type.
  int work;   ///< Roughly, instructions for those lanes.
  /// Whether it is told which lanes hold data, as a user's function is. Such a kernel must not be
  /// given an element twice.
  bool counts_lanes;
  int inputs;
  int constants;
  const Token* formula;
  const char* pack;
  const char* instructions;
  bool takes_run = false;  ///< Whether its first input may be a `run_address`.
  bool is_masked = false;  ///< Whether it leaves some elements of its output unwritten.

  [[nodiscard]] bool only_copies() const { return formula->kind == Token::Kind::input; }
};

/// A block of a reduction: rows of consecutive values, and the consecutive totals (accumulators)
/// that they are folded into. Each total is an element of `results` and, for some reducers, one of
/// `extras`.
struct FoldPlane {
  const std::byte* values = nullptr;
  index_t pitch = 0;  ///< The elements from one row to the next.
  index_t rows = 0;
  index_t columns = 0;
  std::byte* results = nullptr;
  std::byte* extras = nullptr;
  /// The index of the first value among all those that are reduced into its total.
  index_t position = 0;
  index_t position_stride = 0;  ///< What that index grows by along the reduced axis.
  /// What `along` prefetches during the fold: one batch for every four registers that it reads.
  Prefetch* prefetch = nullptr;
};

/// The loops of one reducer. They touch nothing outside the plane and its totals.
struct FoldKernel {
  void (*along)(const FoldPlane& plane);   ///< One total for each row.
  void (*across)(const FoldPlane& plane);  ///< One total for each column.
  void (*merge)(const FoldPlane& plane, const FoldPlane& other, index_t totals);
  /// Turns totals of `elements` elements each into results; null if they are that already.
  void (*finish)(const FoldPlane& plane, index_t totals, index_t elements);
  int lanes;
  ElementType result;
  ElementType extra;
  bool has_extra;
  bool has_positions;
  const void* empty_result;
  const void* empty_extra;
  const char* name;
};

}  // namespace weft::detail
