// Fetches the next block from memory while this one is being computed from the cache.
#pragma once

#include <array>
#include <cstddef>

#include <weft/kernels/config.hpp>

namespace weft::detail {

/// A few ranges of memory that are fetched a little at a time.
class Lookahead {
 public:
  static constexpr std::size_t most_ranges = 4;

  void clear() { count_ = 0; }
  void add(const std::byte* start, index_t bytes) { ranges_[count_++] = {start, bytes}; }

  /// Asks for the next `lines` cache lines.
  void fetch(index_t lines) {
    while (lines > 0 && count_ != 0) {
      Range& range = ranges_[count_ - 1];
      for (; lines > 0 && range.rest > 0;
           --lines, range.rest -= cache_line, range.next += cache_line) {
        __builtin_prefetch(range.next, 0, 2);
      }
      if (range.rest <= 0) --count_;
    }
  }

 private:
  struct Range {
    const std::byte* next;
    index_t rest;
  };

  std::array<Range, most_ranges> ranges_{};
  std::size_t count_ = 0;
};

}  // namespace weft::detail
