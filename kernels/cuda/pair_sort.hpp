// The bodies of the kernels that sort lines of keys with their positions: a block sorts a tile in
// shared memory, and each further launch merges the sorted runs in pairs.
#pragma once

#include <concepts>
#include <cstdint>

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/thread.hpp>

namespace weft::detail::cuda {

using LinePosition = std::uint32_t;

/// Keys of 32 or 64 bits and their positions, each in lines that lie end to end.
struct KeyPairs {
  void* keys = nullptr;
  LinePosition* positions = nullptr;
};

/// The pairs that a block sorts at once.
inline constexpr int sort_tile = 2048;

struct TileSortArguments {
  KeyPairs pairs;
  index_t length = 0;  ///< Of a line.
  int run_bits = 0;    ///< A tile holds runs of 2^run_bits, which are sorted each by itself.
  Divider runs;        ///< In one line.
  index_t run_count = 0;
};

/// A bitonic network, in place. Positions break ties, which makes it stable.
template <std::unsigned_integral Key>
struct TileSortBody {
  using Arguments = TileSortArguments;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const Arguments& arguments, const Thread& thread) {
    auto* const keys = reinterpret_cast<Key*>(thread.shared());
    auto* const positions = reinterpret_cast<LinePosition*>(keys + sort_tile);
    auto* const all_keys = static_cast<Key*>(arguments.pairs.keys);
    for (int i = thread.id(); i < sort_tile; i += thread.threads()) {
      const index_t offset = offset_of(arguments, thread.block(), i);
      keys[i] = offset < 0 ? ~Key{0} : all_keys[offset];
      positions[i] = offset < 0 ? ~LinePosition{0} : arguments.pairs.positions[offset];
    }
    for (int sorted = 1; sorted != 1 << arguments.run_bits; sorted *= 2) {
      order_pairs(thread, keys, positions, sorted, 2 * sorted - 1);
      for (int distance = sorted / 2; distance != 0; distance /= 2)
        order_pairs(thread, keys, positions, distance, distance);
    }
    thread.barrier();
    for (int i = thread.id(); i < sort_tile; i += thread.threads()) {
      const index_t offset = offset_of(arguments, thread.block(), i);
      if (offset < 0) continue;
      all_keys[offset] = keys[i];
      arguments.pairs.positions[offset] = positions[i];
    }
  }

 private:
  /// Where a place in a tile lies among all the pairs; -1 for padding.
  static WEFT_INLINE index_t offset_of(const Arguments& arguments, index_t tile, int place) {
    const index_t run = (tile * sort_tile + place) >> arguments.run_bits;
    const index_t line = arguments.runs.quotient(run);
    const index_t in_line = ((run - line * arguments.runs.divisor()) << arguments.run_bits) +
                            (place & ((1 << arguments.run_bits) - 1));
    return run < arguments.run_count && in_line < arguments.length
               ? line * arguments.length + in_line
               : -1;
  }

  /// Orders each two pairs whose places differ in the bits of `difference`, of which `top` is the
  /// highest.
  template <gpu_thread Thread>
  static WEFT_INLINE void order_pairs(const Thread& thread, Key* keys, LinePosition* positions,
                                      int top, int difference) {
    thread.barrier();
    for (int i = thread.id(); i < sort_tile / 2; i += thread.threads()) {
      const int low = 2 * i - (i & (top - 1));
      const int high = low ^ difference;
      const Key a = keys[low];
      const Key b = keys[high];
      if (a < b || (a == b && positions[low] <= positions[high])) continue;
      const LinePosition position = positions[low];
      keys[low] = b;
      keys[high] = a;
      positions[low] = positions[high];
      positions[high] = position;
    }
  }
};

/// The pairs that a thread merges.
inline constexpr int merge_step = 8;

struct MergeArguments {
  KeyPairs from;
  KeyPairs to;
  index_t length = 0;  ///< Of a line.
  index_t run = 0;     ///< The length of the sorted runs.
  index_t wanted = 0;  ///< Only this many at the start of a run are in order, or are needed.
  Divider steps;       ///< In one merge.
  Divider merges;      ///< In one line.
  index_t tasks = 0;
};

/// Each thread finds by bisection where its part of a merge starts in both runs.
template <std::unsigned_integral Key>
struct MergeBody {
  using Arguments = MergeArguments;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const Arguments& arguments, const Thread& thread) {
    const index_t task = thread.block() * thread.threads() + thread.id();
    if (task >= arguments.tasks) return;
    const index_t merge = arguments.steps.quotient(task);
    const index_t line = arguments.merges.quotient(merge);
    const index_t start = (merge - line * arguments.merges.divisor()) * 2 * arguments.run;
    const index_t most = lesser(arguments.run, arguments.wanted);
    const index_t rest = arguments.length - start;
    merge_from((task - merge * arguments.steps.divisor()) * merge_step, arguments,
               line * arguments.length + start, lesser(rest, most),
               rest < arguments.run ? 0 : lesser(rest - arguments.run, most));
  }

 private:
  static WEFT_INLINE index_t lesser(index_t a, index_t b) { return a < b ? a : b; }

  /// Writes one step of the merge of the two runs at `start`, from rank `first` on.
  static WEFT_INLINE void merge_from(index_t first, const Arguments& arguments, index_t start,
                                     index_t left_count, index_t right_count) {
    const index_t last = lesser(first + merge_step, left_count + right_count);
    if (first >= last) return;
    const Key* const keys = static_cast<const Key*>(arguments.from.keys) + start;
    const index_t right = arguments.run;
    index_t taken = first - lesser(first, right_count);  // From the left run.
    for (index_t most = lesser(first, left_count); taken != most;) {
      const index_t middle = (taken + most) / 2;
      if (keys[middle] <= keys[right + first - 1 - middle]) {
        taken = middle + 1;
      } else {
        most = middle;
      }
    }
    for (index_t rank = first; rank != last; ++rank) {
      const index_t other = rank - taken;
      const bool is_left =
          other == right_count || (taken != left_count && keys[taken] <= keys[right + other]);
      const index_t source = is_left ? taken++ : right + other;
      static_cast<Key*>(arguments.to.keys)[start + rank] = keys[source];
      arguments.to.positions[start + rank] = arguments.from.positions[start + source];
    }
  }
};

}  // namespace weft::detail::cuda
