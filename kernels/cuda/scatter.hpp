// The body of the kernel that writes elements at positions that come from data.
#pragma once

#include <algorithm>
#include <cstdint>

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/memory.hpp>

namespace weft::detail::cuda {

/// At each index, the element of `to` at `positions[...]` along one axis takes `values[...]`.
struct ScatterArguments {
  /// Of two writes to one element the later must win. Threads could write in any order, so each
  /// index first bids for its element, unless one thread takes in order all that may write there.
  enum class Phase : std::uint8_t { write_in_order, clear_bids, bid, write_if_highest };

  /// An address, and strides in bytes.
  struct Array {
    index_t base = 0;
    index_t strides[max_rank]{};
    index_t along = 0;  ///< For `to` and `bids` by position, and for the others by index.
  };

  Phase phase = Phase::write_in_order;
  int bytes = 0;
  int first_slot = 0;
  Divider extents[max_rank];  ///< With 1 for the indexed axis.
  Divider length;             ///< Of the indexed axis.
  index_t tasks = 0;          ///< Lines where they are written in order, and else indices.
  Array to;
  Array bids;
  Array positions;
  Array values;
  Array order;  ///< Its addresses are the row-major numbers of the indices, which are their bids.
};

struct ScatterBody {
  using Arguments = ScatterArguments;
  using Phase = ScatterArguments::Phase;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const ScatterArguments& arguments, const Thread& thread) {
    for (index_t task = thread.block() * thread.threads() + thread.id(); task < arguments.tasks;
         task += thread.blocks() * thread.threads()) {
      if (arguments.phase == Phase::write_in_order) {
        const Line line = line_at(arguments, task);
        for (index_t i = 0; i != arguments.length.divisor(); ++i) visit(arguments, line, i);
      } else {
        const index_t number = arguments.length.quotient(task);
        visit(arguments, line_at(arguments, number), task - number * arguments.length.divisor());
      }
    }
  }

 private:
  /// Where one line starts in each array.
  struct Line {
    index_t to;
    index_t bids;
    index_t positions;
    index_t values;
    index_t order;
  };

  static WEFT_INLINE Line line_at(const ScatterArguments& arguments, index_t number) {
    Line line{arguments.to.base, arguments.bids.base, arguments.positions.base,
              arguments.values.base, 0};
    for (int slot = max_rank - 1; slot >= arguments.first_slot; --slot) {
      const index_t outer = arguments.extents[slot].quotient(number);
      const index_t index = number - outer * arguments.extents[slot].divisor();
      line.to += index * arguments.to.strides[slot];
      line.bids += index * arguments.bids.strides[slot];
      line.positions += index * arguments.positions.strides[slot];
      line.values += index * arguments.values.strides[slot];
      line.order += index * arguments.order.strides[slot];
      number = outer;
    }
    return line;
  }

  static WEFT_INLINE void visit(const ScatterArguments& arguments, const Line& line, index_t i) {
    const index_t position = *pointer_at<index_t>(line.positions + i * arguments.positions.along);
    if (arguments.phase != Phase::write_in_order) {
      auto* bid = pointer_at<long long>(line.bids + position * arguments.bids.along);
      const index_t order = line.order + i * arguments.order.along;
      if (arguments.phase == Phase::clear_bids) *bid = 0;
      if (arguments.phase == Phase::bid) raise(bid, order);
      if (arguments.phase != Phase::write_if_highest || *bid != order) return;
    }
    store_word(line.to + position * arguments.to.along, arguments.bytes,
               load_word(line.values + i * arguments.values.along, arguments.bytes));
  }

  static WEFT_INLINE void raise(long long* bid, long long value) {
#ifdef __CUDA_ARCH__
    atomicMax(bid, value);
#else
    *bid = std::max(*bid, value);
#endif
  }
};

}  // namespace weft::detail::cuda
