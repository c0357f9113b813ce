#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include <weft/kernels/cpu/selection.hpp>
#include <weft/kernels/cpu/threads.hpp>

namespace weft::detail {
namespace {

constexpr index_t mask_word_bits = 64;
constexpr index_t mask_block_words = 512;

/// 64 bools as the bits of a word, from the lowest.
std::uint64_t packed_bools(const void* bools) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i != 8; ++i) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, static_cast<const std::byte*>(bools) + 8 * i, sizeof bytes);
    // The product has the low bit of each byte in its top byte.
    word |= ((bytes & 0x0101010101010101U) * 0x0102040810204080U >> 56U) << 8 * i;
  }
  return word;
}

/// The same for fewer.
std::uint64_t packed_bools(const void* bools, index_t count) {
  std::array<std::byte, mask_word_bits> padded{};
  std::memcpy(padded.data(), bools, static_cast<std::size_t>(count));
  return packed_bools(padded.data());
}

/// The indices of an element, which only moves forward in row-major order.
class RowMajorCursor {
 public:
  explicit RowMajorCursor(std::span<const index_t> extents) : extents_(extents) {}

  /// Writes the indices of element `flat`, and gives their end. Only a new row costs divisions.
  index_t* write(index_t flat, index_t* to) {
    if (flat >= row_end_) find_row(flat);
    for (std::size_t axis = 0; axis + 1 != extents_.size(); ++axis) *to++ = row_[axis];
    *to = flat - row_end_ + extents_.back();
    return to + 1;
  }

 private:
  void find_row(index_t flat) {
    index_t number = flat / extents_.back();
    row_end_ = (number + 1) * extents_.back();
    for (std::size_t axis = extents_.size() - 1; axis > 1; --axis) {
      row_[axis - 1] = number % extents_[axis - 1];
      number /= extents_[axis - 1];
    }
    row_[0] = number;
  }

  std::span<const index_t> extents_;
  PerAxis row_{};
  index_t row_end_ = 0;
};

}  // namespace

template <class Visit>
void Selection::each_block(const Visit& visit) const {
  parallel_for(threads_, std::ssize(starts_) - 1, [&](Pieces& pieces) {
    while (const auto piece = pieces.take()) {
      for (index_t block = piece->first; block != piece->last; ++block) {
        visit(block * mask_block_words,
              std::min<index_t>((block + 1) * mask_block_words, std::ssize(words_)),
              static_cast<std::size_t>(block));
      }
    }
  });
}

Selection::Selection(const bool* mask, index_t size, int most_threads)
    : words_(static_cast<std::size_t>(ceil_div(size, mask_word_bits))),
      starts_(static_cast<std::size_t>(ceil_div(std::ssize(words_), mask_block_words) + 1)),
      threads_(threads_for(2 * static_cast<double>(size), most_threads)) {
  each_block([&](index_t first, index_t end, std::size_t block) {
    index_t count = 0;
    for (index_t i = first; i != end; ++i) {
      const bool* const bools = mask + i * mask_word_bits;
      const index_t left = size - i * mask_word_bits;
      const std::uint64_t word =
          left >= mask_word_bits ? packed_bools(bools) : packed_bools(bools, left);
      words_[static_cast<std::size_t>(i)] = word;
      count += std::popcount(word);
    }
    starts_[block + 1] = count;
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

template <index_t Bytes>
void Selection::copy_as(const std::byte* from, std::byte* to) const {
  each_block([&](index_t first, index_t end, std::size_t block) {
    std::byte* next = to + starts_[block] * Bytes;
    for (index_t i = first; i != end; ++i) {
      const std::byte* const elements = from + i * mask_word_bits * Bytes;
      std::uint64_t word = words_[static_cast<std::size_t>(i)];
      if (~word == 0) {
        std::memcpy(next, elements, mask_word_bits * Bytes);
        next += mask_word_bits * Bytes;
        continue;
      }
      for (; word != 0; word &= word - 1, next += Bytes) {
        std::memcpy(next, elements + std::countr_zero(word) * Bytes, Bytes);
      }
    }
  });
}

void Selection::copy(const void* from, void* to, index_t bytes) const {
  const auto* const source = static_cast<const std::byte*>(from);
  auto* const target = static_cast<std::byte*>(to);
  if (bytes == 1) copy_as<1>(source, target);
  if (bytes == 2) copy_as<2>(source, target);
  if (bytes == 4) copy_as<4>(source, target);
  if (bytes == 8) copy_as<8>(source, target);
}

void Selection::write_indices(std::span<const index_t> extents, index_t* to) const {
  if (extents.empty()) return;
  each_block([&](index_t first, index_t end, std::size_t block) {
    RowMajorCursor cursor(extents);
    index_t* next = to + starts_[block] * std::ssize(extents);
    for (index_t i = first; i != end; ++i) {
      for (auto word = words_[static_cast<std::size_t>(i)]; word != 0; word &= word - 1) {
        const index_t flat = i * mask_word_bits + std::countr_zero(word);
        if (extents.size() == 1) {
          *next++ = flat;
        } else {
          next = cursor.write(flat, next);
        }
      }
    }
  });
}

}  // namespace weft::detail
