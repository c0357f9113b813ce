// `RankLargest` for a team: select by bisection, and then sort the few that are left.
#pragma once

#include <cstdint>

#include <weft/kernels/cuda/divider.hpp>
#include <weft/kernels/cuda/team.hpp>
#include <weft/kernels/line.hpp>
#include <weft/kernels/ops/reducers.hpp>

namespace weft::detail::cuda {

/// Finds the positions of the `n` largest keys, given room for two words for each of `capacity`
/// candidates. That takes about `keys.size log(keys.size) + n log(n)^2` steps over all the threads.
template <gpu_thread Thread>
class TeamRanking {
 public:
  WEFT_INLINE TeamRanking(const Team<Thread>& team, StridedLine<double> keys, index_t capacity,
                          index_t* results)
      : team_(team), keys_(keys), capacity_(capacity), results_(results) {}

  WEFT_INLINE void run(index_t n) const { sort(collect(threshold(n))); }

 private:
  /// A key and its position as one number, which is larger for the one that ranks first.
  using Rank = DoubleWord;

  [[nodiscard]] WEFT_INLINE Rank rank_at(index_t position) const {
    const Pack<double, 1> key(keys_[position]);
    // Adding 0 makes the two zeros one.
    const auto number = larger(key, decltype(key)(bound_of<double, true>)) + decltype(key)(0);
    const Word bits = bits_as<Word>(number).part[0];
    const Word ordered = bits >> 63U != 0 ? ~bits : bits | Word{1} << 63U;
    return Rank{ordered} << 64U | ~static_cast<Word>(position);
  }

  [[nodiscard]] WEFT_INLINE Scanned<index_t> count_from(Rank least) const {
    index_t count = 0;
    for (index_t i = team_.id(); i < keys_.size; i += team_.size()) {
      count += rank_at(i) >= least ? 1 : 0;
    }
    return team_.scan(count);
  }

  /// A rank that at least `n` keys reach, and no more than there is room for.
  [[nodiscard]] WEFT_INLINE Rank threshold(index_t n) const {
    Rank least = 0;
    index_t held = keys_.size;
    for (Rank bit = Rank{1} << 127U; held > capacity_; bit >>= 1U) {
      const index_t count = count_from(least | bit).total;
      if (count < n) continue;
      least |= bit;
      held = count;
    }
    return least;
  }

  /// Makes candidates of the keys that reach `least`, and returns how many they are.
  [[nodiscard]] WEFT_INLINE index_t collect(Rank least) const {
    const Scanned<index_t> found = count_from(least);
    index_t next = found.before;
    for (index_t i = team_.id(); i < keys_.size; i += team_.size()) {
      if (const Rank rank = rank_at(i); rank >= least) put(next++, rank);
    }
    return found.total;
  }

  /// A bitonic network whose comparisons all point one way, so that any count can be sorted.
  WEFT_INLINE void sort(index_t count) const {
    for (index_t sorted = 1; sorted < count; sorted *= 2) {
      order_pairs(count, 2 * sorted - 1);
      for (index_t distance = sorted / 2; distance != 0; distance /= 2)
        order_pairs(count, distance);
    }
  }

  /// Orders each two candidates whose places differ in the bits of `difference`.
  WEFT_INLINE void order_pairs(index_t count, index_t difference) const {
    team_.barrier();
    for (index_t i = team_.id(); i < count; i += team_.size()) {
      const index_t other = i ^ difference;
      if (other < i || other >= count) continue;
      const Rank first = get(i);
      const Rank second = get(other);
      if (first > second) continue;
      put(i, second);
      put(other, first);
    }
  }

  // The positions come first in the results, where they are wanted in the end.
  WEFT_INLINE void put(index_t place, Rank rank) const {
    results_[place] = static_cast<index_t>(~static_cast<Word>(rank));
    results_[capacity_ + place] = static_cast<index_t>(rank >> 64U);
  }

  [[nodiscard]] WEFT_INLINE Rank get(index_t place) const {
    return Rank{static_cast<Word>(results_[capacity_ + place])} << 64U |
           ~static_cast<Word>(results_[place]);
  }

  const Team<Thread>& team_;
  StridedLine<double> keys_;
  index_t capacity_;
  index_t* results_;
};

}  // namespace weft::detail::cuda
