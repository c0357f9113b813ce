// Sorting unsigned integers in place, which is what every sort on the CPU comes down to.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail {

/// The most threads that share one line.
inline constexpr int most_line_threads = 64;

/// Sorts `count` words, on up to `threads` threads.
template <std::unsigned_integral Bits>
void sort_words(Bits* words, index_t count, int threads = 1);

/// Puts the words of the ranks `first` and `last`, which are equal or adjacent, in their places.
template <std::unsigned_integral Bits>
void select_words(Bits* words, index_t count, index_t first, index_t last);

/// Moves the chosen words to the front, in their order, and returns where they end. It has no
/// branch to mispredict.
template <std::unsigned_integral Bits, std::predicate<Bits> Chosen>
Bits* partition_words(Bits* words, const Bits* end, Chosen is_chosen) {
  Bits* border = words;
  for (; words != end; ++words) {
    const Bits word = *words;
    *words = *border;
    *border = word;
    border += static_cast<index_t>(is_chosen(word));
  }
  return border;
}

/// What sorts them: "vqsort" or "pdqsort".
const char* word_sort_name();

/// Calls `visit(number, piece)` for `threads` nearly equal pieces of `total` items.
template <std::invocable<int, Piece> Visit>
void each_share(int threads, index_t total, const Visit& visit) {
  parallel_for(threads, threads, [&](Pieces& pieces) {
    while (const auto piece = pieces.take()) {
      for (index_t i = piece->first; i != piece->last; ++i)
        visit(static_cast<int>(i), threads == 1 ? Piece{0, total} : nth_piece(total, threads, i));
    }
  });
}

/// Where sample `number` lies: somewhere in its own run of `step` items, so that no period in the
/// data can mislead the samples.
inline index_t sample_position(index_t number, index_t step) {
  const std::uint64_t noise = static_cast<std::uint64_t>(number) * 0x9E3779B97F4A7C15U >> 32U;
  const auto reach = static_cast<std::uint64_t>(std::min<index_t>(step, index_t{1} << 32U));
  return number * step + static_cast<index_t>(noise * reach >> 32U);
}

}  // namespace weft::detail
