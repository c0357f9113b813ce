// weft's own vector loops for matrix products, on any strides. The terms of each sum are added in
// runs whose length does not depend on how threads share the result.
#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include <weft/kernels/ir/matmul.hpp>
#include <weft/kernels/simd/pack.hpp>

namespace weft::detail::products::inline WEFT_PACK_NAMESPACE {

/// `lanes` of `T`, or else 1: clang has no register for two floats, and where nvcc compiles for the
/// GPU it refuses vectors even in the host's code.
template <element T>
constexpr int usable_lanes([[maybe_unused]] int lanes) {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return std::same_as<T, float> && lanes == 2 ? 1 : lanes;
#endif
}

/// `total + a * b`, fused where the target can.
template <lanes V>
WEFT_INLINE V plus_product(V total, V a, V b) {
  if constexpr (float_lanes<V>) {
    return mul_add(a, b, total);
  } else {
    return total + a * b;
  }
}

template <element T>
class Kernel {
 public:
  /// An `OwnKernel`.
  static void run(const Block& block) {
    const bool has_dense_rows = block.b.column == 1 || block.n == 1;
    if (block.is_narrow) {
      for (index_t i = 0; i != block.count; ++i) narrow(block.products(i, 1));
    } else if (block.is_vector && block.b.column != 1) {
      dots(block);
    } else if (block.is_vector && block.c_row > index_t{4} * widest) {
      along_rows(block);
    } else if (has_dense_rows && (block.k * block.n <= depth * widest || block.m <= tallest)) {
      in_runs</*Packs=*/false>(block, depth, products_at_once(block));
    } else {
      in_runs</*Packs=*/true>(block, depth, 1);
    }
  }

  /// Whether a product is narrow. A BLAS would copy its left side, to read that copy just once.
  static bool is_narrow(const Block& block) {
    return std::floating_point<T> && register_bytes >= 32 && block.n > 1 && block.n <= line &&
           block.m >= 64 && block.k >= 32 && (block.a.column == 1 || block.a.row == 1);
  }

 private:
  /// The largest tile of the result that stays in registers.
  static constexpr int tallest = 6;
  static constexpr int widest = usable_lanes<T>(2 * register_bytes / int{sizeof(T)});
  /// The terms in one run, which keeps a panel of the right side in L1.
  static constexpr index_t depth = 256;
  /// The rows of the left side that each panel is used for, which stay in L2.
  static constexpr index_t rows_at_once = index_t{40} * tallest;
  /// The terms in a run of `along_rows`: as many rows as a CPU prefetches side by side.
  static constexpr index_t vector_depth = 8;
  /// The columns that `dots` reads at once.
  static constexpr int side_by_side = 4;

  /// The lanes for a row of a narrow product.
  static constexpr int line = usable_lanes<T>(cache_line / int{sizeof(T)});

  /// The left side is read where it lies; down its columns, it must be prefetched. Each row of the
  /// right side is filled up with copies of an element, and so are the sums of a band of rows.
  static void narrow(const Block& block) {
    constexpr int height = register_bytes >= cache_line ? 2 * tallest : tallest;
    constexpr index_t most_rows = 504;
    constexpr index_t most_terms = 512;
    alignas(cache_line) T sums[most_rows * line];
    alignas(cache_line) T panel[most_terms * line];
    const index_t terms =
        block.a.column == 1 ? ceil_div(block.k, ceil_div(block.k, most_terms)) : most_terms / 4;
    for (index_t row = 0; row < block.m; row += most_rows) {
      Block band = block.rows(row, std::min(most_rows, block.m - row));
      band.c_row = line;
      for (index_t term = 0; term < block.k; term += terms) {
        const Block run = band.terms(term, std::min(terms, block.k - term));
        const T* const b = static_cast<const T*>(run.b.data);
        for (index_t i = 0; i != run.k; ++i) {
          Pack<T, line>(b[i * run.b.row]).store(panel + i * line);
          for (index_t j = 1; j != run.n; ++j)
            panel[i * line + j] = b[i * run.b.row + j * run.b.column];
        }
        if (block.a.column == 1) {
          tiles<line, height>(run, 0, panel, line, sums, term != 0);
        } else {
          tiles<line, height, /*Prefetches=*/true>(run, 0, panel, line, sums, term != 0);
        }
      }
      for (index_t i = 0; i != band.m; ++i)
        std::copy_n(sums + i * line, block.n, static_cast<T*>(band.c) + i * block.c_row);
    }
  }

