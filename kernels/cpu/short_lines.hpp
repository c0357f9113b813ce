// Sorting many short lines at once. Only the compiled library includes this.
#pragma once

#include <algorithm>
#include <cstdint>

#include <weft/kernels/cpu/line_order.hpp>

namespace weft::detail {

/// The longest line that is short, for elements of this many bytes.
constexpr index_t longest_short_line(index_t bytes) { return bytes == 8 ? 24 : 48; }

/// The rank of an element is the count of those that come before it. That takes a comparison for
/// each pair, but no branch, and the lanes run across lines.
template <keyed T>
class ShortLines {
  using Key = typename OrderKeys<T>::Key;
  using Lane = signed_t<sizeof(T)>;
  static constexpr index_t longest = longest_short_line(sizeof(T));
  static constexpr index_t lanes = sizeof(T) == 8 ? 4 : 16;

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
      for (index_t lane = 0; lane != width; ++lane) {
        read(lane, plane * extents.length * extents.inner + column);
        starts[lane] = plane * ordering_.count * extents.inner + column;
        if (++column != extents.inner) continue;
        column = 0;
        ++plane;
      }
      // Spare lanes need values too.
      for (index_t i = 0; width != lanes && i != extents.length; ++i)
        std::fill(bits_[i] + width, bits_[i] + lanes, Key{0});
      rank();
      for (index_t lane = 0; lane != width; ++lane) write(lane, first + lane, starts[lane]);
    }
  }

 private:
  void read(index_t lane, index_t start) {
    const Key* const from = static_cast<const Key*>(ordering_.from) + start;
    const ScanExtents extents = ordering_.lines;
    for (index_t i = 0; i != extents.length; ++i)
      bits_[i][lane] = bits_at(from + i * extents.inner);
  }

  void rank() {
    const index_t length = ordering_.lines.length;
    const OrderKeys<T> keys = keys_;
    Lane key[longest][lanes];
    for (index_t i = 0; i != length; ++i) {
#pragma omp simd
      for (index_t lane = 0; lane < lanes; ++lane)
        key[i][lane] = static_cast<Lane>(keys.tied(keys.of(bits_[i][lane])) ^ OrderKeys<T>::sign);
    }
    for (index_t i = 0; i != length; ++i) {
      Lane rank[lanes];
      std::fill_n(rank, lanes, static_cast<Lane>(i));
      for (index_t j = 0; j != i; ++j) {
#pragma omp simd
        for (index_t lane = 0; lane < lanes; ++lane)
          rank[lane] = static_cast<Lane>(rank[lane] - (key[j][lane] > key[i][lane] ? 1 : 0));
      }
      for (index_t j = i + 1; j != length; ++j) {
#pragma omp simd
        for (index_t lane = 0; lane < lanes; ++lane)
          rank[lane] = static_cast<Lane>(rank[lane] + (key[i][lane] > key[j][lane] ? 1 : 0));
      }
      for (index_t lane = 0; lane != lanes; ++lane)
        order_[lane][rank[lane]] = static_cast<std::uint16_t>(i);
    }
  }

  void write(index_t lane, index_t line, index_t start) const {
    const std::uint16_t* const order = order_[lane];
    const index_t inner = ordering_.lines.inner;
    const index_t count = ordering_.count;
    if (ordering_.is_quantile()) {
      const auto key = [&](index_t rank) { return keys_.of(bits_[order[rank]][lane]); };
      ordering_.put_quantile(line, keys_, key(ordering_.place.rank),
                             key(ordering_.place.next_rank()), key(ordering_.lines.length - 1));
    }
    if (Key* const values = static_cast<Key*>(ordering_.values)) {
      for (index_t i = 0; i != count; ++i)
        put_bits(values + start + i * inner, bits_[order[i]][lane]);
    }
    if (index_t* const positions = ordering_.positions) {
      for (index_t i = 0; i != count; ++i) positions[start + i * inner] = order[i];
    }
  }

  const Ordering& ordering_;
  OrderKeys<T> keys_;
  Key bits_[longest][lanes];
  std::uint16_t order_[lanes][longest];
};

}  // namespace weft::detail
