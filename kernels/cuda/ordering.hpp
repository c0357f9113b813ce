// The body of the kernel that makes the keys of an ordering, and of the one that writes its
// results.
#pragma once

#include <cstdint>
#include <type_traits>

#include <weft/kernels/cuda/pair_sort.hpp>
#include <weft/kernels/ir/ordering.hpp>

namespace weft::detail::cuda {

/// The keys that elements of `T` are sorted by.
template <keyed T>
using wide_key_t = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// A thread takes one element of the operand, or of the results, in row-major order.
struct OrderingArguments {
  Ordering ordering;
  KeyPairs pairs;
  Divider length;  ///< Of the lines in that array.
  Divider inner;
  index_t tasks = 0;

  struct Place {
    index_t plane;
    index_t position;
    index_t column;
  };

  [[nodiscard]] WEFT_INLINE Place place_of(index_t task) const {
    const index_t row = inner.quotient(task);
    const index_t plane = length.quotient(row);
    return {plane, row - plane * length.divisor(), task - row * inner.divisor()};
  }

  /// Where that is among the pairs.
  [[nodiscard]] WEFT_INLINE index_t pair_at(const Place& place) const {
    return (place.plane * inner.divisor() + place.column) * ordering.lines.length + place.position;
  }
};

template <keyed T>
struct OrderKeysBody {
  using Arguments = OrderingArguments;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const Arguments& arguments, const Thread& thread) {
    const index_t task = thread.block() * thread.threads() + thread.id();
    if (task >= arguments.tasks) return;
    const OrderKeys<T> keys(arguments.ordering.type, arguments.ordering.is_descending);
    const auto bits = static_cast<const unsigned_t<sizeof(T)>*>(arguments.ordering.from)[task];
    const auto place = arguments.place_of(task);
    const index_t pair = arguments.pair_at(place);
    static_cast<wide_key_t<T>*>(arguments.pairs.keys)[pair] = keys.tied(keys.of(bits));
    arguments.pairs.positions[pair] = static_cast<LinePosition>(place.position);
  }
};

template <keyed T>
struct OrderResultsBody {
  using Arguments = OrderingArguments;
  using Key = typename OrderKeys<T>::Key;
  static constexpr int most_threads = block_size;
  static constexpr int blocks_at_once = 1;

  template <gpu_thread Thread>
  static WEFT_INLINE void run(const Arguments& arguments, const Thread& thread) {
    const index_t task = thread.block() * thread.threads() + thread.id();
    if (task >= arguments.tasks) return;
    if (arguments.ordering.is_quantile()) {
      write_quantile(arguments, task);
    } else {
      write_element(arguments, task);
    }
  }

 private:
  static WEFT_INLINE Key key_at(const Arguments& arguments, index_t pair) {
    return static_cast<Key>(static_cast<const wide_key_t<T>*>(arguments.pairs.keys)[pair]);
  }

  static WEFT_INLINE void write_quantile(const Arguments& arguments, index_t line) {
    const Ordering& ordering = arguments.ordering;
    const index_t length = ordering.lines.length;
    if (length == 0) {
      ordering.put_no_quantile(line);
      return;
    }
    ordering.put_quantile(line, OrderKeys<T>(ordering.type, false),
                          key_at(arguments, line * length + ordering.place.rank),
                          key_at(arguments, line * length + ordering.place.next_rank()),
                          key_at(arguments, line * length + length - 1));
  }

  static WEFT_INLINE void write_element(const Arguments& arguments, index_t task) {
    const Ordering& ordering = arguments.ordering;
    const auto place = arguments.place_of(task);
    const index_t pair = arguments.pair_at(place);
    if (ordering.positions != nullptr) ordering.positions[task] = arguments.pairs.positions[pair];
    if (ordering.values == nullptr) return;
    const OrderKeys<T> keys(ordering.type, ordering.is_descending);
    const Key key = key_at(arguments, pair);
    Key bits = keys.bits_for(key);
    // Only these keys stand for several patterns of bits.
    if (keys.is_zero(key) || keys.is_nan(key)) {
      const index_t row = place.plane * ordering.lines.length + arguments.pairs.positions[pair];
      bits = static_cast<const Key*>(ordering.from)[row * ordering.lines.inner + place.column];
    }
    static_cast<Key*>(ordering.values)[task] = bits;
  }
};

}  // namespace weft::detail::cuda