  /// Small products go through each tile's code together, as many as L1 holds.
  static index_t products_at_once(const Block& block) {
    if (block.count == 1 || block.volume() > 4096) return 1;
    return 1 + 2048 / (block.m * block.n + (block.m + block.n) * block.k);
  }

  template <bool Packs>
  static void in_runs(const Block& block, index_t terms, index_t products) {
    if (block.count <= products && block.k <= terms && block.m <= rows_at_once) {
      panels<Packs>(block, 0, /*adds=*/false);
      return;
    }
    for (index_t first = 0; first < block.count; first += products) {
      const Block some = block.products(first, std::min(products, block.count - first));
      for (index_t row = 0; row < block.m; row += rows_at_once) {
        const Block band = some.rows(row, std::min(rows_at_once, block.m - row));
        for (index_t term = 0; term < block.k; term += terms)
          panels<Packs>(band.terms(term, std::min(terms, block.k - term)), 0, term != 0);
      }
    }
  }

  /// The columns from `column` on, in ever narrower panels, so that no lane is spare.
  template <bool Packs, int Width = widest>
  static void panels(const Block& block, index_t column, bool adds) {
    for (; column + Width <= block.n; column += Width) {
      const T* const b = static_cast<const T*>(block.b.data) + column * block.b.column;
      T* const c = static_cast<T*>(block.c) + column;
      if constexpr (Packs) {
        alignas(cache_line) T panel[depth * Width];
        pack<Width>(panel, b, block);
        tiles<Width>(block, 0, panel, Width, c, adds);
      } else {
        tiles<Width>(block, 0, b, block.b.row, c, adds);
      }
    }
    if constexpr (Width > 1) {
      if (column != block.n) panels<Packs, usable_lanes<T>(Width / 2)>(block, column, adds);
    }
  }

  template <int Width>
  static void pack(T* panel, const T* b, const Block& block) {
    const auto [data, row, column, next] = block.b;
    for (index_t term = 0; term != block.k; ++term, panel += Width) {
      const T* const from = b + term * row;
      if (column == 1) {
        Pack<T, Width>::load(from).store(panel);
      } else {
        for (int j = 0; j != Width; ++j) panel[j] = from[j * column];
      }
    }
  }

  /// The rows of a panel from `row` on, in ever lower tiles.
  template <int Width, int Height = tallest, bool Prefetches = false>
  static void tiles(const Block& block, index_t row, const T* b, index_t b_row, T* c, bool adds) {
    for (; row + Height <= block.m; row += Height) {
      const T* const a = static_cast<const T*>(block.a.data) + row * block.a.row;
      for (index_t i = 0; i != block.count; ++i) {
        tile<Width, Prefetches>(block, a + i * block.a.next, b + i * block.b.next, b_row,
                                c + i * block.c_next + row * block.c_row, adds,
                                std::make_integer_sequence<int, Height>{});
      }
    }
    if constexpr (Height > 1) {
      constexpr int lower = Height == tallest ? 4 : Height / 2;
      if (row != block.m) tiles<Width, lower>(block, row, b, b_row, c, adds);
    }
  }

  template <int Width, bool Prefetches = false, int... Row>
  static WEFT_HOST_INLINE void tile(const Block& block, const T* a, const T* b, index_t b_row, T* c,
                                    bool adds, std::integer_sequence<int, Row...> /*rows*/) {
    using V = Pack<T, Width>;
    const index_t a_row = block.a.row;
    const index_t a_column = block.a.column;
    const index_t c_row = block.c_row;
    [&](auto... total) WEFT_INLINED {
      for (index_t term = 0, terms = block.k; term != terms; ++term) {
        if constexpr (Prefetches) __builtin_prefetch(a + term * a_column + 4 * line);
        V right = V::load(b + term * b_row);
        ((total = plus_product(total, V(a[term * a_column + Row * a_row]), right)), ...);
      }
      if (adds) ((total = total + V::load(c + Row * c_row)), ...);
      (total.store(c + Row * c_row), ...);
    }((static_cast<void>(Row), V(0))...);
  }

