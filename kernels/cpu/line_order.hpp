// Sorting and selection in one contiguous line. Only the compiled library includes this.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include <weft/kernels/cpu/word_sort.hpp>
#include <weft/kernels/ir/ordering.hpp>

namespace weft::detail {

/// The bits of an element, whatever its type.
template <std::unsigned_integral Key>
Key bits_at(const Key* element) {
  Key bits;
  std::memcpy(&bits, element, sizeof bits);
  return bits;
}

template <std::unsigned_integral Key>
void put_bits(Key* element, Key bits) {
  std::memcpy(element, &bits, sizeof bits);
}

/// Sorts the elements of a line as keys, in the memory of the result.
template <keyed T>
class ValueSort {
  using Key = typename OrderKeys<T>::Key;

 public:
  ValueSort(OrderKeys<T> keys, int threads) : keys_(keys), threads_(threads) {}

  /// `from` may be `to`.
  void run(const Key* from, Key* to, index_t count) const {
    bool has_ties[most_line_threads];
    each_share(threads_, count,
               [&](int share, Piece piece) { has_ties[share] = encode(from, to, piece); });
    if (OrderKeys<T>::is_floating && std::ranges::count(has_ties, has_ties + threads_, true) != 0) {
      sort_around_ties(to, to + count);
    } else {
      sort_words(to, count, threads_);
    }
    each_share(threads_, count, [&](int /*share*/, Piece piece) { decode(to, piece); });
  }

 private:
  /// Returns whether there is a -0 or a NaN. Only those tie with elements that have other bits.
  bool encode(const Key* from, Key* to, Piece piece) const {
    const OrderKeys<T> keys = keys_;
    Key ties = 0;
#pragma omp simd reduction(| : ties)
    for (index_t i = piece.first; i < piece.last; ++i) {
      const Key bits = bits_at(from + i);
      put_bits(to + i, keys.of(bits));
      if constexpr (OrderKeys<T>::is_floating) {
        // The top bit of each term is the answer; SSE2 cannot compare 64-bit lanes.
        const Key magnitude = bits & ~OrderKeys<T>::sign;
        ties |= (magnitude + OrderKeys<T>::wrapped) | ((magnitude - 1) & bits);
      }
    }
    return ties >= OrderKeys<T>::sign;
  }

  void decode(Key* line, Piece piece) const {
    const OrderKeys<T> keys = keys_;
#pragma omp simd
    for (index_t i = piece.first; i < piece.last; ++i)
      put_bits(line + i, keys.bits_for(bits_at(line + i)));
  }

  /// Sets the zeros and the NaNs aside in their order, and puts them back after the sort.
  void sort_around_ties(Key* zeros, Key* end) const {
    Key* const rest = partition_words(
        zeros, end, [keys = keys_](Key key) { return keys.is_zero(key) != keys.is_nan(key); });
    Key* const nans = zeros_first(zeros, rest);
    sort_words(rest, end - rest, threads_);
    if (nans != rest) std::rotate(nans, rest, std::lower_bound(rest, end, *nans));
    if (zeros != nans) std::rotate(zeros, nans, std::lower_bound(nans, end, *zeros));
  }

  /// `std::stable_partition`, without asking for memory.
  Key* zeros_first(Key* first, Key* last) const {
    const auto is_zero = [this](Key key) { return keys_.is_zero(key); };
    first = std::find_if_not(first, last, is_zero);
    if (std::none_of(first, last, is_zero)) return first;
    Key* const middle = first + (last - first) / 2;
    return std::rotate(zeros_first(first, middle), middle, zeros_first(middle, last));
  }

  OrderKeys<T> keys_;
  int threads_;
};

/// Finds the positions that sort a line, in the memory of the result. A word has a key above its
/// position, so ties keep their order. A key that does not fit is taken in parts, from the top.
template <keyed T>
class PositionSort {
  using Key = typename OrderKeys<T>::Key;
  using Packed = std::uint64_t;

 public:
  PositionSort(OrderKeys<T> keys, const Key* line, index_t count, int threads)
      : keys_(keys),
        line_(line),
        count_(count),
        threads_(threads),
        position_bits_(static_cast<int>(std::bit_width(static_cast<Packed>(count)))) {}

  void run(index_t* positions) {
    if constexpr (sizeof(Key) == 1) {
      if (count_ >= 128) {
        place_by_counting(positions);
        return;
      }
    }
    auto* const words = reinterpret_cast<Packed*>(positions);
    const int left = bits_left(OrderKeys<T>::width + position_bits_ <= 64 ? OrderKeys<T>::width
                                                                          : narrow_range());
    each_share(threads_, count_, [&](int /*share*/, Piece piece) { pack(words, piece, left); });
    sort_packed(words, count_, left);
    each_share(threads_, count_, [words, mask = position_mask()](int /*share*/, Piece piece) {
      for (index_t i = piece.first; i != piece.last; ++i) words[i] &= mask;
    });
  }

 private:
  [[nodiscard]] Key key_at(index_t position) const {
    return keys_.tied(keys_.of(bits_at(line_ + position)));
  }

  [[nodiscard]] Packed position_mask() const { return (Packed{1} << position_bits_) - 1; }

  /// How many of a key's lowest `bits` do not fit beside a position.
  [[nodiscard]] int bits_left(int bits) const { return std::max(0, bits + position_bits_ - 64); }

