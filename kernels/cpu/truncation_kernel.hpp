// Truncates rows of logits on the CPU, or draws from them as if they had been truncated.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <weft/kernels/cpu/logit_row.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

template <std::floating_point T>
class TruncationKernel {
  using Row = LogitRow<T>;
  using V = typename Row::V;
  using Sums = RunningSums<T>;

 public:
  /// The scratch of one thread.
  static index_t scratch_bytes(index_t length) {
    return sums_bytes(length) + round_up(Row::room(length) * index_t{sizeof(T)}, cache_line);
  }

  static void run(const Truncation<T>& work, int threads, std::byte* scratch) {
    parallel_for(threads, work.rows, [&](Pieces& pieces) {
      std::byte* const own = scratch + pieces.thread() * scratch_bytes(work.length);
      while (const auto piece = pieces.take()) {
        for (index_t i = piece->first; i != piece->last; ++i) run_row(work, i, own);
      }
    });
  }

 private:
  static index_t sums_bytes(index_t length) {
    return round_up(ceil_div(length, Row::block) * index_t{sizeof(double)}, cache_line);
  }

  static void run_row(const Truncation<T>& work, index_t number, std::byte* scratch) {
    Row row(work.logits + number * work.length, work.length,
            reinterpret_cast<T*>(scratch + sums_bytes(work.length)));
    const T least = threshold_of(work, number, row);
    if (work.kept != nullptr) {
      write(work.logits + number * work.length, work.kept + number * work.length, work.length,
            least);
    } else if (is_drawable(row.largest())) {
      work.drawn[number] = draw(row, work.length, V(std::max(least, -math::largest_finite<T>)),
                                work.uniforms[number], reinterpret_cast<double*>(scratch));
    } else {
      work.drawn[number] = -1;
    }
  }

  static void write(const T* from, T* to, index_t length, T least) {
    constexpr T dropped = -math::infinity<T>;
    index_t i = 0;
    for (; i + V::size <= length; i += V::size) {
      const V x = V::load(from + i);
      select(x < V(least), V(dropped), x).store(to + i);
    }
    for (; i != length; ++i) to[i] = from[i] < least ? dropped : from[i];
  }

  /// Adds the weights in the order of `RunningSums`, so the draw is that of a `Categorical` of the
  /// truncated row. The weights that it skips are 0.
  static index_t draw(const Row& row, index_t length, V least, double uniform, double* sums) {
    const V largest(row.largest());
    T weights[Row::block];
    const auto weights_of = [&](index_t number) {
      row.each_pack(number, [&](index_t offset, V x) WEFT_INLINED {
        kept_weights(x, least, largest).store(weights + offset);
      });
      return StridedLine<T>{reinterpret_cast<std::intptr_t>(weights), sizeof(T),
                            std::min(Row::block, length - number * Row::block)};
    };
    double total = 0;
    if (inversion_block(length, 1) == 1) {
      const StridedLine<T> line = weights_of(0);
      for (index_t i = 0; i != length; ++i) total += static_cast<double>(line[i]);
      return FindCategory<T>::in_one_row(&total, 1, uniform, [&](index_t) { return line; });
    }
    for (index_t number = 0; number != row.blocks(); ++number) {
      if (row.reaches(number, least)) total += block_sum(row, number, least, largest);
      sums[number] = total;
    }
    return FindCategory<T>::in_one_row(sums, row.blocks(), uniform, weights_of);
  }

  static WEFT_HOST_INLINE double block_sum(const Row& row, index_t number, V least, V largest) {
    using Doubles = Pack<double, V::size>;
    LaneArray<double, Sums::ways> partial{};
    row.each_pack(number, [&](index_t offset, V x) WEFT_INLINED {
      if (!any_lane(least <= x)) return;
      double* const own = partial.lane + offset % Sums::ways;
      (Doubles::load(own) + convert<double>(kept_weights(x, least, largest))).store(own);
    });
    return Sums::in_pairs(partial);
  }
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
