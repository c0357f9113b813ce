// What a file of any format says of an array.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <weft/kernels/element.hpp>

namespace weft {

/// An array in a file.
struct ArrayInfo {
  std::string type;  ///< NumPy's name for its elements, such as `float32`.
  std::vector<index_t> shape;
};

namespace detail::io {

/// The highest rank of an array in a file, which is NumPy's own limit.
inline constexpr std::size_t most_axes = 64;

/// The type, the shape and the layout of stored elements.
struct Header {
  ElementType type;
  /// Whether the file says only that an element is two bytes, which is how `bfloat16` is saved.
  bool is_opaque = false;
  bool swapped = false;  ///< Whether the byte order is the opposite of this machine's.
  bool fortran_order = false;
  std::vector<index_t> shape;
};

/// The number of elements in `shape`. Throws an `IoError` if their bytes or the strides overflow.
index_t count_elements(std::span<const index_t> shape, ElementType type);

/// Throws an `IoError` unless `available` bytes hold the array.
void check_length(const Header& header, index_t available);

/// Throws a `ShapeError` unless its shape is `wanted`, in which a negative entry matches anything.
void check_shape(const Header& header, std::span<const index_t> wanted);

}  // namespace detail::io
}  // namespace weft
