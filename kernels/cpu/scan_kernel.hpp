// The vector loops of a scan. Lanes run across lines and each line is taken in order, so the bits
// are those of a plain loop, whatever the axis, the instruction set and the threads.
#pragma once

#include <algorithm>
#include <cstdint>

#include <weft/kernels/cpu/threads.hpp>
#include <weft/kernels/ops/scans.hpp>
#include <weft/kernels/simd/interleave.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

/// Four packs become the four columns of their lanes.
template <lanes V>
  requires(V::size == 4)
WEFT_HOST_INLINE void transpose_four(V& a, V& b, V& c, V& d) {
  if constexpr (V::parts == 1) {
    const auto mix = []<int... I>(V x, V y) WEFT_INLINED {
      vector_t<lane_t<V>, 4> u;
      vector_t<lane_t<V>, 4> v;
      x.store(&u);
      y.store(&v);
      u = pick_lanes<I...>(u, v);
      return V::load(&u);
    };
    V e = mix.template operator()<0, 4, 2, 6>(a, b);
    V f = mix.template operator()<1, 5, 3, 7>(a, b);
    V g = mix.template operator()<0, 4, 2, 6>(c, d);
    V h = mix.template operator()<1, 5, 3, 7>(c, d);
    a = mix.template operator()<0, 1, 4, 5>(e, g);
    b = mix.template operator()<0, 1, 4, 5>(f, h);
    c = mix.template operator()<2, 3, 6, 7>(e, g);
    d = mix.template operator()<2, 3, 6, 7>(f, h);
  } else {
    const LaneArray<lane_t<V>, 4> rows[] = {spill(a), spill(b), spill(c), spill(d)};
    int column = 0;
    for (V* pack : {&a, &b, &c, &d}) {
      *pack = V::of_each([&](int row) WEFT_INLINED { return rows[row].lane[column]; });
      ++column;
    }
  }
}

template <class Combine, element T>
class ScanKernel {
  using Running = running_t<Combine, T>;
  /// Rows are taken four at a time: to be transposed, where each is a line, and else so that the
  /// running values stay in registers for longer.
  static constexpr int band = 4;
  using Four = Pack<T, band>;
  /// Where lines lie side by side: those in one step, and the most whose values are kept at once.
  static constexpr int columns_at_once = register_bytes / int{sizeof(T)};
  static constexpr index_t most_columns = 4096;

 public:
  static int lanes(const ScanExtents& extents) {
    if (extents.inner == 1) return extents.outer < band ? 1 : band;
    return extents.inner < columns_at_once ? 1 : register_bytes / int{sizeof(Running)};
  }

  static int threads(const ScanExtents& extents, int most) {
    const int wanted = threads_for(
        static_cast<double>(extents.size()) * (Combine::cost == Cost::high ? 32 : 2), most);
    const index_t units = extents.inner == 1 ? ceil_div(extents.outer, band)
                                             : extents.outer * ceil_div(extents.inner, 64);
    return static_cast<int>(std::min<index_t>(wanted, units));
  }

  /// `from` is `to`, or else does not overlap it. A result that `is_huge` is stored past the
  /// caches, if its rows are whole cache lines.
  ScanKernel(const T* from, T* to, const ScanExtents& extents, bool is_huge)
      : from_(from),
        to_(to),
        extents_(extents),
        pitch_(extents.inner == 1 ? extents.length : extents.inner),
        streams_(is_huge && from != to && reinterpret_cast<std::intptr_t>(to) % cache_line == 0 &&
                 pitch_ * index_t{sizeof(T)} % cache_line == 0) {}

  void run(int most_threads) const {
    const int team = threads(extents_, most_threads);
    if (extents_.inner == 1) {
      share(team, ceil_div(extents_.outer, band),
            [&](index_t item) { scan_band_of_lines(item * band); });
      return;
    }
    const index_t wanted = round_up(ceil_div(pitch_, ceil_div(team, extents_.outer)), 64);
    const index_t width = std::min(wanted, most_columns);
    const index_t strips = ceil_div(pitch_, width);
    share(team, extents_.outer * strips, [&](index_t item) {
      const index_t column = item % strips * width;
      scan_strip(item / strips * extents_.length * pitch_ + column,
                 std::min(width, pitch_ - column));
    });
  }

