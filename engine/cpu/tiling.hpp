// How a loop is cut into tiles. A tile is some rows, and a row is a run of elements that kernels
// see as consecutive: a chunk of one axis, with all of the axes inside it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <weft/kernels/ir/loop.hpp>

namespace weft::detail {

/// How one row of an operand reaches the kernels.
struct OperandAccess {
  enum class Mode : std::uint8_t {
    direct,  ///< It is consecutive where it lies.
    splat,   ///< It is one value, repeated in a buffer that does not advance.
    copied,  ///< It goes through a buffer. A pattern that repeats from tile to tile is copied once.
    temporary,  ///< It lives in a buffer of one strip.
    collected,  ///< The calls fill a buffer with it, which is then folded.
    counted,    ///< It is consecutive integers, which a `run_address` stands for.
    folded,     ///< It belongs to the fold, which takes any strides.
  };

  Mode mode = Mode::temporary;
  bool streams = false;  ///< Whether it is stored past the caches.
  index_t buffer = 0;    ///< Where its buffer starts in a thread's workspace, in bytes.
  index_t pitch = 0;     ///< The elements between the rows of that buffer; 0 if they are the same.
  /// For a direct or copied operand: where in that buffer, in bytes, a row's end is padded to a
  /// batch.
  index_t tail = 0;
  /// For a masked operand: the bytes from that buffer to a copy of what it held before the calls.
  index_t before = 0;
};

/// What surrounds a loop.
struct TilingContext {
  int threads = 1;      ///< That share its tiles, so that each can be given several.
  index_t repeats = 1;  ///< How many blocks of this size it is run on.
  /// The cache lines of the next block to prefetch, over the whole loop.
  index_t cache_lines_ahead = 0;
};

/// A loop with its axes ordered and merged, and its tiles. Axes are in the last slots.
struct Tiling {
  Tiling(Loop unordered, const TilingContext& context);

  /// Calls `visit(slot, extent, stride)` for the axes of a row with `count` indices of the chunked
  /// axis. The strides are those of consecutive elements.
  template <std::invocable<std::size_t, index_t, index_t> Visit>
  void for_each_row_axis(index_t count, const Visit& visit) const {
    index_t stride = inside;
    visit(chunked, count, stride);
    for (std::size_t slot = chunked + 1; slot != max_rank; ++slot) {
      stride /= loop.extents[slot];
      visit(slot, loop.extents[slot], stride);
    }
  }

  /// Whether kernels can take rows of `length` elements as they are, with no padding.
  [[nodiscard]] bool takes_rows_of(index_t length) const {
    return (length & (batch - 1)) == 0 || (may_repeat && length > batch);
  }

  Loop loop;
  List<OperandAccess, 8> accesses;  ///< One for each operand.
  std::size_t first = 0;            ///< The slot of the outermost axis; no later than the row axis.
  /// The slot of the axis that is cut into chunks. Rows are the slot before.
  std::size_t chunked = 0;
  index_t inside = 1;  ///< The elements in one index of that axis.
  index_t chunk = 1;   ///< Its indices in one tile.
  /// How much shorter the first chunk is, so that the others start a cache line.
  index_t lead = 0;
  index_t rows = 1;  ///< The rows in one tile.
  /// The longest batch of a kernel; for a streamed operand, at least a cache line.
  index_t batch = 1;
  index_t strip = 1;        ///< The elements that one kernel computes before the next takes over.
  int streamed = -1;        ///< The operand that rows are aligned for, if any is streamed.
  bool is_large = false;    ///< Whether it moves more memory than the caches hold.
  bool may_repeat = false;  ///< Whether computing an element twice does no harm.
  index_t strip_rows = 1;   ///< The rows that one kernel computes before the next takes over.
  /// The operands that are prefetched, so that memory stays busy while the kernels compute.
  List<int, 8> prefetched;
  int prefetcher = 0;  ///< The call that takes longest, and so prefetches as it computes.
  PerAxis grid{};      ///< The number of tiles along each axis up to `chunked`.
  index_t tiles = 1;
  index_t cache_lines_per_strip = 0;  ///< Of the next block, to prefetch.
  /// Where the buffer starts that short rows are transposed into for the fold.
  index_t spare = -1;
  index_t buffer_bytes = 0;  ///< For all the buffers of one thread.
};

}  // namespace weft::detail
