// Sorting many short lines at once. Only the compiled library includes this.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <weft/kernels/cpu/line_order.hpp>

namespace weft::detail {

inline constexpr index_t longest_short_line = 128;
inline constexpr index_t short_lines_at_once = 8;

/// Whether a network across the lines is quicker than a sort of each.
inline bool are_short_lines(const Ordering& ordering) {
  const bool fills_lanes = ordering.line_count() >= short_lines_at_once / 2;
  return ordering.lines.length <= (fills_lanes ? longest_short_line : 32);
}

/// A sorting network whose lanes run across lines. It sorts keys above their positions, which makes
/// it stable. They are the significands of doubles from 2 to 4, since every instruction set has a
/// minimum and a maximum for those.
template <keyed T>
class ShortLines {
  using Key = typename OrderKeys<T>::Key;
  using Packed = std::uint64_t;
  static constexpr index_t lanes = short_lines_at_once;
  static constexpr int position_bits = std::bit_width(Packed{longest_short_line - 1});
  static constexpr int key_bits = 52 - position_bits;
  static constexpr Packed two = Packed{1} << 62U;

 public:
  explicit ShortLines(const Ordering& ordering)
      : ordering_(ordering), keys_(ordering.type, ordering.is_descending) {}

  void run(Piece lines) {
    const ScanExtents extents = ordering_.lines;
    index_t plane = lines.first / extents.inner;
    index_t column = lines.first % extents.inner;
    for (index_t first = lines.first; first < lines.last; first += lanes) {
      const index_t width = std::min(lanes, lines.last - first);
      index_t starts[lanes];
      for (index_t lane = 0; lane != lanes; ++lane) {
        read(lane, plane * extents.length * extents.inner + column);
        starts[lane] = plane * ordering_.count * extents.inner + column;
        // Spare lanes take the last line again.
        if (first + lane + 1 >= lines.last || ++column != extents.inner) continue;
        column = 0;
        ++plane;
      }
      pack();
      exchange();
      for (index_t lane = 0; lane != width; ++lane) {
        if constexpr (sizeof(Key) == 8) settle(lane);
        write(lane, first + lane, starts[lane]);
      }
    }
  }

 private:
  void read(index_t lane, index_t start) {
    const Key* const from = static_cast<const Key*>(ordering_.from) + start;
    const ScanExtents extents = ordering_.lines;
    for (index_t i = 0; i != extents.length; ++i)
      bits_[i][lane] = bits_at(from + i * extents.inner);
  }

  void pack() {
    const index_t length = ordering_.lines.length;
    const OrderKeys<T> keys = keys_;
    for (index_t i = 0; i != length; ++i) {
#pragma omp simd
      for (index_t lane = 0; lane < lanes; ++lane) {
        const Packed key = keys.tied(keys.of(bits_[i][lane]));
        words_[i][lane] = sizeof(Key) == 8 ? key : packed(key, i);
      }
    }
    for (index_t lane = 0; sizeof(Key) == 8 && lane != lanes; ++lane) pack_wide_keys(lane);
  }

  static Packed packed(Packed key, index_t position) {
    return two | key << position_bits | static_cast<Packed>(position);
  }

  /// Keeps the highest bits of each key's distance from the least.
  void pack_wide_keys(index_t lane) {
    const index_t length = ordering_.lines.length;
    Packed least = words_[0][lane];
    Packed most = least;
    for (index_t i = 1; i != length; ++i) {
      least = std::min(least, words_[i][lane]);
      most = std::max(most, words_[i][lane]);
    }
    const int dropped = static_cast<int>(std::bit_width((most - least) >> key_bits));
    for (index_t i = 0; i != length; ++i)
      words_[i][lane] = packed((words_[i][lane] - least) >> dropped, i);
  }

  /// Batcher's merge exchange, which takes any length.
  void exchange() {
    const index_t length = ordering_.lines.length;
    const auto top = static_cast<index_t>(std::bit_ceil(static_cast<Packed>(length)) / 2);
    for (index_t bit = top; bit != 0; bit /= 2) {
      exchange(0, bit, bit);
      for (index_t reach = top; reach != bit; reach /= 2) exchange(bit, bit, reach - bit);
    }
  }

  /// Orders each row whose number has `set` for its `bit` with the one that is `distance` on.
  void exchange(index_t set, index_t bit, index_t distance) {
    using Row = Pack<double, lanes>;
    const index_t end = ordering_.lines.length - distance;
    for (index_t i = set; i < end; i = (((i | bit) + 1) & ~bit) | set) {
      const Row a = Row::load(words_[i]);
      const Row b = Row::load(words_[i + distance]);
      smaller(a, b).store(words_[i]);
      larger(a, b).store(words_[i + distance]);
    }
  }

  static index_t position_of(Packed word) {
    return static_cast<index_t>(word % (Packed{1} << position_bits));
  }

  [[nodiscard]] Key key_of(Packed word, index_t lane) const {
    return keys_.tied(keys_.of(bits_[position_of(word)][lane]));
  }

  /// Orders the keys that differ only in the bits that were dropped.
  void settle(index_t lane) {
    const index_t length = ordering_.lines.length;
    for (index_t i = 1; i != length; ++i) {
      const Packed word = words_[i][lane];
      if ((word ^ words_[i - 1][lane]) >> position_bits != 0) continue;
      index_t place = i;
      for (; place != 0 && key_of(word, lane) < key_of(words_[place - 1][lane], lane); --place)
        words_[place][lane] = words_[place - 1][lane];
      words_[place][lane] = word;
    }
  }

  void write(index_t lane, index_t line, index_t start) const {
    const index_t inner = ordering_.lines.inner;
    const index_t count = ordering_.count;
    if (ordering_.is_quantile()) {
      const auto key = [&](index_t rank) { return key_of(words_[rank][lane], lane); };
      ordering_.put_quantile(line, keys_, key(ordering_.place.rank),
                             key(ordering_.place.next_rank()), key(ordering_.lines.length - 1));
    }
    if (Key* const values = static_cast<Key*>(ordering_.values)) {
      for (index_t i = 0; i != count; ++i)
        put_bits(values + start + i * inner, bits_[position_of(words_[i][lane])][lane]);
    }
    if (index_t* const positions = ordering_.positions) {
      for (index_t i = 0; i != count; ++i)
        positions[start + i * inner] = position_of(words_[i][lane]);
    }
  }

  const Ordering& ordering_;
  OrderKeys<T> keys_;
  alignas(cache_line) Packed words_[longest_short_line][lanes];
  Key bits_[longest_short_line][lanes];
};

}  // namespace weft::detail
