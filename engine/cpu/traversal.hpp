// One trip through memory: loops that take turns on each block of their common outer axes, so that
// what passes between them stays in the cache. This is what `explain` counts as a kernel.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <weft/engine/cpu/tiling.hpp>

namespace weft::detail {

/// How far an operand moves, in elements.
struct Movement {
  PerAxis per_block{};  ///< For one step along each axis of the grid of blocks.
  index_t per_thread = 0;
  index_t per_split = 0;
};

/// The totals of a loop's fold.
struct Totals {
  index_t count = 0;
  index_t in_shorter_block = 0;
  /// 0 if each block resets and finishes its own. Else they span the blocks, in this many sets.
  int sets = 0;
};

struct BlockedLoop {
  BlockedLoop(Loop loop, const TilingContext& context) : tiling(std::move(loop), context) {}

  Tiling tiling;
  /// For the last block along the grid's last axis, if that is shorter than the others.
  std::unique_ptr<Tiling> shorter;
  List<Movement, 1> movements;  ///< One for each operand, if the traversal has blocks.
  Totals totals;
};

/// An operand whose next block is prefetched.
struct PrefetchedOperand {
  int loop;
  int operand;
  index_t bytes;
};

struct Traversal {
  List<BlockedLoop, 1> loops;
  /// Without any, the traversal is one elementwise loop, and threads share its tiles.
  index_t blocks = 0;
  std::size_t axes = 0;
  PerAxis grid{};  ///< The blocks along each of the first `axes` axes.
  /// If a loop reduces across blocks, they are taken in this many splits, each with totals
  /// of its own. That number follows from the shapes alone, so the thread count changes no bit.
  int splits = 0;
  int threads = 1;
  List<PrefetchedOperand, 2> prefetched;

  /// The memory that each thread needs.
  [[nodiscard]] index_t workspace_bytes() const;

  /// `scratch` has the address of each scratch buffer, and `workspace` room for all the threads.
  void run(std::span<std::byte* const> scratch, std::byte* workspace) const;
};

}  // namespace weft::detail