  /// A vector times a wide matrix, whose rows are each read once and from end to end.
  static void along_rows(const Block& block) {
    constexpr int width = usable_lanes<T>(4 * widest);
    for (index_t i = 0; i != block.count; ++i) {
      const Block one = block.products(i, 1);
      for (index_t term = 0; term < block.k; term += vector_depth) {
        const Block run = one.terms(term, std::min(vector_depth, block.k - term));
        index_t column = 0;
        for (; column + width <= block.n; column += width) {
          tile<width>(run, static_cast<const T*>(run.a.data),
                      static_cast<const T*>(run.b.data) + column, run.b.row,
                      static_cast<T*>(run.c) + column, term != 0, std::integer_sequence<int, 0>{});
        }
        panels</*Packs=*/false>(run, column, term != 0);
      }
    }
  }

  struct Columns {
    const T* start[side_by_side];
  };
  struct Sums {
    Pack<T, 1> of[side_by_side];
  };

  /// A vector times a matrix whose rows have gaps, as one sum for each column. Memory is faster for
  /// several columns at once, if they lie far apart. The last one may be taken again.
  static void dots(const Block& block) {
    const index_t gap = ceil_div(block.n, index_t{side_by_side});
    for (index_t i = 0; i != block.count; ++i) {
      const T* const a = static_cast<const T*>(block.a.data) + i * block.a.next;
      const T* const b = static_cast<const T*>(block.b.data) + i * block.b.next;
      T* const c = static_cast<T*>(block.c) + i * block.c_next;
      for (index_t j = 0; j != gap; ++j) {
        const auto place = [&](int each) { return std::min(j + each * gap, block.n - 1); };
        Columns columns{};
        for (int each = 0; each != side_by_side; ++each)
          columns.start[each] = b + place(each) * block.b.column;
        const Sums sums = dot(block, a, columns, 0, block.k);
        for (int each = 0; each != side_by_side; ++each) sums.of[each].store(c + place(each));
      }
    }
  }

  /// A long sum is that of its halves, so that a `float` does not stall.
  // NOLINTNEXTLINE(misc-no-recursion)
  static Sums dot(const Block& block, const T* a, const Columns& b, index_t first, index_t last) {
    const bool is_dense = block.a.column == 1 && block.b.row == 1;
    if (last - first <= (is_dense ? depth * widest : depth)) {
      return short_dot(block, a, b, first, last, std::make_integer_sequence<int, side_by_side>{});
    }
    const index_t middle = first + round_up((last - first) / 2, widest);
    Sums sums = dot(block, a, b, first, middle);
    const Sums rest = dot(block, a, b, middle, last);
    for (int each = 0; each != side_by_side; ++each) sums.of[each] = sums.of[each] + rest.of[each];
    return sums;
  }

  template <int... Each>
  static WEFT_HOST_INLINE Sums short_dot(const Block& block, const T* a, const Columns& b,
                                         index_t term, index_t last,
                                         std::integer_sequence<int, Each...> /*columns*/) {
    using One = Pack<T, 1>;
    using V = Pack<T, widest>;
    const index_t a_step = block.a.column;
    const index_t b_step = block.b.row;
    Sums sums{{(static_cast<void>(Each), One(0))...}};
    if (a_step == 1 && b_step == 1 && term + widest <= last) {
      [&](auto... total) WEFT_INLINED {
        for (; term + widest <= last; term += widest) {
          V left = V::load(a + term);
          ((total = plus_product(total, left, V::load(b.start[Each] + term))), ...);
        }
        ((sums.of[Each] = sum_of_lanes(total)), ...);
      }((static_cast<void>(Each), V(0))...);
    }
    for (; term != last; ++term) {
      One left(a[term * a_step]);
      ((sums.of[Each] = plus_product(sums.of[Each], left, One(b.start[Each][term * b_step]))), ...);
    }
    return sums;
  }

  template <lanes V>
  static WEFT_HOST_INLINE Pack<T, 1> sum_of_lanes(V values) {
    if constexpr (V::size == 1) {
      return values;
    } else {
      using Half = Pack<T, V::size / 2>;
      const auto array = spill(values);
      return sum_of_lanes(Half::load(array.lane) + Half::load(array.lane + Half::size));
    }
  }
};

}  // namespace weft::detail::products::inline WEFT_PACK_NAMESPACE
