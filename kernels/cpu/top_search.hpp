// The first few of a contiguous line in descending order. Only the compiled library includes this.
#pragma once

#include <algorithm>

#include <weft/kernels/cpu/line_order.hpp>
#include <weft/kernels/cpu/ordering.hpp>

namespace weft::detail {

/// Whether a filter is quicker than a sort, for the first `wanted` of `length` elements.
inline bool is_worth_filtering(index_t wanted, index_t length) {
  return length >= 3 * wanted + 2 * TopFilter::step;
}

/// The most candidates that a search holds.
inline index_t top_capacity(index_t wanted) { return 2 * wanted + 3 * TopFilter::step; }

/// One pass finds the best of each of some interleaved groups. `wanted` elements are at least as
/// good as the worst of the `wanted` best of those, and whether the line is shuffled or sorted, few
/// more are. A second pass collects them, and tightens that bound whenever it runs out of room.
template <keyed T>
class TopSearch {
  using Key = typename OrderKeys<T>::Key;
  static constexpr index_t step = TopFilter::step;

 public:
  /// `room` is for three times `capacity` numbers.
  TopSearch(const Ordering& ordering, const TopFilter& filter, const Key* line, index_t* room,
            index_t capacity)
      : ordering_(ordering),
        filter_(filter),
        keys_(ordering.type, ordering.is_descending),
        line_(line),
        held_(room),
        order_(room + capacity),
        bits_(reinterpret_cast<Key*>(room + 2 * capacity)) {}

  /// Leaves the positions of the best in `piece` at the start of the room, in order.
  void run(Piece piece) const {
    const index_t wanted = ordering_.count;
    const index_t end = piece.last - (piece.last - piece.first) % step;
    Key bound = first_bound({piece.first, end});
    index_t* last = held_;
    for (index_t next = piece.first;;) {
      last = filter_.collect(ordering_, line_, next, end, bound, last, held_ + 2 * wanted + step);
      if (next == end) break;
      keep_best(last - held_);
      last = held_ + wanted;
      bound = keys_.tied(key_at(last[-1]));
      if (bound == 0) return;
      --bound;
    }
    for (index_t i = end; i != piece.last; ++i) {
      if (key_at(i) <= bound) *last++ = i;
    }
    keep_best(last - held_);
  }

  /// The same among the `count` positions at the start of the room, of which those that tie are in
  /// order.
  void keep_best(index_t count) const {
    for (index_t i = 0; i != count; ++i) put_bits(bits_ + i, bits_at(line_ + held_[i]));
    PositionSort<T>(keys_, bits_, count, 1).run(order_);
    for (index_t i = 0; i != ordering_.count; ++i) order_[i] = held_[order_[i]];
    std::copy_n(order_, ordering_.count, held_);
  }

 private:
  [[nodiscard]] Key key_at(index_t position) const { return keys_.of(bits_at(line_ + position)); }

  [[nodiscard]] Key first_bound(Piece piece) const {
    const index_t wanted = ordering_.count;
    const index_t groups = round_up(2 * wanted, step);
    filter_.find_least(ordering_, line_ + piece.first, piece.last - piece.first, groups, bits_);
    select_words(bits_, groups, wanted - 1, wanted - 1);
    const Key bound = keys_.tied(bits_[wanted - 1]);
    // -0 comes just after +0.
    return keys_.is_zero(bound) ? static_cast<Key>(bound + 1) : bound;
  }

  const Ordering& ordering_;
  const TopFilter& filter_;
  OrderKeys<T> keys_;
  const Key* line_;
  index_t* held_;
  index_t* order_;
  Key* bits_;
};

}  // namespace weft::detail