 private:
  template <std::invocable<index_t> Task>
  void share(int team, index_t items, const Task& task) const {
    parallel_for(team, items, [&](Pieces& pieces) {
      while (const auto piece = pieces.take()) {
        for (index_t item = piece->first; item != piece->last; ++item) task(item);
      }
      if (streams_) isa::finish_streaming();
    });
  }

  template <int N>
  static WEFT_HOST_INLINE Pack<T, N> advance(Pack<Running, N>& running, Pack<T, N> values) {
    running = Combine{}(running, convert<Running>(values));
    return convert<T>(running);
  }

  template <int N>
  static WEFT_HOST_INLINE void put(Pack<T, N> values, T* to, [[maybe_unused]] bool streams) {
    if constexpr (N * sizeof(T) >= 16) {
      if (streams) return values.stream(to);
    }
    values.store(to);
  }

  static void scan_line(const T* from, T* to, index_t length) {
    auto running = convert<Running>(Pack<T, 1>::load(from));
    *to = *from;
    for (index_t i = 1; i != length; ++i)
      advance(running, Pack<T, 1>::load(from + i)).store(to + i);
  }

  void scan_band_of_lines(index_t row) const {
    if (row + band <= extents_.outer) {
      scan_four_lines(from_ + row * pitch_, to_ + row * pitch_, pitch_, streams_);
      return;
    }
    for (; row != extents_.outer; ++row)
      scan_line(from_ + row * pitch_, to_ + row * pitch_, pitch_);
  }

  static void scan_four_lines(const T* from, T* to, index_t length, bool streams) {
    const auto column = [&](index_t i) WEFT_INLINED {
      return Four::of_each([&](int row) WEFT_INLINED { return from[row * length + i]; });
    };
    const auto put_column = [&](index_t i, Four values) WEFT_INLINED {
      const auto array = spill(values);
      for (int row = 0; row != band; ++row) to[row * length + i] = array.lane[row];
    };
    auto running = convert<Running>(column(0));
    index_t i = 0;
    for (; i + band <= length; i += band) {
      Four a = Four::load(from + i);
      Four b = Four::load(from + length + i);
      Four c = Four::load(from + 2 * length + i);
      Four d = Four::load(from + 3 * length + i);
      transpose_four(a, b, c, d);
      if (i != 0) a = advance(running, a);
      b = advance(running, b);
      c = advance(running, c);
      d = advance(running, d);
      transpose_four(a, b, c, d);
      put(a, to + i, streams);
      put(b, to + length + i, streams);
      put(c, to + 2 * length + i, streams);
      put(d, to + 3 * length + i, streams);
    }
    for (; i != length; ++i) put_column(i, i == 0 ? column(0) : advance(running, column(i)));
  }

  /// Takes `Rows` rows of `width` columns into the running values that are `kept`.
  template <int Rows>
  void scan_rows(index_t first, index_t width, Running* kept) const {
    const T* const from = from_ + first;
    T* const to = to_ + first;
    const auto step = [=, pitch = pitch_, streams = streams_]<int N>(index_t i) WEFT_INLINED {
      auto running = Pack<Running, N>::load(kept + i);
      WEFT_UNROLLED
      for (int row = 0; row != Rows; ++row) {
        put(advance(running, Pack<T, N>::load(from + row * pitch + i)), to + row * pitch + i,
            streams);
      }
      running.store(kept + i);
    };
    index_t i = 0;
    for (; i + columns_at_once <= width; i += columns_at_once)
      step.template operator()<columns_at_once>(i);
    for (; i != width; ++i) step.template operator()<1>(i);
  }

  void scan_strip(index_t first, index_t width) const {
    Running kept[most_columns];
    for (index_t i = 0; i != width; ++i) kept[i] = to_[first + i] = from_[first + i];
    index_t row = 1;
    for (; row + band <= extents_.length; row += band)
      scan_rows<band>(first + row * pitch_, width, kept);
    for (; row != extents_.length; ++row) scan_rows<1>(first + row * pitch_, width, kept);
  }

  const T* from_;
  T* to_;
  ScanExtents extents_;
  index_t pitch_;  ///< From one row in memory to the next.
  bool streams_;
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
