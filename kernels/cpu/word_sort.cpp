#include <algorithm>
#include <array>

#ifdef WEFT_USE_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#else
#include <boost/sort/pdqsort/pdqsort.hpp>
#endif

#include <weft/kernels/cpu/word_sort.hpp>

namespace weft::detail {
namespace word_sort {
namespace {

#ifdef WEFT_USE_HIGHWAY
constexpr bool has_vector_sort = true;
#else
constexpr bool has_vector_sort = false;
#endif

template <std::unsigned_integral Bits>
void sort_by_insertion(Bits* words, index_t count) {
  for (index_t i = 1; i < count; ++i) {
    const Bits word = words[i];
    index_t place = i;
    for (; place != 0 && word < words[place - 1]; --place) words[place] = words[place - 1];
    words[place] = word;
  }
}

void sort_by_counting(std::uint8_t* words, index_t count) {
  std::array<index_t, 256> counts{};
  for (index_t i = 0; i != count; ++i) ++counts[words[i]];
  for (std::size_t word = 0; word != counts.size(); ++word)
    words = std::fill_n(words, counts[word], static_cast<std::uint8_t>(word));
}

template <std::unsigned_integral Bits>
void sort_alone(Bits* words, index_t count) {
  if (count <= 8) {
    sort_by_insertion(words, count);
  } else if constexpr (sizeof(Bits) == 1) {
    sort_by_counting(words, count);
  } else {
#ifdef WEFT_USE_HIGHWAY
    hwy::Sorter()(words, static_cast<std::size_t>(count), hwy::SortAscending());
#else
    boost::sort::pdqsort_branchless(words, words + count);
#endif
  }
}

/// Sorts on several threads: all of them split the words by value, and then each sorts one part.
template <std::unsigned_integral Bits>
class SharedSort {
 public:
  explicit SharedSort(int threads) : threads_(threads) {}

  void run(Bits* words, index_t count) {
    split({words, words + count}, threads_);
    each_share(part_count_, part_count_, [&](int part, Piece /*share*/) {
      sort_alone(parts_[part].first, parts_[part].size());
    });
  }

 private:
  static constexpr index_t samples = 2048;

  struct Run {
    Bits* first;
    Bits* last;
    [[nodiscard]] index_t size() const { return last - first; }
  };

  void split(Run run, int parts) {
    if (parts == 1 || run.size() < 4 * samples) {
      parts_[part_count_++] = run;
      return;
    }
    Bits sample[samples];
    for (index_t i = 0; i != samples; ++i)
      sample[i] = run.first[sample_position(i, run.size() / samples)];
    sort_alone(sample, samples);
    Bits* const border = partition(run, sample[samples * (parts / 2) / parts]);
    split({run.first, border}, parts / 2);
    split({border, run.last}, parts - parts / 2);
  }

  /// Each thread partitions a share. What is then on the wrong side of the border is exchanged.
  Bits* partition(Run run, Bits pivot) const {
    Run low[most_line_threads];
    Run high[most_line_threads];
    each_share(threads_, run.size(), [&](int share, Piece piece) {
      Bits* const middle = partition_words(run.first + piece.first, run.first + piece.last,
                                           [pivot](Bits word) { return word < pivot; });
      low[share] = {run.first + piece.first, middle};
      high[share] = {middle, run.first + piece.last};
    });
    Bits* border = run.first;
    for (int i = 0; i != threads_; ++i) border += low[i].size();
    for (int i = 0; i != threads_; ++i) {
      low[i].first = std::max(low[i].first, border);
      high[i].last = std::min(high[i].last, border);
    }
    each_share(threads_, threads_, [&](int share, Piece /*one*/) { exchange(low, high, share); });
    return border;
  }

  /// Exchanges one share of each stretch in which a run of `low` meets one of `high`.
  void exchange(const Run* low, const Run* high, int share) const {
    Run left{};
    Run right{};
    for (int next_low = 0, next_high = 0;;) {
      while (left.size() <= 0 && next_high != threads_) left = high[next_high++];
      while (right.size() <= 0 && next_low != threads_) right = low[next_low++];
      const index_t count = std::min(left.size(), right.size());
      if (count <= 0) return;
      const Piece own = nth_piece(count, threads_, share);
      std::swap_ranges(left.first + own.first, left.first + own.last, right.first + own.first);
      left.first += count;
      right.first += count;
    }
  }

  int threads_;
  int part_count_ = 0;
  Run parts_[most_line_threads]{};
};

}  // namespace
}  // namespace word_sort

template <std::unsigned_integral Bits>
void sort_words(Bits* words, index_t count, int threads) {
  threads = static_cast<int>(std::min<index_t>({threads, most_line_threads, count >> 14U}));
  if (threads <= 1 || sizeof(Bits) == 1) {
    word_sort::sort_alone(words, count);
  } else {
    word_sort::SharedSort<Bits>(threads).run(words, count);
  }
}

template <std::unsigned_integral Bits>
void select_words(Bits* words, index_t count, index_t first, index_t last) {
  // A vector sort is quicker than a scalar selection.
  if (word_sort::has_vector_sort || sizeof(Bits) == 1) {
    word_sort::sort_alone(words, count);
  } else {
    std::nth_element(words, words + first, words + count);
    std::iter_swap(words + last, std::min_element(words + last, words + count));
  }
}

const char* word_sort_name() { return word_sort::has_vector_sort ? "vqsort" : "pdqsort"; }

template void sort_words(std::uint8_t*, index_t, int);
template void sort_words(std::uint16_t*, index_t, int);
template void sort_words(std::uint32_t*, index_t, int);
template void sort_words(std::uint64_t*, index_t, int);
template void select_words(std::uint8_t*, index_t, index_t, index_t);
template void select_words(std::uint16_t*, index_t, index_t, index_t);
template void select_words(std::uint32_t*, index_t, index_t, index_t);
template void select_words(std::uint64_t*, index_t, index_t, index_t);

}  // namespace weft::detail
