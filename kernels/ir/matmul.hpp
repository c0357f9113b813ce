// A batch of matrix products as data, for both back ends.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include <weft/kernels/element.hpp>

namespace weft::detail::products {

/// One side of the products in a `Block`. Its strides are in elements.
struct Factor {
  const void* data = nullptr;
  index_t row = 0;
  index_t column = 0;
  index_t next = 0;  ///< From one matrix to the next.
};

/// `count` evenly spaced products `c = a b`, of `m` by `k` and `k` by `n` elements.
struct Block {
  index_t m = 1;
  index_t n = 1;
  index_t k = 0;
  index_t count = 1;
  Factor a;
  Factor b;
  void* c = nullptr;
  index_t c_row = 0;
  index_t c_next = 0;
  ElementType type{};
  bool is_vector = false;  ///< Whether `m` was 1 before the block was cut.
  bool is_narrow = false;  ///< Whether it has many rows, each of which fits a cache line of lanes.

  /// `number` of the products, from `first` on.
  [[nodiscard]] Block products(index_t first, index_t number) const;
  /// The same for the rows, and for the columns, of each result.
  [[nodiscard]] Block rows(index_t first, index_t number) const;
  [[nodiscard]] Block columns(index_t first, index_t number) const;
  /// The same for the terms of each sum.
  [[nodiscard]] Block terms(index_t first, index_t number) const;

  /// The multiplications in one product.
  [[nodiscard]] double volume() const {
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  }
};

/// An operand of `matmul`.
struct Array {
  const void* data;
  std::span<const index_t> extents;
  std::span<const index_t> strides;
};

/// An axis that counts blocks, with the strides of the two sides.
struct BatchAxis {
  index_t extent = 1;
  index_t a = 0;
  index_t b = 0;
};

/// All the products of a `matmul`: blocks of one shape, whose results follow one another.
struct Batch {
  /// The operands fit together, and the result is row-major and not empty. Axes are merged where
  /// the strides allow it, and a matrix times a vector is turned round, so that its `m` is 1.
  Batch(const Array& a, const Array& b, void* result, ElementType type);

  [[nodiscard]] index_t blocks() const;
  [[nodiscard]] Block block(index_t index) const;

  /// `matmul of (2, 3) by (3, 4)`, with the number of products if there are several.
  [[nodiscard]] std::string text() const;

  Block first;
  std::array<BatchAxis, max_rank> axes{};  ///< The innermost comes first.
  std::size_t rank = 0;
};

/// How a row-major BLAS is told of a matrix.
struct BlasLayout {
  bool is_transposed;
  int leading;
};

/// That of a factor with these extents; none if a BLAS does not take its strides.
std::optional<BlasLayout> blas_layout(const Factor& factor, index_t rows, index_t columns);

/// Whether a BLAS has the block's type, and its `int` holds the extents.
bool suits_blas(const Block& block);

}  // namespace weft::detail::products
