// This executable replaces `operator new`, to see and to limit what weft allocates.
#pragma once

#include <cstddef>
#include <limits>

namespace weft::test {

/// Watches the heap, for all threads, while it lives.
class HeapWatch {
 public:
  /// A request for more than `limit` bytes fails.
  explicit HeapWatch(std::size_t limit = std::numeric_limits<std::size_t>::max());
  HeapWatch(const HeapWatch&) = delete;
  HeapWatch& operator=(const HeapWatch&) = delete;
  ~HeapWatch();

  /// All that has been asked for, whether or not it has been freed.
  [[nodiscard]] std::size_t bytes() const;
  /// How many more blocks there are than at the start.
  [[nodiscard]] std::ptrdiff_t live_blocks() const;

 private:
  std::size_t bytes_before_;
  std::ptrdiff_t blocks_before_;
};

}  // namespace weft::test