  [[nodiscard]] Packed packed(index_t position, int left) const {
    return (key_at(position) - least_) >> left << position_bits_ | static_cast<Packed>(position);
  }

  void pack(Packed* words, Piece piece, int left) const {
    const PositionSort own = *this;
#pragma omp simd
    for (index_t i = piece.first; i < piece.last; ++i) words[i] = own.packed(i, left);
  }

  /// Measures keys from the least, and returns how many bits they then have.
  int narrow_range() {
    Key least = OrderKeys<T>::last;
    Key most = 0;
    for (index_t i = 0; i != count_; ++i) {
      least = std::min(least, key_at(i));
      most = std::max(most, key_at(i));
    }
    least_ = least;
    return static_cast<int>(std::bit_width(most - least_));
  }

  /// Sorts words that lack the lowest `left` bits of their keys.
  void sort_packed(Packed* words, index_t count, int left) const {
    sort_words(words, count, threads_);
    if (left == 0) return;
    const Packed mask = position_mask();
    for (index_t first = 0, last = 1; first != count; first = last++) {
      while (last != count && (words[last] ^ words[first]) <= mask) ++last;
      if (last - first == 1) continue;
      for (index_t i = first; i != last; ++i)
        words[i] = packed(static_cast<index_t>(words[i] & mask), bits_left(left));
      sort_packed(words + first, last - first, bits_left(left));
    }
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): it is written at a dependent index.
  void place_by_counting(index_t* positions) const {
    index_t next[256]{};
    for (index_t i = 0; i != count_; ++i) ++next[key_at(i)];
    std::exclusive_scan(next, next + 256, next, index_t{0});
    for (index_t i = 0; i != count_; ++i) positions[next[key_at(i)]++] = i;
  }

  OrderKeys<T> keys_;
  const Key* line_;
  index_t count_;
  int threads_;
  int position_bits_;
  Packed least_ = 0;
};

/// Finds the quantile of a line. A sample gives two keys that are very likely to enclose it, and
/// one pass keeps only those between them.
template <keyed T>
class QuantileSearch {
  using Key = typename OrderKeys<T>::Key;

 public:
  /// `room` is for as many keys as the line has.
  QuantileSearch(const Ordering& ordering, const Key* line, Key* room, int threads)
      : ordering_(ordering),
        keys_(ordering.type, false),
        line_(line),
        room_(room),
        threads_(threads) {}

  void run(index_t line_number) const {
    const QuantilePlace place = ordering_.place;
    const Bounds all{0, OrderKeys<T>::last};
    Found found = keep(ordering_.lines.length < 1024 ? all : likely_bounds());
    if (place.rank < found.below || place.next_rank() >= found.below + found.kept)
      found = keep(all);
    const index_t lower = place.rank - found.below;
    const index_t upper = place.next_rank() - found.below;
    select_words(room_, found.kept, lower, upper);
    ordering_.put_quantile(line_number, keys_, room_[lower], room_[upper], found.largest);
  }

 private:
  struct Bounds {
    Key least;
    Key most;
  };

  struct Found {
    index_t below = 0;
    index_t kept = 0;
    Key largest = 0;
  };

  [[nodiscard]] Bounds likely_bounds() const {
    const index_t length = ordering_.lines.length;
    const index_t step = index_t{1} << (std::bit_width(static_cast<std::uint64_t>(length)) / 3);
    const index_t count = length / step;
    for (index_t i = 0; i != count; ++i)
      room_[i] = keys_.of(bits_at(line_ + sample_position(i, step)));
    sort_words(room_, count);
    // At least three standard deviations of the rank within the sample.
    const auto margin = static_cast<index_t>(1.5 * std::sqrt(static_cast<double>(count))) + 2;
    const index_t rank = ordering_.place.rank / step;
    return {rank < margin ? Key{0} : room_[rank - margin],
            rank + margin >= count ? OrderKeys<T>::last : room_[rank + margin]};
  }

  /// Puts the keys within `bounds` at the start of the room.
  [[nodiscard]] Found keep(Bounds bounds) const {
    const index_t length = ordering_.lines.length;
    if (threads_ == 1) return keep(bounds, {0, length});
    Found shares[most_line_threads];
    each_share(threads_, length, [&](int i, Piece piece) { shares[i] = keep(bounds, piece); });
    Found all;
    for (int i = 0; i != threads_; ++i) {
      std::memmove(room_ + all.kept, room_ + nth_piece(length, threads_, i).first,
                   static_cast<std::size_t>(shares[i].kept) * sizeof(Key));
      all = {all.below + shares[i].below, all.kept + shares[i].kept,
             std::max(all.largest, shares[i].largest)};
    }
    return all;
  }

  [[nodiscard]] Found keep(Bounds bounds, Piece piece) const {
    const OrderKeys<T> keys = keys_;
    const Key* const line = line_;
    Key* const kept = room_ + piece.first;
    const auto span = static_cast<Key>(bounds.most - bounds.least);
    Found found;
    for (index_t i = piece.first; i != piece.last; ++i) {
      const Key key = keys.of(bits_at(line + i));
      kept[found.kept] = key;
      found.kept += static_cast<Key>(key - bounds.least) <= span ? 1 : 0;
      found.below += key < bounds.least ? 1 : 0;
      found.largest = std::max(found.largest, key);
    }
    return found;
  }

  const Ordering& ordering_;
  OrderKeys<T> keys_;
  const Key* line_;
  Key* room_;
  int threads_;
};

}  // namespace weft::detail
