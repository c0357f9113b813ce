// The vector loops of a scan. Lanes run across lines and each line is taken in order, so the bits
// are those of a plain loop, whatever the axis, the instruction set and the threads.
#pragma once

#include <algorithm>
#include <cstring>

#include <weft/kernels/cpu/threads.hpp>
#include <weft/kernels/ops/scans.hpp>
#include <weft/kernels/simd/interleave.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

template <class Combine, element T>
class ScanKernel {
  using Running = running_t<Combine, T>;
  /// The lines that are transposed together, where each lies along a row.
  static constexpr int rows_at_once = 4;
  /// Where they lie side by side: the lines in one step, and the most whose values are kept at
  /// once.
  static constexpr int columns_at_once = register_bytes / int{sizeof(T)};
  static constexpr index_t most_columns = 2048;

 public:
  static int lanes(const ScanExtents& extents) {
    if (extents.inner == 1) return extents.outer < rows_at_once ? 1 : rows_at_once;
    return extents.inner < columns_at_once ? 1 : register_bytes / int{sizeof(Running)};
  }

  static int threads(const ScanExtents& extents, int most) {
    const int wanted = threads_for(
        static_cast<double>(extents.size()) * (Combine::cost == Cost::high ? 32 : 2), most);
    const index_t units = extents.inner == 1 ? ceil_div(extents.outer, rows_at_once)
                                             : extents.outer * ceil_div(extents.inner, 64);
    return static_cast<int>(std::min<index_t>(wanted, units));
  }

  /// `from` is `to`, or else does not overlap it.
  static void run(const T* from, T* to, const ScanExtents& extents, int most_threads) {
    const int team = threads(extents, most_threads);
    if (extents.inner == 1) {
      run_rows(from, to, extents, team);
    } else {
      run_columns(from, to, extents, team);
    }
  }

 private:
  static void run_rows(const T* from, T* to, const ScanExtents& extents, int team) {
    const index_t length = extents.length;
    parallel_for(team, ceil_div(extents.outer, rows_at_once), [&](Pieces& pieces) {
      while (const auto piece = pieces.take()) {
        index_t row = piece->first * rows_at_once;
        const index_t end = std::min(piece->last * rows_at_once, extents.outer);
        for (; row + rows_at_once <= end; row += rows_at_once)
          scan_rows(from + row * length, to + row * length, length);
        for (; row != end; ++row) scan_line(from + row * length, to + row * length, length);
      }
    });
  }

  static void run_columns(const T* from, T* to, const ScanExtents& extents, int team) {
    const index_t share = round_up(ceil_div(extents.inner, ceil_div(team, extents.outer)), 64);
    const index_t width = std::min(share, most_columns);
    const index_t strips = ceil_div(extents.inner, width);
    parallel_for(team, extents.outer * strips, [&](Pieces& pieces) {
      while (const auto piece = pieces.take()) {
        for (index_t item = piece->first; item != piece->last; ++item) {
          const index_t column = item % strips * width;
          const index_t first = item / strips * extents.length * extents.inner + column;
          scan_strip(from + first, to + first, extents, std::min(width, extents.inner - column));
        }
      }
    });
  }

  template <int N>
  static WEFT_HOST_INLINE Pack<T, N> advance(Pack<Running, N>& running, Pack<T, N> values) {
    running = Combine{}(running, convert<Running>(values));
    return convert<T>(running);
  }

  static void scan_line(const T* from, T* to, index_t length) {
    auto running = convert<Running>(Pack<T, 1>::load(from));
    *to = *from;
    for (index_t i = 1; i != length; ++i)
      advance(running, Pack<T, 1>::load(from + i)).store(to + i);
  }

  using Four = Pack<T, rows_at_once>;

  /// Four packs become the four columns of their lanes.
  static WEFT_HOST_INLINE void transpose(Four& a, Four& b, Four& c, Four& d) {
    if constexpr (Four::parts == 1) {
      using Vector = vector_t<T, rows_at_once>;
      const auto mix = []<int... I>(Four x, Four y) WEFT_INLINED {
        Vector u;
        Vector v;
        x.store(&u);
        y.store(&v);
        u = pick_lanes<I...>(u, v);
        return Four::load(&u);
      };
      Four e = mix.template operator()<0, 4, 2, 6>(a, b);
      Four f = mix.template operator()<1, 5, 3, 7>(a, b);
      Four g = mix.template operator()<0, 4, 2, 6>(c, d);
      Four h = mix.template operator()<1, 5, 3, 7>(c, d);
      a = mix.template operator()<0, 1, 4, 5>(e, g);
      b = mix.template operator()<0, 1, 4, 5>(f, h);
      c = mix.template operator()<2, 3, 6, 7>(e, g);
      d = mix.template operator()<2, 3, 6, 7>(f, h);
    } else {
      const LaneArray<T, rows_at_once> rows[] = {spill(a), spill(b), spill(c), spill(d)};
      int column = 0;
      for (Four* pack : {&a, &b, &c, &d}) {
        *pack = Four::of_each([&](int row) WEFT_INLINED { return rows[row].lane[column]; });
        ++column;
      }
    }
  }

  static void scan_rows(const T* from, T* to, index_t length) {
    const auto column = [&](index_t i) WEFT_INLINED {
      return Four::of_each([&](int row) WEFT_INLINED { return from[row * length + i]; });
    };
    const auto put = [&](index_t i, Four values) WEFT_INLINED {
      const auto array = spill(values);
      for (int row = 0; row != rows_at_once; ++row) to[row * length + i] = array.lane[row];
    };
    auto running = convert<Running>(column(0));
    put(0, column(0));
    index_t i = 1;
    for (; i != std::min<index_t>(length, rows_at_once); ++i) put(i, advance(running, column(i)));
    for (; i + rows_at_once <= length; i += rows_at_once) {
      Four a = Four::load(from + i);
      Four b = Four::load(from + length + i);
      Four c = Four::load(from + 2 * length + i);
      Four d = Four::load(from + 3 * length + i);
      transpose(a, b, c, d);
      a = advance(running, a);
      b = advance(running, b);
      c = advance(running, c);
      d = advance(running, d);
      transpose(a, b, c, d);
      a.store(to + i);
      b.store(to + length + i);
      c.store(to + 2 * length + i);
      d.store(to + 3 * length + i);
    }
    for (; i != length; ++i) put(i, advance(running, column(i)));
  }

  template <int N>
  static WEFT_HOST_INLINE void scan_columns(const T* from, T* to, Running* kept) {
    auto running = Pack<Running, N>::load(kept);
    advance(running, Pack<T, N>::load(from)).store(to);
    running.store(kept);
  }

  static void scan_strip(const T* from, T* to, const ScanExtents& extents, index_t width) {
    Running kept[most_columns];
    for (index_t i = 0; i != width; ++i) kept[i] = to[i] = from[i];
    for (index_t row = 1; row != extents.length; ++row) {
      from += extents.inner;
      to += extents.inner;
      index_t i = 0;
      for (; i + columns_at_once <= width; i += columns_at_once)
        scan_columns<columns_at_once>(from + i, to + i, kept + i);
      for (; i != width; ++i) scan_columns<1>(from + i, to + i, kept + i);
    }
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
