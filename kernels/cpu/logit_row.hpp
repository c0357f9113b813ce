// One row of logits on the CPU, and the search for its thresholds.
//
// One pass finds the *peaks*: the largest logit in each lane of each block. They bound the k-th
// largest, and tell later passes which blocks to skip. The logits above a bound are the
// *candidates*, which are moved together, and among which a quickselect goes by count or by mass.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <weft/kernels/ops/inversion.hpp>
#include <weft/kernels/ops/truncation.hpp>
#include <weft/kernels/simd/compress.hpp>

namespace weft::detail::inline WEFT_PACK_NAMESPACE {

template <std::floating_point T>
class LogitRow {
 public:
  static constexpr int lanes = register_bytes / int{sizeof(T)};
  using V = Pack<T, lanes>;
  static constexpr index_t block = long_inversion_block;

  /// The elements of scratch that a row needs.
  static index_t room(index_t length) {
    return block + 2 * (round_up(length, lanes) + lanes) + (ceil_div(length, block) + 1) * lanes;
  }

  LogitRow(const T* logits, index_t length, T* scratch)
      : logits_(logits),
        length_(length),
        blocks_(ceil_div(length, block)),
        tail_(scratch),
        peaks_(tail_ + block),
        candidates_(peaks_ + (blocks_ + 1) * lanes),
        remaining_(candidates_ + round_up(length, lanes) + lanes) {
    const index_t rest = length % block;
    if (rest != 0) V(-infinity).store(tail_ + (rest - 1) / lanes * lanes);
    std::copy_n(logits + length - rest, rest, tail_);
    find_peaks();
  }

  [[nodiscard]] T largest() const { return largest_; }
  [[nodiscard]] index_t blocks() const { return blocks_; }

  T least_of_top_k(index_t k, T least) {
    if (count_ < 0) {
      const bool has_peaks_to_spare = k <= blocks_ * lanes / 2;
      gather(has_peaks_to_spare ? select(Count{}, k, peaks_, blocks_ * lanes, least) : least);
    }
    return select(Count{}, k, candidates_, count_, least);
  }

  T least_of_top_p(double p, T least) {
    const Masses<T> masses = Masses<T>::of(largest_, length_);
    if (count_ < 0 && least > -infinity) gather(least);
    const index_t total =
        count_ < 0 ? whole_mass(masses) : measure(masses, candidates_, count_, least);
    const index_t wanted = Masses<T>::share(total, p);
    if (count_ < 0) gather(bound_for_sparing(total - wanted, masses));
    return select(masses, wanted, candidates_, count_, least);
  }

  /// Whether a block has a logit that is at least `bound`.
  [[nodiscard]] WEFT_HOST_INLINE bool reaches(index_t number, V bound) const {
    return any_lane(bound <= V::load(peaks_ + number * lanes));
  }

  /// Calls `visit(offset, logits)` for each pack of a block. The row is filled up with -inf.
  template <std::invocable<index_t, V> Visit>
  WEFT_HOST_INLINE void each_pack(index_t number, const Visit& visit) const {
    const index_t first = number * block;
    if (first + block <= length_) [[likely]] {
      const T* const from = logits_ + first;
      for (index_t i = 0; i != block; i += lanes) visit(i, V::load(from + i));
    } else {
      for (index_t i = 0; i < length_ - first; i += lanes) visit(i, V::load(tail_ + i));
    }
  }

 private:
  static constexpr T infinity = math::infinity<T>;

  /// What top-k measures logits by, as top-p does by their `Masses`.
  struct Count {
    static WEFT_HOST_INLINE auto from(V x, V bound) { return -(bound <= x).bits; }
  };

  template <integer_lanes W>
  static WEFT_HOST_INLINE index_t sum_of(W x) {
    index_t sum = 0;
    for (const auto lane : spill(x).lane) sum += lane;
    return sum;
  }

  void find_peaks() {
    V top(-infinity);
    V probe(0);
    for (index_t number = 0; number != blocks_; ++number) {
      V peak(-infinity);
      V sum(0);
      each_pack(number, [&](index_t /*offset*/, V x) WEFT_INLINED {
        peak = larger(x, peak);
        sum = sum + x;
      });
      peak.store(peaks_ + number * lanes);
      top = larger(peak, top);
      probe = probe + sum;
    }
    largest_ = std::ranges::max(spill(top).lane);
    // A sum is the cheapest test for NaN, but infinities of both signs give one too.
    if (any_lane(is_nan(probe)) && has_nan()) largest_ = math::not_a_number<T>;
  }

