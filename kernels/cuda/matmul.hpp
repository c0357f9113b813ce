// The body of weft's own kernel for matrix products, on any strides. A thread keeps a square of one
// result in registers. Its columns are spread out, so that a warp reads and writes along rows.
#pragma once

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/thread.hpp>
#include <weft/kernels/ir/matmul.hpp>
#include <weft/kernels/simd/pack.hpp>

namespace weft::detail::cuda {

struct MatmulArguments {
  /// An axis that counts products, with the strides of the two sides.
  struct Axis {
    Divider extent;
    index_t a = 0;
    index_t b = 0;
  };

  products::Block first;
  Divider down;    ///< The squares in a column of one result.
  Divider across;  ///< And in a row.
  Axis axes[max_rank - 2];
  int rank = 0;
  index_t tasks = 0;  ///< The squares of all results.
};

/// The side of the squares of large results. Small ones take a thread for each element.
inline constexpr int matmul_square = 4;

template <element T, int Side>
struct MatmulBody {
  using Arguments = MatmulArguments;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 2;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const MatmulArguments& arguments, const Thread& thread) {
    for (index_t task = thread.block() * thread.threads() + thread.id(); task < arguments.tasks;
         task += thread.blocks() * thread.threads()) {
      multiply_square(arguments, task);
    }
  }

 private:
  using One = Pack<T, 1>;
  /// The terms are added in runs of this many, so that a `float` does not stall.
  static constexpr index_t depth = 256;

  /// Divides `number`, and gives the remainder.
  static WEFT_INLINE index_t take_digit(const Divider& base, index_t& number) {
    const index_t whole = number;
    number = base.quotient(whole);
    return whole - number * base.divisor();
  }

  /// The rows of one side and the columns of the other that meet in a square. Past the edge of the
  /// result, the last one is repeated.
  struct Lines {
    const T* rows[Side];
    const T* columns[Side];
  };

  static WEFT_INLINE Lines lines_of(const MatmulArguments& arguments, index_t product, index_t row,
                                    index_t column) {
    const products::Block& block = arguments.first;
    const T* a = static_cast<const T*>(block.a.data);
    const T* b = static_cast<const T*>(block.b.data);
    for (int axis = 0; axis != arguments.rank; ++axis) {
      const index_t index = take_digit(arguments.axes[axis].extent, product);
      a += index * arguments.axes[axis].a;
      b += index * arguments.axes[axis].b;
    }
    Lines lines;
    WEFT_UNROLL
    for (int i = 0; i != Side; ++i, ++row, column += arguments.across.divisor()) {
      lines.rows[i] = a + (row < block.m ? row : block.m - 1) * block.a.row;
      lines.columns[i] = b + (column < block.n ? column : block.n - 1) * block.b.column;
    }
    return lines;
  }

  static WEFT_INLINE void add_run(One (&totals)[Side * Side], const products::Block& block,
                                  const Lines& lines, index_t first, index_t last) {
    One run[Side * Side];
    WEFT_UNROLL
    for (One& total : run) total = One(0);
    for (index_t term = first; term != last; ++term) {
      WEFT_UNROLL
      for (int i = 0; i != Side * Side; ++i) {
        const One a(lines.rows[i / Side][term * block.a.column]);
        const One b(lines.columns[i % Side][term * block.b.row]);
        if constexpr (float_lanes<One>) {
          run[i] = fma(a, b, run[i]);
        } else {
          run[i] = run[i] + a * b;
        }
      }
    }
    WEFT_UNROLL
    for (int i = 0; i != Side * Side; ++i) totals[i] = totals[i] + run[i];
  }

  static WEFT_INLINE void multiply_square(const MatmulArguments& arguments, index_t task) {
    const products::Block& block = arguments.first;
    const index_t column = take_digit(arguments.across, task);
    const index_t row = take_digit(arguments.down, task) * Side;
    const Lines lines = lines_of(arguments, task, row, column);
    One totals[Side * Side];
    WEFT_UNROLL
    for (One& total : totals) total = One(0);
    for (index_t term = 0; term < block.k; term += depth)
      add_run(totals, block, lines, term, term + depth < block.k ? term + depth : block.k);
    T* const c = static_cast<T*>(block.c) + task * block.c_next;
    WEFT_UNROLL
    for (int i = 0; i != Side * Side; ++i) {
      const index_t own_row = row + i / Side;
      const index_t own_column = column + i % Side * arguments.across.divisor();
      if (own_row < block.m && own_column < block.n)
        c[own_row * block.c_row + own_column] = totals[i].part[0];
    }
  }
};

}  // namespace weft::detail::cuda
