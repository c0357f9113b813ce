// Packing together what a mask selects, on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <weft/kernels/config.hpp>

namespace weft::detail {

/// The true elements of a row-major mask, which is read once, when this is made.
class Selection {
 public:
  /// 0 asks for the default number of threads.
  Selection(const bool* mask, index_t size, int most_threads);

  [[nodiscard]] index_t count() const { return starts_.back(); }

  /// Copies those elements of a row-major array like the mask, each of this many bytes.
  void copy(const void* from, void* to, index_t bytes) const;

  /// Writes a row of indices for each of them. `extents` are the mask's.
  void write_indices(std::span<const index_t> extents, index_t* to) const;

 private:
  /// Calls `visit(first, end, block)` with the range of words in each block.
  template <class Visit>
  void each_block(const Visit& visit) const;

  template <index_t Bytes>
  void copy_as(const std::byte* from, std::byte* to) const;

  std::vector<std::uint64_t> words_;  ///< One bit for each element.
  std::vector<index_t> starts_;       ///< How many are true before each block, and in all.
  int threads_;
};

}  // namespace weft::detail