  [[nodiscard]] bool has_nan() const {
    bool is_found = false;
    for (index_t number = 0; number != blocks_; ++number) {
      each_pack(number, [&](index_t /*offset*/, V x) { is_found |= any_lane(is_nan(x)); });
    }
    return is_found;
  }

  [[nodiscard]] index_t whole_mass(const Masses<T> masses) const {
    const V bound(std::max(largest_ - 60, -math::largest_finite<T>));
    Pack<index_t, lanes> sum(0);
    for (index_t number = 0; number != blocks_; ++number) {
      if (!reaches(number, bound)) continue;
      each_pack(number,
                [&](index_t /*offset*/, V x) WEFT_INLINED { sum = sum + masses.from(x, bound); });
    }
    return sum_of(sum);
  }

  /// A logit below which all together have no more than the mass `spare`.
  [[nodiscard]] T bound_for_sparing(index_t spare, const Masses<T>& masses) const {
    const index_t for_each = spare / length_ - 1;
    const double ratio = 0.99 * static_cast<double>(for_each) / masses.units;
    return ratio > 0 ? least_with_ratio(largest_, ratio) : -infinity;
  }

  /// Ends a list with NaN, which no comparison takes, and gives its length.
  static WEFT_HOST_INLINE index_t closed(const T* first, T* last) {
    V(math::not_a_number<T>).store(last);
    return last - first;
  }

  /// Makes the logits from `least` up the candidates, but never -inf.
  void gather(T least) {
    const V bound(std::max(least, -math::largest_finite<T>));
    T* last = candidates_;
    for (index_t number = 0; number != blocks_; ++number) {
      if (!reaches(number, bound)) continue;
      each_pack(number, [&](index_t /*offset*/, V x) WEFT_INLINED {
        last = store_compressed<Chosen::from>(last, x, bound);
      });
    }
    count_ = closed(candidates_, last);
  }

  /// The count or the mass of those of a list that are at least `least`.
  template <class Measure>
  static WEFT_HOST_INLINE index_t measure(const Measure how, const T* list, index_t count,
                                          T least) {
    decltype(how.from(V(), V())) sum(0);
    for (index_t i = 0; i < count; i += lanes) sum = sum + how.from(V::load(list + i), V(least));
    return sum_of(sum);
  }

  /// Copies those of a list that are above `bound`, or below it, to `remaining_`.
  template <Chosen How>
  WEFT_HOST_INLINE index_t narrow(const T* list, index_t count, T bound) const {
    T* last = remaining_;
    for (index_t i = 0; i < count; i += lanes)
      last = store_compressed<How>(last, V::load(list + i), V(bound));
    return closed(remaining_, last);
  }

  /// The median of three of a list, from scattered places, so that no usual order is a bad one.
  static WEFT_HOST_INLINE T pivot_of(const T* list, index_t count) {
    const auto at = [&](std::uint64_t scatter) {
      const std::uint64_t fraction = static_cast<std::uint64_t>(count) * scatter;
      return list[static_cast<index_t>(WideUnsigned{fraction} * static_cast<std::uint64_t>(count) >>
                                       64U)];
    };
    const T a = at(0x9e3779b97f4a7c15U);
    const T b = at(0xbf58476d1ce4e5b9U);
    return std::clamp(at(0x94d049bb133111ebU), std::min(a, b), std::max(a, b));
  }

  /// The largest of a list from which up the measure is `wanted` or more; but at least `least`.
  template <class Measure>
  T select(const Measure how, index_t wanted, const T* list, index_t count, T least) const {
    for (; count != 0; list = remaining_) {
      const T pivot = pivot_of(list, count);
      const index_t above = pivot <= least ? wanted : measure(how, list, count, pivot);
      if (above < wanted) {
        wanted -= above;
        count = narrow<Chosen::below>(list, count, pivot);
      } else {
        least = std::max(least, pivot);
        count = narrow<Chosen::above>(list, count, least);
      }
    }
    return least;
  }

  const T* logits_;
  index_t length_;
  index_t blocks_;
  T* tail_;  ///< A copy of the last block, if that is not whole.
  T* peaks_;
  T* candidates_;
  T* remaining_;        ///< What a quickselect has not ruled out.
  index_t count_ = -1;  ///< Of the candidates, once they have been gathered.
  T largest_ = 0;
};

}  // namespace weft::detail::inline WEFT_PACK_NAMESPACE
